import {
  type MessageTypes,
  SignTypedDataVersion,
  TypedDataUtils,
  type TypedMessage,
} from '@metamask/eth-sig-util/sign-typed-data'
import { type Address, bytesToHex, type Hex } from 'viem'
import { keepsChecksOf } from '../../core/action/guard/repeat.ts'
import { settingsVersionOf } from '../../core/action/guard/terms.ts'
import { actionTypedData, digestOf, messageTypedData, type TypedData } from '../../core/action/hash.ts'
import type { Message } from '../../core/action/message.ts'
import { quote } from '../../core/action/parse.ts'
import { departureFrom } from '../../core/action/proposal-terms.ts'
import { Refusal } from '../../core/action/refusal.ts'
import { smaller } from '../../core/action/simulation.ts'
import { formatTime } from '../../core/card/values.ts'
import { refuseTradingAction } from '../../core/decode/messages/hyperliquid.ts'
import { type Payload, payloadChainId, payloadDigest } from '../../core/decode/payload.ts'
import { hashApprovalRequest } from '../../core/policy/approval-request.ts'
import { type BoundSubject, cardEndOf, executionIn, hashedObjectOf, hashOf, matchesHash } from '../../storage/review.ts'
import { noSuchChain } from '../context.ts'
import { rulesOf } from '../exposure.ts'
import type {
  AccessFacts,
  BlockFacts,
  ChainFacts,
  LastFacts,
  RequestFacts,
  UnminedCall,
  WalletFacts,
} from '../facts.ts'
import { unknownBlock, unwrap } from '../facts.ts'

// Checks 1 to 9: the request is intact, its requester may make it, and it is still current.

export function hashMatches(facts: RequestFacts): void {
  if (matchesHash(facts, facts.hash)) return
  const kind = facts.kind === 'message' && facts.cosigns ? 'coapproval' : facts.kind
  const message = `The ${kind} does not match its review hash: it was changed after hashing.`
  throw new Refusal('HASH_MISMATCH', message, { details: [{ label: 'Its real hash', value: hashOf(facts) }] })
}

/** Two libraries that share no EIP-712 code must give the same digests, so that a fault in one signs nothing. */
export function hashersAgree(subject: BoundSubject): void {
  const hashed = [subject.kind === 'action' ? actionTypedData(subject.action) : messageTypedData(subject.message)]
  if (subject.kind === 'message' && subject.payload.scheme === 'eip712') hashed.push(subject.payload.typedData)
  if (hashed.every((typedData) => secondDigestOf(typedData) === digestOf(typedData))) return
  throw new Refusal('HASH_MISMATCH', 'Two implementations of EIP-712 do not agree on the digest of this request.')
}

function secondDigestOf(typedData: TypedData): Hex | undefined {
  // The library builds errors for every value, in case it is bad. Their stack traces take four fifths of its time.
  const { stackTraceLimit } = Error
  Error.stackTraceLimit = 0
  try {
    return bytesToHex(TypedDataUtils.eip712Hash(typedData as TypedMessage<MessageTypes>, SignTypedDataVersion.V4))
  } catch {
    return undefined
  } finally {
    Error.stackTraceLimit = stackTraceLimit
  }
}

export function requesterIsCaller(facts: RequestFacts): void {
  const [named, caller] = [hashedObjectOf(facts).requester, facts.scope.requester]
  if (named === caller) return
  throw new Refusal(
    'REQUESTER_MISMATCH',
    `The request names ${quote(named)} as its requester, but came from ${caller}.`,
  )
}

export function accountIsConnected({ scope: { account }, accounts }: AccessFacts): void {
  if (!accounts.includes(account)) throw new Refusal('CANCELLED', `The account ${account} was disconnected or removed.`)
}

export const agentPaused = (requester: string) =>
  new Refusal('AGENT_PAUSED', `The owner has paused ${requester}, and can resume it in Settings, under Agents.`)

export function agentIsActive({ scope, connection }: AccessFacts): void {
  if (connection?.isPaused) throw agentPaused(scope.requester)
}

export const watchOnly = 'This account is watch-only: the wallet has no key and no device for it.'

export function accountCanSign({ signer }: WalletFacts): void {
  if (signer?.kind === 'watch') throw new Refusal('APPROVAL_MISMATCH', watchOnly)
}

