import { hashAction, hashMessage, hashSimulation } from '../action/hash.ts'
import { quote } from '../action/parse.ts'
import { Refusal } from '../action/refusal.ts'
import type { State } from '../action/states.ts'
import { type Block, lagsOf, minedCount, requireChainId } from '../chain/blocks.ts'
import { isLocal } from '../chain/chain.ts'
import { payloadChainId, payloadDigest } from '../decode/payload.ts'
import { requireSuccess } from '../simulate/panel.ts'
import { nowSeconds } from '../store/clock.ts'
import { read } from '../store/database.ts'
import type { ActionCase, Case, CoapprovalCase, MessageCase, Setting } from './case.ts'
import { requireTrueClaims } from './claims.ts'
import { policyAllows } from './judgement.ts'
import { replacesWhatWasSigned } from './replacement.ts'
import { approversAgree, needsPasskey } from './safeguards.ts'
import { changeFrom, requireNonePending, requireUnexpired } from './standing.ts'

// The sixteen checks of docs/protocol.md. Each throws its refusal, or returns.

export type Check<Of> = (subject: Of) => unknown

export function hashIsTrue(subject: Case): void {
  const computed = subject.kind === 'action' ? hashAction(subject.bound) : hashMessage(subject.bound)
  const isWhole = subject.kind === 'action' || payloadDigest(subject.payload) === subject.bound.digest
  if (isWhole && computed === subject.review.hash) return
  throw new Refusal(
    'HASH_MISMATCH',
    `The ${subject.kind} does not match its review hash: it was changed after hashing.`,
    {
      details: [{ label: 'Its real hash', value: computed }],
    },
  )
}

async function requesterIsCaller({ bound, review, stored }: Case): Promise<void> {
  if (bound.requester !== review.requester) {
    const message = `The request names ${quote(bound.requester)} as its requester, but came from ${review.requester}.`
    throw new Refusal('REQUESTER_MISMATCH', message)
  }
  await (await stored()).isConnected
}

export async function chainIsCurrent({ stored, bench }: Setting): Promise<void> {
  await (await stored()).isOnChain
  await requireChainId((await bench()).network)
}

export function domainIsOnChain({ payload, bound }: MessageCase | CoapprovalCase): void {
  const named = payloadChainId(payload)
  if (payload.scheme !== 'eip712' || named === undefined || named === BigInt(bound.chain_id)) return
  throw new Refusal('CHAIN_MISMATCH', `The message is for chain ${named}, but the site is on chain ${bound.chain_id}.`)
}

export const intentIsUnused = async ({ stored }: Setting) => (await stored()).isIntentUnused
const isUnexpired = ({ review, bound }: Case) => read((reader) => requireUnexpired(reader, review, bound))
export const policyLoads = ({ rules }: Setting) => rules()

async function policyIsCurrent({ bound, stored }: Case): Promise<void> {
  const change = changeFrom(bound, await (await stored()).policyVersion)
  if (change) throw change
}

export async function requireFresh({ bench, head, rules }: Setting, { number, timestamp }: Block): Promise<void> {
  const { network } = await bench()
  const [now, { max_lifetime_seconds: maxAge }] = [nowSeconds(), await rules()]
  if (isLocal(network.chain) || now - timestamp <= maxAge) return
  const behind = now - (await head()).timestamp
  if (behind <= maxAge) {
    throw new Refusal('STATE_STALE', `The pinned block ${number} is ${now - timestamp} s old. Bind the action again.`)
  }
  const message = `The newest block of ${network.chain.name} is ${behind} s old: its RPCs are stuck, or this computer's clock is wrong.`
  throw new Refusal('STATE_STALE', message, { details: await lagsOf(network, now) })
}

const blockIsFresh = async (subject: ActionCase) => requireFresh(subject, await subject.pinned())

export async function nonceIsNext({ bound: { account, nonce }, review, bench, head }: ActionCase): Promise<void> {
  const count = await minedCount((await bench()).network, account, await head())
  if (count !== nonce) throw new Refusal('NONCE_CHANGED', `The nonce is ${nonce}, but the account's next is ${count}.`)
  await read((reader) => requireNonePending(reader, review))
}

const callsAreRead = ({ readings }: ActionCase) => readings()
const messageIsRead = ({ reading }: MessageCase) => reading()
const enoughWitnessesAgree = ({ consensus }: ActionCase) => consensus()
const callsSucceed = async ({ consensus }: ActionCase) => requireSuccess(await consensus())

async function claimsAreTrue({ bound, evidence, pinned }: ActionCase): Promise<void> {
  requireTrueClaims(bound, await evidence(), (await pinned()).baseFee)
}

export async function simulationIsSame({ bound, evidence }: ActionCase): Promise<void> {
  if (hashSimulation((await evidence()).simulation) === bound.simulation_hash) return
  throw new Refusal(
    'SIMULATION_MISMATCH',
    "The wallet's own simulation differs from the one that simulation_hash names.",
  )
}

/** The checks that must pass for a review to enter each state. */
export type Stages<Of> = [State, Check<Of>[]][]

export const checksOf = <Of>(stages: Stages<Of>) => stages.flatMap(([, checks]) => checks)

/** Checks 1 to 9. */
export const actionIsBound: Check<ActionCase>[] = [
  hashIsTrue,
  requesterIsCaller,
  chainIsCurrent,
  intentIsUnused,
  isUnexpired,
  policyLoads,
  policyIsCurrent,
  blockIsFresh,
  nonceIsNext,
]

/** Checks 1 to 7. */
export const messageIsBound: Check<MessageCase | CoapprovalCase>[] = [
  hashIsTrue,
  requesterIsCaller,
  domainIsOnChain,
  chainIsCurrent,
  intentIsUnused,
  isUnexpired,
  policyLoads,
  policyIsCurrent,
]

/** Checks 10 to 14. */
export const readingChecks: Check<ActionCase>[] = [callsAreRead, enoughWitnessesAgree, callsSucceed, claimsAreTrue]

export const actionStages: Stages<ActionCase> = [
  ['bound', actionIsBound],
  ['simulated', [replacesWhatWasSigned, ...readingChecks, simulationIsSame]],
  ['allowed', [policyAllows, needsPasskey, approversAgree]],
]

export const messageStages: Stages<MessageCase> = [
  ['bound', messageIsBound],
  ['allowed', [messageIsRead, policyAllows, needsPasskey, approversAgree]],
]

export async function runChecks<Of>(checks: Check<Of>[], subject: Of): Promise<void> {
  for (const check of checks) await check(subject)
}
