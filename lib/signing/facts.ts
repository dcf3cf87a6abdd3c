import type { Address, Hex } from 'viem'
import type { GuardState } from '../chain/guard/state.ts'
import type { Block } from '../chain/rpc/blocks.ts'
import type { Chain } from '../chain/rpc/chain.ts'
import type { Market } from '../chain/rpc/fees.ts'
import type { WitnessAnswer } from '../chain/simulate/consensus.ts'
import type { AccountRecords } from '../core/action/account-records.ts'
import type { Action, Send } from '../core/action/action.ts'
import type { Asset, Supplies } from '../core/action/asset.ts'
import type { Execution } from '../core/action/execution.ts'
import type { Guard, GuardTerms } from '../core/action/guard/terms.ts'
import type { Message } from '../core/action/message.ts'
import type { Notes } from '../core/action/notes.ts'
import type { PolicyChange } from '../core/action/proposal.ts'
import { type Detail, Refusal } from '../core/action/refusal.ts'
import { RpcError } from '../core/action/rpc-error.ts'
import type { Simulation } from '../core/action/simulation.ts'
import type { MessageReading } from '../core/decode/message.ts'
import type { Payload } from '../core/decode/payload.ts'
import type { Reading } from '../core/decode/reading.ts'
import type { Counted } from '../core/policy/day-limits.ts'
import type { Directory } from '../core/policy/directory.ts'
import type { Policy } from '../core/policy/document.ts'
import type { Approval } from '../core/policy/safeguards.ts'
import type { Progress } from '../storage/proposal-progress.ts'
import type {
  BoundAction,
  BoundMessage,
  BoundSubject,
  CardFields,
  Delivery,
  Replaced,
  RequestScope,
  Review,
} from '../storage/review.ts'
import type { Connection } from '../storage/settings/sites.ts'
import type { Account } from '../storage/vault.ts'
import type { RollupCosts } from './rollup-costs.ts'
import type { SafeRun } from './safes.ts'

// Everything that the checks may look at, as frozen plain data. gather.ts fills it in, one step after another.

/**
 * When the checks run: `dryRun` for a proposal that enters the inbox, `card` before the owner sees a request, `redraw`
 * before a restarted worker shows a card that needs a passkey, and `approval` after the owner has approved it.
 */
export type Phase = 'dryRun' | 'card' | 'redraw' | 'approval'

/** Minutes may have passed since the binding, and the RPC may have pruned the pinned block's state. */
export const readsHead = (phase: Phase) => phase === 'redraw' || phase === 'approval'

/** A fact that could not be learnt holds the refusal for that, which counts only once a check needs the fact. */
export type Result<Value> = { value: Value } | { refusal: Refusal }

/** Whatever goes wrong in a review ends it with a reason code. */
export function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error
  // Within a review, only a stored setting that cannot be read throws an RpcError.
  if (error instanceof RpcError) return new Refusal('POLICY_UNAVAILABLE', error.message)
  console.error(error)
  return new Refusal('SIMULATION_UNAVAILABLE', 'Countersign met an unexpected error while it checked this request.')
}

export const attempt = <Value>(work: Promise<Value>): Promise<Result<Value>> =>
  work.then(
    (value) => ({ value }),
    (error) => ({ refusal: toRefusal(error) }),
  )

export function unwrap<Value>(result: Result<Value>): Value {
  if ('refusal' in result) throw result.refusal
  return result.value
}

/** What a requester may use. The owner has every account and chain, and so has no `connection`. */
export type AccessFacts = {
  scope: RequestScope
  chain: Chain | undefined
  accounts: Address[]
  connection: Connection | undefined
}

/** What the database says about a request, all read in one transaction. */
export type WalletFacts = AccessFacts & {
  isIntentSigned: boolean
  policy: Result<Policy>
  policyVersion: string
  /** Whether the owner has guarded the account on this chain. */
  hasGuard: boolean
  /** Where the account's key is. It is undefined if the account has been removed. */
  signer: Account['signer'] | undefined
  hasPasskey: boolean
  isAccountUnderPasskey: boolean
}