/** ERC-4527 has requests for transactions, typed data and text, but none for an EIP-7702 authorisation. */
export function deviceCanAuthorize(facts: RequestFacts): void {
  if (facts.kind !== 'action' || !facts.guard?.delegate || facts.signer?.kind !== 'qr') return
  throw new Refusal('GUARD_UNAVAILABLE', 'A QR signer cannot sign the authorisation that turns the guard on or off.')
}

function requireDomainOn({ chain_id }: Message, payload: Payload): void {
  const named = payloadChainId(payload)
  if (payload.scheme !== 'eip712' || named === undefined || named === BigInt(chain_id)) return
  // Switching chains would be no way out for this one.
  refuseTradingAction(payload.typedData)
  throw new Refusal('CHAIN_MISMATCH', `The message is for chain ${named}, but the site is on chain ${chain_id}.`)
}

export function messageIsForChain(facts: RequestFacts): void {
  if (facts.kind === 'message') requireDomainOn(facts.message, facts.payload)
}

export function chainNotGranted(requester: string, chainId: number): Refusal {
  const wayOut = 'The owner can grant it in Settings, under Agents.'
  return new Refusal('CHAIN_MISMATCH', `Chain ${chainId} is not granted to ${requester}. ${wayOut}`)
}

/** A site has one current chain, an agent has those that it was granted, and the owner has all of the wallet's. */
export function chainIsGranted({ scope: { requester, chainId }, chain, connection }: AccessFacts): void {
  if (!connection && !chain) throw noSuchChain(chainId)
  if (!connection || (connection.chains ?? [connection.chain]).some(({ id }) => id === chainId)) return
  if (connection.chains) throw chainNotGranted(requester, chainId)
  const [wanted, { name, id }] = [chain?.name ?? `Chain ${chainId}`, connection.chain]
  throw new Refusal('CHAIN_MISMATCH', `The request is for ${wanted} (${chainId}), but the site is on ${name} (${id}).`)
}

export const rpcsServeChain = ({ rpcChainId }: ChainFacts) => unwrap(rpcChainId)

export function intentIsUnused({ isIntentSigned, scope: { intentId } }: WalletFacts): void {
  if (!isIntentSigned) return
  throw new Refusal('INTENT_ALREADY_SIGNED', `The intent ${quote(intentId)} was already signed.`)
}

export function expiryOf(subject: BoundSubject, now: number): Refusal | undefined {
  const { expires_at } = hashedObjectOf(subject)
  if (cardEndOf(subject) > now) return undefined
  const [time, isOwn] = [formatTime(expires_at), subject.lapsesAt !== undefined]
  if (expires_at <= now)
    return new Refusal('EXPIRED', `${isOwn ? 'Its own deadline passed' : 'It expired'} at ${time}.`)
  return new Refusal(
    'EXPIRED',
    `Too little time was left to mine it before its ${isOwn ? 'own deadline' : 'expiry'} at ${time}.`,
  )
}

/** A hash that has once expired stays expired, whatever the clock says afterwards. */
export function hasNotExpired(facts: ChainFacts): void {
  const expiry = expiryOf(facts, facts.now)
  if (expiry) throw expiry
  if (facts.earlierExpiry) throw new Refusal('EXPIRED', facts.earlierExpiry)
}

export const policyLoads = ({ policy }: WalletFacts) => void unwrap(policy)

export function policyChangeOf(subject: BoundSubject, currentVersion: string): Refusal | undefined {
  if (settingsVersionOf(hashedObjectOf(subject).policy_version) === currentVersion) return undefined
  return new Refusal('POLICY_CHANGED', "The policy, the address book or the chain's RPCs changed after this was bound.")
}

export function policyIsCurrent(facts: RequestFacts): void {
  const change = policyChangeOf(facts, facts.policyVersion)
  if (change) throw change
}

/** A development node makes blocks only on demand, so their age says nothing. */
export function requireRecent(facts: WalletFacts & BlockFacts & { now: number }): void {
  const { chain, now, lags } = facts
  const [{ number, timestamp, isDevelopment }, maxAge] = [unwrap(facts.pinned), rulesOf(facts).max_lifetime_seconds]
  if (isDevelopment || now - timestamp <= maxAge) return
  const behind = now - unwrap(facts.head).timestamp
  if (behind <= maxAge) {
    throw new Refusal('STATE_STALE', `The pinned block ${number} is ${now - timestamp} s old. Bind the action again.`)
  }
  const message = `The newest block of ${chain?.name} is ${behind} s old: its RPCs are stuck, or this computer's clock is wrong.`
  throw new Refusal('STATE_STALE', message, { details: lags })
}

