import type { Address, Hex } from 'viem'
import type { Asset } from '../core/action/asset.ts'
import type { StateFilter } from '../core/action/listing.ts'
import type { Standing } from '../core/action/standing.ts'

// What the wallet tells a requester of its limits and its past proposals. Amounts are in base units, and times in Unix
// seconds.

/** `left` is `per_day` less `spent` and `waiting`. `frees_at` is when the oldest part of `spent` stops counting. */
export type Limit = {
  chain_id: number
  asset: Asset
  per_action?: string
  per_day?: string
  spent: string
  waiting: string
  left?: string
  frees_at?: number
}

/** If the agent is `limited`, an asset that has neither `per_action` nor `per_day` is denied. */
export type Limits = { limited: boolean; limits: Limit[] }

/** One of a proposal's payments, or with no `call` the whole of it, looks like a repeat `of` something else. */
export type Duplicate = {
  call?: number
  same: 'reference' | 'intent_id' | 'payment'
  /** Of another requester's payment, only `paid` and `transaction_hash` are given. */
  of: {
    paid: Standing | 'same_request'
    transaction_hash?: Hex
    at?: number
    intent_id?: string
    call?: number
    reference?: string
    proposal_hash?: Hex
  }
}

/** What may be amiss with a proposal that waits. */
export type Cautions = {
  waits_for_limit_until?: number
  may_expire_first?: true
  agent_paused?: true
  duplicates?: Duplicate[]
}

/** `intent_id` and `reference` match whatever their letter case and spacing. */
export type ProposalFilter = {
  state?: StateFilter
  intent_id?: string
  reference?: string
  limit?: number
  cursor?: string
}

export type ListedPayment = {
  call: number
  payee: Address
  asset: Asset
  amount: string
  reference?: string
  paid: Exclude<Standing, 'partly'>
  transaction_hash?: Hex
}

/** What a list gives of a proposal besides its status. One that was archived with the journal has no terms. */
export type ProposalRecord = {
  proposal_hash: Hex
  intent_id: string
  chain_id: number
  account?: Address
  proposed_at?: number
  deadline?: number
  max_fee?: string
  carried_out: Standing
  /** If it ended unsigned: what became of another request under its `intent_id`, if one waits or was signed. */
  intent_carried_out?: Standing
  payments?: ListedPayment[]
}
