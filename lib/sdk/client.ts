import type { Address, Hex } from 'viem'
import { toJson } from '../action/json.ts'
import type { Notes } from '../action/notes.ts'
import type { Reason } from '../action/refusal.ts'
import type { Failure, ProposalState, State } from '../action/states.ts'
import type { DirectoryEntry } from './directory.ts'
import { withRefusalType } from './errors.ts'
import type { Action, Proposal } from './hash.ts'

/** EIP-1193: the wallet's provider in a page, or an agent's end of the bridge. */
export type Provider = { request(args: { method: string; params?: unknown[] }): Promise<unknown> }

export type Scope = { chain_id?: number; account?: Address }

export type Context = Required<Scope> & {
  requester: string
  policy_version: string
  max_lifetime_seconds: number
  locked: boolean
  /** These three are given to agents only. */
  directory?: DirectoryEntry[]
  chains?: { id: number; name: string }[]
  accounts?: Address[]
}

export type Bound = { action: Action; review_hash: Hex }

export type Preparation = Scope & {
  calls: { target: Address; value?: bigint | string; calldata?: Hex }[]
  intent_id?: string
  quote_id?: string
}

export type Status = {
  state: State | ProposalState
  reason?: Reason | Failure | 'OUTSIDE_BOUNDS'
  /** The rule of the policy that refused it. */
  rule?: string
  transaction_hashes: Hex[]
  /** Of the action that a proposal was bound to. */
  review_hash?: Hex
  replaced_by?: { kind: 'speed_up' | 'cancel'; transaction_hash: Hex }
}

export type Waiting = {
  /** By default, until it is reconciled or has ended. */
  until?: (status: Status) => boolean
  /** Then the status is given as it stands. */
  timeoutMs?: number
  intervalMs?: number
  signal?: AbortSignal
}

const settled: Status['state'][] = ['reconciled', 'blocked', 'expired', 'rejected', 'failed']

export const isSettled = ({ state }: Status) => settled.includes(state)

const notesOf = ({ instruction, explanation, evidence }: Notes): Notes => ({ instruction, explanation, evidence })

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

/** The countersign_ methods. A BLOCK is thrown as `BlockError`, an EXPIRE as `ExpireError`, and all else as it came. */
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
      request<{ proposal_hash: Hex }>('countersign_propose', [{ proposal, ...notesOf(rest) }]),
    getStatus,
    waitForStatus,
    cancel: (hash: Hex) => request<null>('countersign_cancel', [hash]),
    report: ({ reason, ...rest }: { reason: string } & Notes) =>
      request<null>('countersign_report', [{ reason, ...notesOf(rest) }]),
  }
}

export type Client = ReturnType<typeof createClient>
