import type { Address, Hex } from 'viem'
import type { FeeFields } from '../../core/action/plan.ts'
import type { DispatchedCall, Implementation } from '../../core/decode/reading.ts'
import type { Block } from '../rpc/blocks.ts'
import type { Log } from '../rpc/receipts.ts'

/** A call without `gas` may use whatever gas the block has left. */
export type WitnessCall = {
  from: Address
  to?: Address
  value: bigint
  data: Hex
  gas?: bigint
  fees?: FeeFields
  nonce?: number
}

export type Run = {
  /** The calls run on this block's state, in the block after it. */
  block: Block
  time: number
  calls: WitnessCall[]
  overrides: Record<Address, { balance?: bigint; code?: Hex; slots?: Record<Hex, Hex> }>
  /** Asks for a trace of each call, which only the wallet's own EVM can give. */
  isTraced?: boolean
}

/** One slot's net change. `callers` are the contracts that the call passed through before it first reached `contract`. */
export type StorageWrite = { contract: Address; slot: bigint; before: bigint; after: bigint; callers: Address[] }

/**
 * A call within a transaction. `reads` holds values by "contract slot". What a deeper frame reads counts for its
 * caller at depth 1.
 */
export type Frame = { to?: Address; depth: number; input?: Hex; reads: Map<string, bigint> }

/** What one transaction did to storage, with the input of each hash that it computed. Addresses are in lower case. */
export type CallTrace = {
  writes: StorageWrite[]
  preimages: Map<bigint, Hex>
  frames: Frame[]
  codes: Uint8Array[]
  /** The code of each contract that it deployed. */
  created: Map<Address, Hex>
}

export type CallResult = { status: boolean; returnData: Hex; logs: Log[]; gasUsed: bigint; trace?: CallTrace }

/** The reason why one of the calls is not a valid transaction, so that no block could include it. */
export type Invalidity = 'funds' | 'gas' | 'fee' | 'block'

export type RunResult =
  /** Only the wallet's own EVM sets `proven`. It is true if all the state that the calls read was proven. */
  | { kind: 'answered'; results: CallResult[]; proven?: boolean }
  | { kind: 'invalid'; invalidity: Invalidity }
  | { kind: 'abstained' | 'unavailable'; cause: string }

/** An RPC or the wallet's own EVM. A witness only runs calls, and its `Simulator` measures their effects. */
export type Witness = {
  name: string
  isOwn?: true
  /** Announces the calls that will be run, so that the witness can start fetching the state for them. */
  prefetch?(calls: WitnessCall[], block: Promise<Block>): void
  /** Only the wallet's own EVM can say which code holds a call's function. */
  implementationOf?(call: DispatchedCall, block: Block): Promise<Implementation | undefined>
  /** Throws PROVIDER_CONFLICT if an RPC gives state that is provably false or that another RPC contradicts. */
  run(run: Run): Promise<RunResult>
}

export const ownWitnessName = "Countersign's own EVM"

/** Thrown when the wallet's own EVM cannot be sure of the chain's rules, or has reached one of its limits. */
export class Abstention extends Error {}
