import type { Address, Hex } from 'viem'
import { isDeviceKind } from '../core/action/device.ts'
import { canBeGuarded } from '../core/action/execution.ts'
import { describeSignedIntent } from '../core/action/fate.ts'
import { keepsProposalOpen } from '../core/action/proposal.ts'
import type { RefusalJson, UnknownAddress } from '../core/action/refusal.ts'
import { askedOf } from '../core/card/asked.ts'
import { addressesCard } from '../core/card/exception-card.ts'
import type { RefusalCard } from '../core/card/model.ts'
import {
  failureWording,
  minedAfterAll,
  type Reception,
  signedIntentWording,
  tooLate,
} from '../core/card/outcome-card.ts'
import { aboutAction, differenceCard, type GuardStanding, type Means, refusalCard } from '../core/card/refusal-card.ts'
import type { TokenFacts } from '../core/decode/reading.ts'
import { firstUnmined, outcomeOnChain, overtakerOf } from '../delivery/fate.ts'
import { asSent, type Sent } from '../delivery/status.ts'
import { type Surprise, surprises } from '../delivery/surprises.ts'
import { nowSeconds } from '../platform/clock.ts'
import { type Reader, read } from '../storage/database.ts'
import type { Subject } from '../storage/review.ts'
import { getReview } from '../storage/review-transitions.ts'
import { chainName } from '../storage/settings/chains.ts'
import { loadDirectory, loadKnownAddresses } from '../storage/settings/directory.ts'
import { hasGuard } from '../storage/settings/guards.ts'
import { holdsSecret, signerKindOf } from '../storage/vault.ts'
import type { ReviewContext } from './context.ts'
import { signedIntent } from './outcome.ts'
import { showRefusal } from './queue/notices.ts'
import { inOwnersUnits } from './units.ts'

// Tells the owner of a refusal, or of a signed action that did not end as approved.

async function bookOffer(chainId: number, unknown: UnknownAddress[]) {
  const known = { directory: await loadDirectory(chainId), ...(await loadKnownAddresses()) }
  return { chainId, ...addressesCard(known, unknown) }
}

type Refused = {
  id: string
  requester: string
  chainId: number
  account?: Address
  intentId?: string
  hash?: Hex
  subject?: Subject
  shownAt?: number
}

/** "Ask again" is the wrong advice where an earlier transaction has already done the thing, so these say what it did. */
async function earlierOutcome({ requester, intentId, subject }: Refused, { reason }: RefusalJson) {
  const overtaker = subject && (await read((reader) => overtakerOf(reader, { subject })))
  if (overtaker) {
    const { original, winner } = overtaker
    return {
      ...tooLate(winner),
      rows: aboutAction(original.card, []).rows,
      ...(winner?.isSameCall && { outcome: 'LATE' }),
    }
  }
  if (reason !== 'INTENT_ALREADY_SIGNED' || !intentId) return undefined
  const signed = await signedIntent(requester, intentId)
  return signed && { ...signedIntentWording[signed.carried_out], cause: describeSignedIntent(intentId, signed) }
}

async function guardStandingOf({ subject, chainId, account }: Refused): Promise<GuardStanding | undefined> {
  if (subject?.kind !== 'action') return undefined
  if (subject.draft?.delegate) return 'asked'
  if (account && (await read((reader) => hasGuard(reader, { chainId, account })))) return 'on'
  return subject.draft && !subject.proposal && canBeGuarded(subject.draft.calls) ? 'mayHelp' : undefined
}

async function meansOf(refused: Refused): Promise<Means> {
  const { account } = refused
  const [signer, hasSecret] = await read((reader) =>
    Promise.all([account && signerKindOf(reader, account), holdsSecret(reader)]),
  )
  return { guard: await guardStandingOf(refused).catch(() => undefined), signer, isKeyless: !hasSecret }
}

