import { type Address, type Hex, keccak256, stringToHex } from 'viem'
import type { Authorization, SignedAuthorization } from '../core/action/authorization.ts'
import { isDeviceKind } from '../core/action/device.ts'
import { struct } from '../core/action/hash.ts'
import { stringify } from '../core/action/json.ts'
import type { Notes } from '../core/action/notes.ts'
import { isOpen, isSigned } from '../core/action/states.ts'
import { authorizationMembers } from '../core/decode/messages/permits.ts'
import { parseTypedData } from '../core/decode/payload.ts'
import { bindingSeconds } from '../core/policy/document.ts'
import { signatureFor } from '../keys/signatures.ts'
import { nowSeconds } from '../platform/clock.ts'
import { type Reader, read } from '../storage/database.ts'
import { isLive, progressOf, wasSigned } from '../storage/proposal-progress.ts'
import { superseded, supersedeProposals } from '../storage/proposal-transitions.ts'
import { isUndecided, type RequestScope, type Review } from '../storage/review.ts'
import { endReview, reviewsOfIntent, writeOrRefuse } from '../storage/review-transitions.ts'
import { chainIsGranted, intentIsUnused } from './checks/request.ts'
import { readWallet } from './context.ts'
import { rulesOf } from './exposure.ts'
import { admit } from './intake.ts'
import { outcomeOf } from './outcome.ts'

// An agent's payment by ERC-3009, as x402 asks for. It is an ordinary message on the ordinary road, made under an intent.

type Terms = {
  token: Address
  domain: { name: string; version: string }
  to: Address
  amount: bigint
  validSeconds: number
}

/** A token accepts each nonce once, so the same payment under the same intent can be made only once, by any wallet. */
function nonceOf({ requester, intentId, chainId, account }: RequestScope, { token, domain, to, amount }: Terms): Hex {
  const payment = [token, domain.name, domain.version, to, amount]
  return keccak256(
    stringToHex(stringify(['Countersign ERC-3009 1', requester, intentId, chainId, account, ...payment])),
  )
}

function authorizationIn({ subject }: Review): Authorization | undefined {
  if (subject.kind !== 'message' || subject.payload?.scheme !== 'eip712') return undefined
  const members = Object.entries(subject.payload.typedData.message).map(([name, value]) => [name, String(value)])
  return Object.fromEntries(members)
}

/** A card with less time than this would give a signature that lapses before it can be settled. */
const leastSecondsLeft = 15

/** A rejection answers every repeat too, or a client that polls would put the card before the owner again. */
async function stillAnswers(reader: Reader, review: Review): Promise<boolean> {
  const { state, retry, deferredTo } = review
  const proposal = deferredTo && (await reader.objectStore('proposals').get(deferredTo))
  if (proposal) {
    const progress = await progressOf(reader, proposal)
    return isLive(progress) || wasSigned(progress) || [proposal.state, progress.review?.state].includes('rejected')
  }
  if (isOpen(state)) return Number(authorizationIn(review)?.validBefore) > nowSeconds() + leastSecondsLeft
  return isSigned(state) || state === 'rejected' || retry === 'declined'
}

/** The id of the review that answers for this payment: an earlier one, or else one that takes the intent's place. */
async function joinOrAsk(scope: RequestScope, terms: Terms, notes: Notes): Promise<string> {
  const { requester, intentId, chainId, account } = scope
  const nonce = nonceOf(scope, terms)
  const reviews = await read((reader) => reviewsOfIntent(reader, requester, intentId))
  // A review keeps the ids of its calls when its payload has been compacted away, so they carry the nonce.
  for (const review of reviews.filter(({ requests }) => requests.some((callId) => callId.startsWith(nonce))))
    if (await read((reader) => stillAnswers(reader, review))) return review.id

  const wallet = await writeOrRefuse(async (writer) => {
    const facts = await readWallet(writer, scope)
    for (const check of [chainIsGranted, intentIsUnused]) check(facts)
    await supersedeProposals(writer, scope)
    for (const review of (await reviewsOfIntent(writer, requester, intentId)).filter(isUndecided))
      await endReview(writer, review, superseded().toJSON())
    return facts
  })
  // The payee's time must begin when the owner has approved, and that can take the whole life of the card.
  const cardSeconds = bindingSeconds(rulesOf(wallet), isDeviceKind(wallet.signer?.kind))
  const validBefore = nowSeconds() + cardSeconds + terms.validSeconds
  const typedData = {
    types: { TransferWithAuthorization: struct(authorizationMembers) },
    primaryType: 'TransferWithAuthorization',
    domain: { ...terms.domain, chainId, verifyingContract: terms.token },
    message: { from: account, to: terms.to, value: String(terms.amount), validAfter: 0, validBefore, nonce },
  }
  const subject = { kind: 'message' as const, payload: parseTypedData(typedData, 'v4') }
  return admit({ ...scope, callId: `${nonce} ${crypto.randomUUID()}`, subject, notes })
}

/** Resolves once the owner has approved. Every repeat gets the same card, and then the same answer. */
export async function authorizePayment(scope: RequestScope, terms: Terms, notes: Notes): Promise<SignedAuthorization> {
  const lock = `authorization ${scope.requester} ${scope.intentId}`
  const review = await outcomeOf(await navigator.locks.request(lock, () => joinOrAsk(scope, terms, notes)))
  const authorization = authorizationIn(review)
  if (!authorization) throw new Error('A signed message keeps its payload.')
  return { authorization, signature: (await signatureFor(review.id)) ?? null }
}