export function blockIsFresh(facts: ChainFacts): void {
  if (facts.kind !== 'action') return
  if (unwrap(facts.pinned).hash !== facts.action.state_block_hash) throw unknownBlock(facts.action)
  requireRecent(facts)
}

export function nonceIsNext(facts: ChainFacts): void {
  if (facts.kind !== 'action') return
  const [{ nonce }, next] = [facts.action, unwrap(facts.nextNonce)]
  if (nonce !== next) throw new Refusal('NONCE_CHANGED', `The nonce is ${nonce}, but the account's next is ${next}.`)
}

/** A replacement is exempt, since it exists to compete with a pending transaction. A dropped one is not pending. */
export function nothingIsPending(facts: ChainFacts): void {
  if (facts.kind !== 'action' || (facts.replaces && !facts.replaces.isDropped)) return
  const displaced = facts.displaces?.nonce === facts.action.nonce ? facts.displaces : undefined
  if (facts.unmined.length > 0 && !displaced?.review) {
    throw new Refusal('NONCE_CHANGED', 'An earlier transaction of this account is not mined yet.')
  }
  if (facts.pooledNonce === facts.action.nonce && !displaced && !facts.replaces) {
    throw new Refusal('NONCE_CHANGED', 'A transaction that was sent from another wallet is pending at this nonce.')
  }
}

/**
 * A replacement is spared most of the policy, so it must send nothing to itself, or repeat what was signed at its nonce.
 * A plain payment may be lowered, to leave room for the higher fee. What was guarded must be guarded as tightly.
 * A delegation is cancelled by another, which calls nothing either.
 */
export function replacesWhatWasSigned(facts: ChainFacts): void {
  if (facts.kind !== 'action' || !facts.replaces) return
  const { account, chain_id, nonce, calls } = facts.action
  const isOnlyCall = (to: Address, value: bigint, data: Hex) =>
    calls.length === 1 && calls.every((call) => call.target === to && call.value === value && call.calldata === data)
  const execution = executionIn({ subject: facts, caps: facts.caps })
  const isRepeated = ({ to, value, data, delegate }: UnminedCall) =>
    execution.kind === 'guarded'
      ? to === account && keepsChecksOf(data, execution.batch)
      : delegate === facts.guard?.delegate &&
        isOnlyCall(to, data === '0x' ? smaller(value, calls[0]?.value ?? 0n) : value, data)
  const signed = facts.unminedCalls.filter(
    (sent) => sent.from === account && sent.chainId === chain_id && sent.nonce === nonce,
  )
  const isEmpty = execution.kind === 'delegation' || isOnlyCall(account, 0n, '0x')
  if (facts.replaces.cancels ? isEmpty : signed.some(isRepeated)) return
  throw new Refusal('NONCE_CHANGED', 'The transaction that this would speed up is no longer waiting to be mined.')
}

/** An approver signs the hash of another wallet's request, so the request that the card shows must have that hash. */
export function coapprovalMatchesDigest(facts: RequestFacts): void {
  if (facts.kind !== 'message' || !facts.cosigns) return
  const theirs = facts.cosigns
  const hasItsPayload = !('message' in theirs) || payloadDigest(theirs.payload) === theirs.message.digest
  if (!hasItsPayload || hashApprovalRequest(theirs) !== facts.message.digest) {
    throw new Refusal('HASH_MISMATCH', 'The request holds another message than the one that it asks you to approve.')
  }
  if ('message' in theirs) requireDomainOn(theirs.message, theirs.payload)
}

export function reviewIsUnchanged({ review, hash }: LastFacts): void {
  if (review.hash !== hash) throw new Refusal('APPROVAL_MISMATCH', 'The review changed after it was approved.')
}

export function keepsToProposal(facts: LastFacts): void {
  const { proposal, liveProposal, review } = facts
  if (!proposal) return
  if (liveProposal?.review?.id !== review.id || liveProposal.proposal.hash !== proposal.hash) {
    throw new Refusal('CANCELLED', 'Its proposal has ended.')
  }
  const departure = departureFrom(proposal, hashedObjectOf(facts), facts.kind === 'action' ? facts.guard : undefined)
  if (departure) throw new Refusal('APPROVAL_MISMATCH', `It is not within its proposal: ${departure}.`)
}
