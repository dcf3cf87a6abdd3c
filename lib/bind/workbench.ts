import type { Address } from 'viem'
import type { Action, Bounds } from '../action/action.ts'
import { type Sendable, toTransactions } from '../action/transactions.ts'
import type { Block } from '../chain/blocks.ts'
import type { Chain } from '../chain/chain.ts'
import { type Network, openNetwork } from '../chain/network.ts'
import { tokenReader } from '../chain/tokens.ts'
import { decodeCall } from '../decode/call.ts'
import { namedBy } from '../decode/limits.ts'
import type { DecodeContext, Knowledge, Reading } from '../decode/reading.ts'
import type { Interest } from '../simulate/measure.ts'
import { type Consensus, consult, openPanel, type Panel } from '../simulate/panel.ts'
import type { DraftCall } from './draft.ts'

/** The chain as one request sees it. Binding and checking share it, so the second repeats none of the first's trips. */
export type Workbench = {
  network: Network
  panel: Panel
  knowledge?: Knowledge
  decodeContextAt(block: Block): DecodeContext
}

export function openWorkbench(chain: Chain, knowledge?: Knowledge, network = openNetwork(chain)): Workbench {
  const contexts = new Map<number, DecodeContext>()
  function decodeContextAt({ number }: Block) {
    const context = contexts.get(number) ?? { tokenFacts: tokenReader(network, number), knowledge }
    contexts.set(number, context)
    return context
  }
  return { network, panel: openPanel(network), knowledge, decodeContextAt }
}

/** Check 10. */
export function readCalls(bench: Workbench, block: Block, account: Address, calls: DraftCall[]): Promise<Reading[]> {
  return Promise.all(calls.map((call) => decodeCall({ ...call, account }, bench.decodeContextAt(block))))
}

/**
 * What is measured of an action: its bounds, and the assets and allowances that its calls name. A named one
 * that changes must be in the bounds to pass check 14, so measuring it alters the hash of no action that passes.
 */
export function interestOf(action: Bounds & Pick<Action, 'account'>, readings: Reading[]): Interest {
  const named = namedBy(readings)
  return {
    account: action.account,
    send_max: [...action.send_max, ...named.send_max, ...named.receive_min],
    receive_min: action.receive_min,
    grant_max: [...action.grant_max, ...named.grant_max],
  }
}

type Trial = { sendable: Sendable; interest: Interest; block: Block; time?: number; minWitnesses: number }

/** Checks 11 and 12. Without `time`, this is the protocol's simulation, one second after the block. */
export function simulate(
  { panel }: Workbench,
  { sendable, interest, block, time, minWitnesses }: Trial,
): Promise<Consensus> {
  const transactions = toTransactions(sendable, block.baseFee)
  const scene = { block, time: time ?? block.timestamp + 1, account: interest.account, transactions }
  return consult(panel, minWitnesses, (examiner) => examiner.examine(scene, interest))
}