/** `approved` is what the card was drawn from, and is set at approval. */
type Request = {
  phase: Phase
  hash: Hex
  notes: Notes
  approved?: Pick<CardFields, 'simulation' | 'safeSimulations' | 'dataFee'>
  /** The records of the stored card, if there is one and the wallet's own EVM ran for it. */
  shownRecords?: AccountRecords
  /** Set in the dry run of a proposal that is about to enter the inbox. */
  isProposing?: boolean
  /** The stored card's caps on the guard's checks. */
  caps?: Send[]
}

/** Step 1, which contacts no RPC. */
export type RequestFacts = WalletFacts & Request & BoundSubject & { directory: Directory }

/** What earlier reviews say about a request. `now` is in Unix seconds. */
export type HistoryFacts = {
  now: number
  /** The message with which the same hash once expired. */
  earlierExpiry: string | undefined
  /** The account's signed actions that are not yet mined. */
  unmined: Delivery[]
}

/** `pinned` is the chain's block at the height that the action names. `lags` says how far behind each RPC is. */
export type BlockFacts = { pinned: Result<Block>; head: Result<Block>; lags: Detail[] }

/** A transaction that is signed and not yet mined, as parsed from its bytes. */
export type UnminedCall = {
  from: Address
  chainId?: number
  nonce: number
  to: Address
  value: bigint
  data: Hex
  delegate?: Address
}

/** `pooledNonce` is set if an RPC holds an unmined transaction at the account's next nonce. */
type AccountFacts = { nextNonce: Result<number>; pooledNonce?: number; unminedCalls: UnminedCall[] }

/** Step 2. A message needs no block. */
export type ChainFacts = RequestFacts &
  HistoryFacts & { rpcChainId: Result<void> } & ((BoundAction & BlockFacts & AccountFacts) | BoundMessage)

export type GuardFacts = Guard & {
  /** It is read only where something rests on the guard's contracts, so that a plain send always works. */
  state?: GuardState
  /** The terms that the wallet would have chosen, if a requester chose them. */
  needed?: GuardTerms
  /** What the targets could take although no check holds it. */
  gaps?: GuardTerms['gaps']
  run?: { witnesses: WitnessAnswer[]; records?: AccountRecords }
}

export type ActionEffects = {
  kind: 'action'
  action: Action
  replaces?: Replaced
  chain: Chain
  pinned: Block
  /** The only block whose state was read: the pinned one for a new card, and the head afterwards. */
  block: Block
  execution: Execution
  guard?: GuardFacts
  readings: Reading[]
  witnesses: WitnessAnswer[]
  safes: SafeRun[]
  supplies: Supplies
  /** The account's debt tokens that the calls move. */
  debts: Asset[]
  /** What else the calls change about the account at `block`. It is absent unless the wallet's own EVM ran them. */
  records?: AccountRecords
  /** At approval, the simulation that the card showed. */
  approvedSimulation?: Simulation
  dataFee: Result<bigint>
  /** Not fetched at approval, which keeps the `dataFee` that the card showed. */
  rollupCosts?: Result<RollupCosts | undefined>
  market: Result<Market>
}

export type MessageEffects = {
  kind: 'message'
  message: Message
  payload: Payload
  reading: MessageReading
  safes: SafeRun[]
  supplies: Supplies
}

/** What signing would do. For an approval of another wallet's request, it is what that request would do. */
export type Effects = ActionEffects | MessageEffects | { kind: 'policyChange'; change: PolicyChange }

/** Step 3. */
export type EffectFacts = ChainFacts & { effects: Effects }

/** Step 4, which completes what a card is drawn from. */
export type Facts = EffectFacts & {
  /** What the requester has spent in the last day, less the approvals that this request uses up. */
  counted: Counted[]
  serviceDenial: Refusal | undefined
  /** The approvers' signatures of its proposal, each recovered afresh. */
  approvals: Approval[]
  areApprovalsUsed: boolean
}

/** Step 5, at approval. `passkey` is undefined if none was used, and a refusal if settings were changed without one. */
export type OwnerFacts = Facts & { passkey: Result<void> | undefined; isUnlocked: boolean; isDeviceSigned: boolean }

/** Step 6: the database's facts once more, read inside the transaction that consumes the approval. */
export type LastFacts = Facts & { review: Review; liveProposal: Progress | undefined }

export const unknownBlock = ({ state_block }: Action) =>
  new Refusal('STATE_STALE', `The pinned block ${state_block} is not on the chain. Bind the action again.`)
