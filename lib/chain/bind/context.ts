import type { Address } from 'viem'
import type { Action, Bounds } from '../../core/action/action.ts'
import { canBeGuarded } from '../../core/action/execution.ts'
import { stringify } from '../../core/action/json.ts'
import { planSequential, type Sendable } from '../../core/action/plan.ts'
import { decodeCall } from '../../core/decode/call.ts'
import { afterDeploying, isDeployment } from '../../core/decode/deployment.ts'
import { namedBy } from '../../core/decode/limits.ts'
import type { ByEffects, DecodeContext, DecoderLibrary, DispatchedCall, Reading } from '../../core/decode/reading.ts'
import type { ErrorLibrary } from '../../core/decode/revert.ts'
import { type Block, nonceAt } from '../rpc/blocks.ts'
import { familyOf } from '../rpc/chain.ts'
import { memoize } from '../rpc/memoize.ts'
import { agreedCall, type Network } from '../rpc/network.ts'
import { isNitro } from '../rpc/nitro.ts'
import {
  askEach,
  type Consensus,
  openPanel,
  outcomesOf,
  type Panel,
  type Quorum,
  requireConsensus,
  type WitnessAnswer,
} from '../simulate/consensus.ts'
import type { Watchlist } from '../simulate/measure.ts'
import { withErrorNamed } from '../simulate/outcome.ts'
import { readTokenFacts } from '../simulate/token-facts.ts'
import type { Witness } from '../simulate/witness.ts'
import type { DraftCall } from './draft.ts'

/** One request's access to a chain. Binding and the checks share it, so the checks reuse binding's RPC replies. */
export type ChainContext = {
  network: Network
  panel: Panel
  library?: DecoderLibrary & ErrorLibrary
  decodeContextAt(block: Block): DecodeContext
  readings: Map<string, Promise<Reading[]>>
  /** It applies only to the calls of this account. */
  unnamed?: { account: Address; byEffects?: ByEffects }
}

/** The wallet's own EVM is passed in, so that the SDK can use this module without bundling the EVM. */
export function openChainContext(
  network: Network,
  library?: ChainContext['library'],
  ownWitness?: (network: Network) => Witness,
): ChainContext {
  const factsAt = memoize((block: number, contract: Address) => readTokenFacts(network, contract, block))
  const own = ownWitness?.(network)
  const find = own?.implementationOf
  const decodeContextAt = memoize(
    (block: Block): DecodeContext => ({
      tokenFacts: (contract) => factsAt(block.number, contract),
      view: (to, data) =>
        agreedCall(network, `the contract at ${to}`, { to, data, gas: '0x100000', block: block.number }),
      implementationOf: find && memoize((call: DispatchedCall) => find(call, block)),
      library,
    }),
    ({ number }) => number,
  )
  return { network, panel: openPanel(network, own), library, decodeContextAt, readings: new Map() }
}

async function decodeInOrder(
  context: ChainContext,
  block: Block,
  account: Address,
  calls: DraftCall[],
  nonce?: number,
): Promise<Reading[]> {
  const byEffects = context.unnamed?.account === account && canBeGuarded(calls) ? context.unnamed.byEffects : undefined
  let decoding: DecodeContext = { ...context.decodeContextAt(block), byEffects }
  if (!calls.some(isDeployment)) return Promise.all(calls.map((call) => decodeCall({ ...call, account }, decoding)))
  const first = nonce ?? (await nonceAt(context.network, account, block))
  const readings: Reading[] = []
  for (const call of calls) {
    const reading = await decodeCall({ ...call, account, nonce: first + readings.length }, decoding)
    readings.push(reading)
    decoding = afterDeploying(decoding, reading)
  }
  return readings
}

/** Check 10: decodes every call. `nonce` is that of the first call, and defaults to the account's next at `block`. */
export function decodeCalls(context: ChainContext, block: Block, account: Address, calls: DraftCall[], nonce?: number) {
  const sent = calls.map(({ target, value, calldata }) => ({ target, value, calldata }))
  const key = stringify([block.hash, account, sent, calls.some(isDeployment) && nonce])
  const readings = context.readings.get(key) ?? decodeInOrder(context, block, account, sent, nonce)
  context.readings.set(key, readings)
  return readings
}

/**
 * An action's watchlist is its bounds plus the assets and allowances that its calls name. Check 14 requires any of
 * those that changes to be in the bounds, so watching them cannot alter the simulation hash of a valid action.
 */
export function watchlistOf(action: Bounds & Pick<Action, 'account'>, readings: Reading[]): Watchlist {
  const named = namedBy(readings)
  return {
    account: action.account,
    send_max: [...action.send_max, ...named.send_max, ...named.receive_min],
    receive_min: action.receive_min,
    grant_max: [...action.grant_max, ...named.grant_max],
  }
}

type SimulationRequest = { sendable: Sendable; watchlist: Watchlist; block: Block }

/** The own EVM does not charge L1 gas. So if every RPC finds that gas runs short, its success contradicts nothing. */
function yieldingOnL1Gas(answers: WitnessAnswer[]): WitnessAnswer[] {
  const fromRpcs = outcomesOf(answers.filter(({ isOwn }) => !isOwn))
  if (fromRpcs.length === 0 || fromRpcs.some((outcome) => outcome.ok || !outcome.lacksGas)) return answers
  const result = { kind: 'abstained', cause: 'it does not charge the gas for posting to L1' } as const
  return answers.map((answer) => (answer.isOwn ? { ...answer, result } : answer))
}

/** Asks every witness to simulate the calls, and returns their answers unchecked. */
export async function askWitnesses(
  { panel, library }: ChainContext,
  { sendable, watchlist, block }: SimulationRequest,
) {
  // Arbitrum may not charge the tip. Measuring adds the fee back, so an uncharged tip would look like a gain.
  const onNitro = isNitro(panel.chain.id, block)
  const paid =
    onNitro || familyOf(panel.chain.id) === 'arbitrum' ? { ...sendable, max_priority_fee_per_gas: 0n } : sendable
  const { transactions } = planSequential(paid, block)
  const input = { block, account: watchlist.account, transactions }
  const answers = await askEach(panel.simulators, async (simulator) => {
    const result = await simulator.simulate(input, watchlist)
    return result.kind === 'answered' ? { ...result, outcome: await withErrorNamed(result.outcome, library) } : result
  })
  return onNitro ? yieldingOnL1Gas(answers) : answers
}

export async function simulate(context: ChainContext, request: SimulationRequest & Quorum): Promise<Consensus> {
  return requireConsensus(context.panel.chain, await askWitnesses(context, request), request)
}
