import type { Action } from '../action/action.ts'
import { hashAction, hashMessage } from '../action/hash.ts'
import type { Message } from '../action/message.ts'
import type { Proposal } from '../action/proposal.ts'
import { Refusal } from '../action/refusal.ts'
import { bind } from '../bind/bind.ts'
import type { Draft } from '../bind/draft.ts'
import { bindProposal, FeesTooHigh } from '../bind/proposal.ts'
import { readCalls } from '../bind/workbench.ts'
import { type Payload, payloadDigest } from '../decode/payload.ts'
import { opaque } from '../decode/reading.ts'
import { bindingSeconds } from '../policy/document.ts'
import { particularsOf } from '../policy/petition.ts'
import { nowSeconds } from '../store/clock.ts'
import { read } from '../store/database.ts'
import { boundOf, type Review } from '../store/review.ts'
import { askAheadOfCard } from './ahead.ts'
import type { Setting } from './case.ts'
import { chainIsCurrent, intentIsUnused, policyLoads, requireFresh, runChecks } from './checks.ts'
import { lapseOf } from './inbox/endings.ts'
import { decodersOf } from './trace.ts'

async function termsOf(setting: Setting) {
  const { requester, intentId, account } = setting.asker
  const policy_version = await (await setting.stored()).policyVersion
  await runChecks([chainIsCurrent, intentIsUnused, policyLoads], setting)
  const expires_at = nowSeconds() + bindingSeconds(await setting.rules())
  return { intent_id: intentId, requester, account, policy_version, expires_at }
}

export async function bindDraft(setting: Setting, draft: Draft): Promise<Action> {
  askAheadOfCard(setting, draft.calls, setting.head)
  const terms = { ...(await termsOf(setting)), maxSlippageBps: (await setting.rules()).max_slippage_bps }
  const [bench, head] = [await setting.bench(), await setting.head()]
  await requireFresh(setting, head)
  return bind(bench, head, draft, terms).catch(async (error) => {
    // For the journal. The bench remembers what the binder asked, so this makes no new trip.
    const [read] = await Promise.allSettled([readCalls(bench, head, terms.account, draft.calls)])
    if (read.status === 'fulfilled') setting.trace.decoders = decodersOf(read.value)
    throw error
  })
}

export async function bindProposed(setting: Setting, proposal: Proposal): Promise<Action> {
  await runChecks([chainIsCurrent, intentIsUnused], setting)
  const lapse = lapseOf(proposal)
  if (lapse) throw lapse
  askAheadOfCard(setting, proposal.calls, setting.head)
  const terms = await termsOf(setting)
  return bindProposal(await setting.bench(), await setting.head(), proposal, terms)
}

async function bindOpened(setting: Setting, id: string): Promise<Action> {
  const enclosure = await read((reader) => reader.objectStore('enclosures').get(id))
  if (!enclosure || !('proposal' in enclosure.petition)) throw new Refusal('CANCELLED', 'Its proposal has ended.')
  return bindProposed(setting, enclosure.petition.proposal).catch((error) => {
    // Its max_fee was enough at the trial, and fees may fall again before its deadline.
    throw error instanceof FeesTooHigh ? new Refusal('STATE_CHANGED', error.message) : error
  })
}

async function bindPayload(setting: Setting, payload: Payload, deadline = Number.POSITIVE_INFINITY): Promise<Message> {
  const terms = await termsOf(setting)
  const lapse = lapseOf({ deadline })
  if (lapse) throw lapse
  const signable = { chain_id: setting.asker.chainId, scheme: payload.scheme, digest: payloadDigest(payload) }
  return { ...terms, ...signable, expires_at: Math.min(terms.expires_at, deadline) }
}

/** The review with its action or message and its hash, which the wallet binds if the requester did not. */
export async function withBinding(setting: Setting, review: Review): Promise<Review> {
  const { subject } = review
  if (boundOf(review)) return review
  if (subject.kind === 'action' && subject.draft) {
    const action = await (subject.proposal
      ? bindOpened(setting, subject.proposal.id)
      : bindDraft(setting, subject.draft))
    return { ...review, subject: { ...subject, action }, hash: hashAction(action) }
  }
  if (subject.kind === 'message' && subject.payload) {
    const { deadline } = subject.cosigns ? particularsOf(subject.cosigns) : (subject.proposal ?? {})
    const message = await bindPayload(setting, subject.payload, deadline)
    return { ...review, subject: { ...subject, message }, hash: hashMessage(message) }
  }
  throw opaque(subject.opaque ?? 'The request holds nothing that can be read.')
}
