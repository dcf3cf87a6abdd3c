import type { Address } from 'viem'
import { findDebts } from '../chain/bind/debts.ts'
import type { Block } from '../chain/rpc/blocks.ts'
import type { Chain } from '../chain/rpc/chain.ts'
import type { Network } from '../chain/rpc/network.ts'
import { askEach, openPanel, outcomesOf, type WitnessAnswer } from '../chain/simulate/consensus.ts'
import { ownEvm } from '../chain/simulate/evm/witness.ts'
import { quietFailureOf, type SafeCall, unsignedRun } from '../chain/simulate/safe.ts'
import type { SimulationInput } from '../chain/simulate/simulator.ts'
import { readTokenFacts } from '../chain/simulate/token-facts.ts'
import type { Action } from '../core/action/action.ts'
import type { Asset } from '../core/action/asset.ts'
import { planSequential } from '../core/action/plan.ts'
import { namedBy } from '../core/decode/limits.ts'
import type { Payload } from '../core/decode/payload.ts'
import { opaque, type Reading } from '../core/decode/reading.ts'
import { type SafeEffects, safesIn, seenBySafe } from '../core/decode/safe-effects.ts'

// A Safe transaction moves the Safe's assets and not the account's, so each Safe is measured in a run of its own.

/** The effects are the first witness's, and count only once the checks have found that the witnesses agree. */
export type SafeRun = SafeEffects & { chain: Chain; block: number; witnesses: WitnessAnswer[]; debts: Asset[] }

const maxSafes = 8

function runEach(network: Network, safes: Address[], all: Reading[], input: SimulationInput): Promise<SafeRun[]> {
  if (safes.length > maxSafes) throw opaque(`This acts for more than ${maxSafes} Safes. Split it into smaller calls.`)
  async function run(safe: Address): Promise<SafeRun> {
    const readings = all.map((reading) => seenBySafe(reading, safe))
    const { simulators } = openPanel(network, ownEvm(network))
    const witnesses = await askEach(simulators, (each) => each.simulate(input, { account: safe, ...namedBy(readings) }))
    const asked = { safe, readings, chain: network.chain, block: input.block.number, witnesses, debts: [] }
    const [outcome] = outcomesOf(witnesses)
    if (!outcome?.ok) return { ...asked, failure: outcome?.cause ?? 'It could not be simulated.' }
    const failure = quietFailureOf(safe, outcome.results, safe in (input.overrides ?? {}))
    if (failure) return { ...asked, failure }
    const { simulation } = outcome
    const tokenFacts = (contract: Address) => readTokenFacts(network, contract, asked.block)
    return { ...asked, simulation, debts: await findDebts({ tokenFacts }, safe, readings, [simulation]) }
  }
  return Promise.all(safes.map(run))
}

export async function runSafesOfAction(network: Network, action: Action, readings: Reading[], block: Block) {
  const { transactions } = planSequential(action, block)
  const input = { block, account: action.account, transactions }
  return runEach(network, safesIn(readings), readings, input)
}

/** `head` is called only if the message is a Safe transaction. */
export async function runSafesOfMessage(
  network: Network,
  payload: Payload,
  reading: Reading,
  head: () => Promise<Block>,
) {
  const safes = safesIn([reading])
  if (payload.scheme !== 'eip712' || !reading.target || reading.target !== safes[0]) return []
  return runEach(
    network,
    safes,
    [reading],
    unsignedRun(await head(), reading.target, payload.typedData.message as SafeCall),
  )
}
