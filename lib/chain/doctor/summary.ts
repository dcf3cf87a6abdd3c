import { type Address, getAddress } from 'viem'
import { planSequential } from '../../core/action/plan.ts'
import { bind } from '../bind/bind.ts'
import { openChainContext } from '../bind/context.ts'
import type { Network } from '../rpc/network.ts'
import { dataFeeOf } from '../rpc/rollup-fees.ts'
import { ownEvm } from '../simulate/evm/witness.ts'
import { type Ability, about, asRefusal, type Finding, inFull } from './finding.ts'
import { pinHead, type SampleTransaction } from './sample.ts'

// What the wallet can do on a chain with all of its RPCs together.

const payee = getAddress('0x00000000000000000000000000000000d0c70003')
const identity = { intent_id: 'doctor', requester: 'owner', policy_version: '', expires_at: 0, maxSlippageBps: 0 }

/** Binds and simulates a payment of 1 wei as for a card. The action is thrown away, and there is no key to sign it. */
async function bindPayment(network: Network, account: Address): Promise<void> {
  const block = await pinHead(network)
  const calls = [{ target: payee, value: 1n, calldata: '0x' as const }]
  const action = await bind(openChainContext(network, undefined, ownEvm), block, { calls }, { ...identity, account })
  await dataFeeOf(network, planSequential(action, block).transactions, block)
}

const maxPayers = 3

export async function tryPayment(open: () => Network, sample: SampleTransaction[]): Promise<Finding> {
  const { ok, note, problem } = about('Trial payment')
  let failure = 'The newest blocks had no sender to borrow.'
  for (const account of [...new Set(sample.map(({ from }) => from))].slice(0, maxPayers)) {
    const refusal = await bindPayment(open(), account).catch(asRefusal)
    if (!refusal) return ok("One from a recent sender's account was priced and simulated, as for a card.")
    if (refusal.reason !== 'SIMULATION_FAILED') {
      return problem(inFull(refusal), 'Check again. If this repeats, replace the RPC that fails or differs.')
    }
    // The sender may have spent all that it had.
    failure = `None from a recent sender's account would succeed. ${refusal.message}`
  }
  return note(failure, 'Check again in a minute, or send yourself a small amount.')
}

type Count = (ability: Ability) => number

function reviewsWith(count: Count): Finding {
  const { ok, note, problem } = about('Reviews')
  const rpcs = `${count('simulation')} ${count('simulation') === 1 ? 'RPC' : 'RPCs'}`
  const strict = 'A policy that requires proofs will refuse every transaction here.'
  if (count('ownEvm') === 0) {
    return count('simulation') === 0
      ? problem('Nothing can simulate here, so no transaction can be signed.', 'Add an RPC that serves eth_simulateV1.')
      : note(`A transaction is simulated by ${rpcs}, and not by the wallet itself.`, strict)
  }
  const by = `A transaction is simulated by the wallet itself${count('simulation') > 0 ? ` and by ${rpcs}` : ''}`
  return count('provenRun') > 0 ? ok(`${by}, on proven state.`) : note(`${by}, on unproven state.`, strict)
}

/** Each is an ability that the wallet cannot do without: its topic, what is lost, and what an RPC must serve. */
const essentials: [Ability, string, string, string][] = [
  ['fees', 'Fees', 'No transaction can be priced.', 'eth_feeHistory or eth_gasPrice'],
  ['balances', 'Balances', 'No balance can be shown, and no token read.', 'eth_call with a state override'],
  ['sending', 'Sending', 'No transaction can be sent.', 'eth_sendRawTransaction'],
  ['receipts', 'Receipts', 'A transaction would never be seen to be mined.', 'eth_getTransactionReceipt'],
]

/** `findings` are those of the RPCs that can be used, and have one entry for each ability of each RPC. */
export function summaryOf(findings: Finding[]): Finding[] {
  const count: Count = (ability) => findings.filter(({ abilities }) => abilities?.includes(ability)).length
  const lacks = essentials
    .filter(([ability]) => count(ability) === 0)
    .map(([, topic, loss, method]) => about(topic).problem(loss, `Add an RPC that serves ${method}.`))
  const delivery = about('Delivery').ok('Nothing was found lacking to price a transaction, send it and see it mined.')
  return [reviewsWith(count), ...(lacks.length > 0 ? lacks : [delivery])]
}
