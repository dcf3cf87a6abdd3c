import type { Address, Hex } from 'viem'
import type { Fate, SignedIntent } from '../core/action/fate.ts'
import { toJson } from '../core/action/json.ts'
import type { Notes } from '../core/action/notes.ts'
import type { PayeeRequestStatus } from '../core/action/payee-request.ts'
import type { Reason } from '../core/action/refusal.ts'
import type { Failure, ProposalState, State } from '../core/action/states.ts'
import type { DirectoryEntry } from './directory.ts'
import { withRefusalType } from './errors.ts'
import type { Action, Proposal } from './hash.ts'
import type { Cautions, Limits, ProposalFilter, ProposalRecord } from './memory.ts'

/** An EIP-1193 provider: the wallet's provider in a page, or an agent's connection to the bridge. */
export type Provider = { request(args: { method: string; params?: unknown[] }): Promise<unknown> }

export type Scope = { chain_id?: number; account?: Address }

export type Context = Required<Scope> & {
  requester: string
  policy_version: string
  max_lifetime_seconds: number
  locked: boolean
  /** Set if the owner has turned the guard on for this account and chain. */
  guarded?: true
  /** Only agents are given `directory`, `chains` and `accounts`. */
  directory?: DirectoryEntry[]
  chains?: { id: number; name: string }[]
  accounts?: Address[]
  /** Those of an agent's `accounts` that are only watched. They may be anyone's, and nothing can be signed for them. */
  watch_only_accounts?: Address[]
}

export type Bound = { action: Action; review_hash: Hex }

export type Preparation = Scope & {
  calls: { target: Address; value?: bigint | string; calldata?: Hex }[]
  intent_id?: string
  quote_id?: string
}

export type Status = Cautions & {
  state: State | ProposalState
  reason?: Reason | Failure | 'OUTSIDE_BOUNDS'
  /** The policy rule that refused the request. */
  rule?: string
  transaction_hashes: Hex[]
  /** For a proposal, the review hash of the action that it was bound to. */
  review_hash?: Hex
  /** For a request that failed: whether its calls were made all the same, as by a speed-up. */
  carried_out?: Fate
  /** Set once the wallet has stopped watching a signed action for a reorg. Its status never changes after that. */
  final?: true
  /** Set for an agent if the request's account is only watched, so that it cannot be approved. */
  watch_only?: true
  replaced_by?: { kind: 'speed_up' | 'cancel'; transaction_hash: Hex }
}

export type ListedProposal = Omit<Status, 'carried_out'> & ProposalRecord

export type Waiting = {
  /** Ends the wait early. The wait always ends once the request is reconciled or has reached another final state. */
  until?: (status: Status) => boolean
  /** After this long, the current status is returned even if it is not final. */
  timeoutMs?: number
  intervalMs?: number
  signal?: AbortSignal
}

const finalStates: readonly Status['state'][] = ['reconciled', 'blocked', 'expired', 'rejected', 'failed']

export const isSettled = ({ state }: Status) => finalStates.includes(state)

const notesOf = ({ instruction, explanation, evidence, references }: Notes): Notes => ({
  instruction,
  explanation,
  evidence,
  references,
})

function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    function done() {
      clearTimeout(timer)
      signal?.removeEventListener('abort', done)
      resolve()
    }
    const timer = setTimeout(done, signal?.aborted ? 0 : ms)
    signal?.addEventListener('abort', done)
  })
}

/** Wraps the countersign_ methods. A refusal becomes a `BlockError` or `ExpireError`, and other errors are rethrown. */
export function createClient(provider: Provider) {
  async function request<Result = unknown>(method: string, params: unknown[] = []): Promise<Result> {
    try {
      return (await provider.request({ method, params: toJson(params) })) as Result
    } catch (error) {
      throw withRefusalType(error)
    }
  }

  const getStatus = (hash: Hex) => request<Status>('countersign_getStatus', [hash])

  async function waitForStatus(hash: Hex, waiting: Waiting = {}): Promise<Status> {
    const { until = isSettled, timeoutMs = Number.POSITIVE_INFINITY, intervalMs = 1000, signal } = waiting
    const end = performance.now() + timeoutMs
    for (;;) {
      signal?.throwIfAborted()
      const status = await getStatus(hash)
      const left = end - performance.now()
      if (until(status) || isSettled(status) || left <= 0) return status
      await pause(Math.min(intervalMs, left), signal)
    }
  }

  return {
    request,
    getContext: ({ chain_id, account }: Scope = {}) =>
      request<Context>('countersign_getContext', [{ chain_id, account }]),
    prepare: (preparation: Preparation) => request<Bound>('countersign_prepare', [preparation]),
    /** Resolves once the owner has approved and the first transaction is sent. */
    submit: ({ action, review_hash, ...rest }: Bound & Notes) =>
      request<{ review_hash: Hex; transaction_hashes: Hex[] }>('countersign_submit', [
        { action, review_hash, ...notesOf(rest) },
      ]),
    /** Resolves once the proposal is in the inbox. */
    propose: ({ proposal, ...rest }: { proposal: Proposal } & Notes) =>
      request<{ proposal_hash: Hex } & Cautions>('countersign_propose', [{ proposal, ...notesOf(rest) }]),
    /** The requester's own proposals, newest first. `next_cursor` is set if there are more. */
    listProposals: (filter: ProposalFilter = {}) =>
      request<{ proposals: ListedProposal[]; next_cursor?: string }>('countersign_listProposals', [filter]),
    /** An agent's limits on its chains, with what is left of them. A site may not ask. */
    getLimits: () => request<Limits>('countersign_getLimits'),
    /** For an agent. It resolves at once, and a repeat for the same address gives the owner's answer so far. */
    requestPayee: (payee: { name: string; address: string; note?: string; chain_id?: number }) =>
      request<PayeeRequestStatus>('countersign_requestPayee', [payee]),
    listPayeeRequests: () => request<PayeeRequestStatus[]>('countersign_listPayeeRequests'),
    getStatus,
    waitForStatus,
    /** What became of an intent, or null if nothing was signed under it. */
    getIntent: (intent_id: string) => request<SignedIntent | null>('countersign_getIntent', [intent_id]),
    cancel: (hash: Hex) => request<null>('countersign_cancel', [hash]),
    report: ({ reason, ...rest }: { reason: string } & Notes) =>
      request<null>('countersign_report', [{ reason, ...notesOf(rest) }]),
  }
}

export type Client = ReturnType<typeof createClient>
