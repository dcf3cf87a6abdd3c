import type { Address } from 'viem'
import type { Action, Bounds } from '../action/action.ts'
import { stringify } from '../action/json.ts'
import { type Sendable, toTransactions } from '../action/transactions.ts'
import { type Block, minedCount } from '../chain/blocks.ts'
import { familyOf } from '../chain/family.ts'
import type { Network } from '../chain/network.ts'
import { tokenReader } from '../chain/tokens.ts'
import { decodeCall } from '../decode/call.ts'
import { afterDeploying, isDeployment } from '../decode/deployment.ts'
import { namedBy } from '../decode/limits.ts'
import type { DecodeContext, Knowledge, Reading } from '../decode/reading.ts'
import type { Interest } from '../simulate/measure.ts'
import { type Consensus, consult, openPanel, type Panel, type Quorum } from '../simulate/panel.ts'
import type { Witness } from '../simulate/witness.ts'
import type { DraftCall } from './draft.ts'

/** The chain as one request sees it. Binding and checking share it, so the second repeats none of the first's trips. */
export type Workbench = {
  network: Network
  panel: Panel
  knowledge?: Knowledge
  decodeContextAt(block: Block): DecodeContext
  readings: Map<string, Promise<Reading[]>>
}

/** The wallet's own EVM is passed in, so that a requester's builder need not carry it. */
export function openWorkbench(
  network: Network,
  knowledge?: Knowledge,
  ownWitness?: (network: Network) => Witness,
): Workbench {
  const contexts = new Map<number, DecodeContext>()
  function decodeContextAt({ number }: Block) {
    const context = contexts.get(number) ?? { tokenFacts: tokenReader(network, number), knowledge }
    contexts.set(number, context)
    return context
  }
  return { network, panel: openPanel(network, ownWitness?.(network)), knowledge, decodeContextAt, readings: new Map() }
}

async function decodeCalls(
  bench: Workbench,
  block: Block,
  account: Address,
  calls: DraftCall[],
  nonce?: number,
): Promise<Reading[]> {
  let context = bench.decodeContextAt(block)
  if (!calls.some(isDeployment)) return Promise.all(calls.map((call) => decodeCall({ ...call, account }, context)))
  const first = nonce ?? (await minedCount(bench.network, account, block))
  const readings: Reading[] = []
  for (const call of calls) {
    const reading = await decodeCall({ ...call, account, nonce: first + readings.length }, context)
    readings.push(reading)
    context = afterDeploying(context, reading)
  }
  return readings
}

/** Check 10. `nonce` is the first call's, and by default the account's next at that block. */
export function readCalls(bench: Workbench, block: Block, account: Address, calls: DraftCall[], nonce?: number) {
  const sent = calls.map(({ target, value, calldata }) => ({ target, value, calldata }))
  const key = stringify([block.hash, account, sent, calls.some(isDeployment) && nonce])
  const readings = bench.readings.get(key) ?? decodeCalls(bench, block, account, sent, nonce)
  bench.readings.set(key, readings)
  return readings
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

type Trial = Quorum & { sendable: Sendable; interest: Interest; block: Block; time?: number }

/** Checks 11 and 12. Without `time`, this is the protocol's simulation, one second after the block. */
export function simulate(
  { panel }: Workbench,
  { sendable, interest, block, time, ...quorum }: Trial,
): Promise<Consensus> {
  // Arbitrum may charge no tip, and a tip that was added back but never paid would read as a gain.
  const paid = familyOf(panel.chain.id) === 'arbitrum' ? { ...sendable, max_priority_fee_per_gas: 0n } : sendable
  const transactions = toTransactions(paid, block.baseFee)
  const scene = { block, time: time ?? block.timestamp + 1, account: interest.account, transactions }
  return consult(panel, quorum, (examiner) => examiner.examine(scene, interest))
}
