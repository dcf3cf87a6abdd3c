import type { Address, Hex } from 'viem'
import type { FeeFields } from '../action/transactions.ts'
import type { Block } from '../chain/blocks.ts'
import type { Log } from '../chain/receipts.ts'

/** Without `gas`, a call may use what is left of the block's. */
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
  overrides: Record<Address, { balance?: bigint; code?: Hex }>
}

export type CallResult = { status: boolean; returnData: Hex; logs: Log[]; gasUsed: bigint }

/** Why a block could not hold one of the calls at all. */
export type Invalidity = 'funds' | 'gas' | 'fee' | 'block'

export type Testimony =
  /** `proven` is set by the wallet's own EVM alone: whether all the state that it read was. */
  | { kind: 'answered'; results: CallResult[]; proven?: boolean }
  | { kind: 'invalid'; invalidity: Invalidity }
  | { kind: 'abstained' | 'unavailable'; cause: string }

/** One way of running calls. It reports what they did; measuring and hashing are done above it. */
export type Witness = {
  name: string
  isOwn?: true
  /** Says what will be run, so that it can start to fetch what it needs. */
  expect?(calls: WitnessCall[], block: Promise<Block>): void
  /** Throws PROVIDER_CONFLICT if it catches an RPC in a lie. */
  run(run: Run): Promise<Testimony>
}

export const ownWitnessName = "Countersign's own EVM"