/** It asks no RPC, and uses what the checks had learnt. A co-signed request is another wallet's, and is left out. */
async function askedIn({ account, subject }: Refused, { wallet, directory, trace, readings }: ReviewContext) {
  if (!readings || !account || !wallet.chain || (subject?.kind === 'message' && subject.cosigns)) return undefined
  const tokens = new Map(Object.entries(trace.tokens ?? {}) as [Address, TokenFacts][])
  const { name: chain, currency } = wallet.chain
  const names = { chain, currency, directory, tokens, units: readings[0]?.units, ...(await loadKnownAddresses()) }
  return askedOf(names, account, readings)
}

export async function tellOwner(refused: Refused, refusal: RefusalJson, context?: ReviewContext) {
  const { id, requester, chainId, hash, subject } = refused
  const chain = await read((reader) => chainName(reader, chainId)).catch(() => `Chain ${chainId}`)
  const asked = context && (await askedIn(refused, context).catch(() => undefined))
  const about = { requester, chain, chainId, reviewHash: hash, asked }
  const means = await meansOf(refused).catch((): Means => ({}))
  const card = await inOwnersUnits(chainId, refusalCard(refusal, about, means))
  if (refused.shownAt && isDeviceKind(means.signer)) card.mayBeSigned = true
  if ((subject?.proposal?.deadline ?? 0) > nowSeconds() && keepsProposalOpen(refusal.reason)) {
    card.wayOut = 'The proposal is still in your inbox. Open it again once this has passed.'
  }
  Object.assign(card, await earlierOutcome(refused, refusal).catch(() => undefined))
  const unread = refusal.unread && { ...refusal.unread, chainId }
  const addresses =
    refusal.unknownAddresses && (await bookOffer(chainId, refusal.unknownAddresses).catch(() => undefined))
  const exception = refusal.exception && { ...refusal.exception, chainId }
  await showRefusal({ id, card, unread, addresses, exception }).catch(console.error)
}

function receptionOf(review: Sent): Reception {
  const { progress, rejections } = review.delivery.transactions[firstUnmined(review)] ?? {}
  if (progress === 'accepted') return 'accepted'
  return progress === 'offered' && !rejections ? 'unanswered' : 'unsent'
}

const minedHashes = ({ delivery }: Sent) =>
  delivery.transactions.filter(({ receipt }) => receipt).map(({ hash }) => hash)

/** There is none if the outcome has changed again since. */
async function noticeOf(reader: Reader, review: Sent, kind: Surprise['kind']): Promise<RefusalCard | undefined> {
  const { card, reconciliation, failure } = review
  const about = aboutAction(card, minedHashes(review))
  if (kind === 'mined_after_all') return { ...about, outcome: 'LATE', reason: 'MINED_AFTER_ALL', ...minedAfterAll }
  if (kind === 'outside_bounds') {
    return reconciliation?.difference ? differenceCard(card, reconciliation.difference, minedHashes(review)) : undefined
  }
  if (kind === 'too_late') {
    const { original, winner } = (await overtakerOf(reader, review)) ?? {}
    const { rows } = aboutAction(original?.card ?? card, [])
    return original && { ...about, rows, outcome: 'LATE', reason: 'TOO_LATE', ...tooLate(winner) }
  }
  const outcome = { ...(await outcomeOnChain(reader, review)), reception: receptionOf(review) }
  const mined = aboutAction(card, [...minedHashes(review), ...(outcome.winner ? [outcome.winner.hash] : [])])
  const verdict = outcome.fate === 'unknown' && outcome.reception !== 'unsent' ? 'UNSURE' : 'FAILED'
  return failure && { ...mined, outcome: verdict, reason: failure.reason, ...failureWording(failure, outcome) }
}

export async function tellSurprises(): Promise<void> {
  for (const surprise of await surprises.get()) {
    const review = asSent(await read((reader) => getReview(reader, surprise.id)))
    const notice = await read((reader) => noticeOf(reader, review, surprise.kind))
    if (notice) await showRefusal({ id: crypto.randomUUID(), card: await inOwnersUnits(review.chainId, notice) })
    await surprises.update((all) => all.filter((each) => each !== surprise))
  }
}
