import { type Address, numberToHex, zeroAddress } from 'viem'
import { openChainContext } from '../chain/bind/context.ts'
import type { Draft, DraftCall } from '../chain/bind/draft.ts'
import { chooseFees } from '../chain/bind/fees.ts'
import { cancellationGas, chooseGas } from '../chain/bind/gas.ts'
import { readGuardState } from '../chain/guard/state.ts'
import { type Block, headOf } from '../chain/rpc/blocks.ts'
import type { Chain } from '../chain/rpc/chain.ts'
import { marketAt } from '../chain/rpc/fees.ts'
import { agree, askAll, type Network, openNetwork } from '../chain/rpc/network.ts'
import { ownEvm } from '../chain/simulate/evm/witness.ts'
import { type Fees, maxFeeOf } from '../core/action/action.ts'
import { delegationCall } from '../core/action/execution.ts'
import { delegate as guardDelegate } from '../core/action/guard/contracts.ts'
import { uint256 } from '../core/action/primitives.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { largest, sum } from '../core/action/simulation.ts'
import type { FeeLevel } from '../core/card/model.ts'
import { describeTooLate } from '../core/card/outcome-card.ts'
import { withDisplaced, withLoweredAmount, withOpenAuthorization } from '../core/card/replacement.ts'
import { formatAmount } from '../core/card/values.ts'
import { rulesFor } from '../core/policy/document.ts'
import { isCancellation, isSameCall, outcomeOnChain, repeats } from '../delivery/fate.ts'
import { asSent, asSigned, callsAt, isDropped, isInFlight, pendingOf, type Sent } from '../delivery/status.ts'
import { refreshPending } from '../delivery/tracker.ts'
import { nowSeconds } from '../platform/clock.ts'
import { type Reader, read } from '../storage/database.ts'
import { type CardFields, cardEndOf, executionIn, owner, type RequestScope, type Subject } from '../storage/review.ts'
import { getReview } from '../storage/review-transitions.ts'
import { requireChain } from '../storage/settings/chains.ts'
import { hasGuard } from '../storage/settings/guards.ts'
import { policyIfReadable } from '../storage/settings/policy.ts'
import type { Facts } from './facts.ts'

// Makes the subject of a transaction that competes for the nonce of one that this wallet has sent.

/** The review's transaction that is waiting to be mined, with the fees that a replacement must exceed. */
function unminedOf(review: Sent, pending: Sent[]) {
  const { id, card, subject, delivery } = review
  const index = delivery.transactions.findIndex(isInFlight)
  const [call, { hash } = {}] = [asSigned(review).calls[index], delivery.transactions[index]]
  if (!(delivery.holdsNonce || isDropped(review)) || !call || !hash) return undefined
  // An earlier speed-up may already hold the nonce at a higher fee.
  const highest = (fee: keyof Fees) => largest([review, ...pending].map((each) => each.subject.action[fee]))
  return {
    review,
    index,
    call,
    /** What a speed-up asks for. Under the guard, `call` is the batch that makes them. */
    calls: callsAt(review, index).map(({ target, value, calldata }): DraftCall => ({ target, value, calldata })),
    nonce: subject.action.nonce + index,
    outbid: {
      max_fee_per_gas: highest('max_fee_per_gas'),
      max_priority_fee_per_gas: highest('max_priority_fee_per_gas'),
    },
    maxFee: maxFeeOf({ ...subject.action, calls: [call] }),
    named: { review: id, title: card.title, hash, discards: delivery.transactions.length - 1 - index },
  }
}

const emptyCall = ({ account }: RequestScope): DraftCall => ({ target: account, value: 0n, calldata: '0x' })

/** A requester that names the nonce of its own unmined transaction means to cancel it, speed it up or change it. */
export async function withReplacement(reader: Reader, asked: RequestScope & { subject: Subject }): Promise<Subject> {
  const { subject, requester, chainId, account } = asked
  if (subject.kind !== 'action' || subject.draft?.nonce === undefined || subject.replaces) return subject
  const [nonce, call] = [subject.draft.nonce, subject.draft.calls[0]]
  const pending = await pendingOf(reader, chainId, account)
  const own = pending.filter((each) => each.requester === requester).sort((a, b) => b.signedAt - a.signedAt)
  const unmined = own.map((each) => unminedOf(each, pending)).find((each) => each?.nonce === nonce)
  if (!unmined || !call) return subject

  const { named, outbid, maxFee } = unmined
  const cancels = isSameCall(call, emptyCall(asked))
  const draft = { ...subject.draft, outbid }
  const isRepeat = subject.draft.calls.length === 1 && repeats(call, unmined.review, unmined.index)
  if (!cancels && !isRepeat) return { ...subject, draft, displaces: { ...named, nonce } }
  // No approver sees a replacement, so a requester that answers to approvers does not get to name its fee.
  const policy = await policyIfReadable(reader)
  const fees = policy && rulesFor(policy, requester).approvers ? undefined : draft.fees
  // A library speeds a transaction up by copying it from the chain, where a guarded one is the account's call to itself.
  const calls = isRepeat && call.target === account ? unmined.calls : draft.calls
  return { ...subject, draft: { ...draft, calls, fees }, replaces: { ...named, cancels, maxFee } }
}

/** An account that has delegated runs code even for an empty call. */
async function gasToCancel(network: Network, block: Block, review: Sent): Promise<bigint> {
  const { account, subject } = review
  if (!subject.guard) return cancellationGas(network, block, account)
  const [limit = 0] = await chooseGas({ ...openChainContext(network, undefined, ownEvm), block, account }, [
    emptyCall(review),
  ])
  return BigInt(limit)
}

/**
 * A pending delegation's authorisation is public, and anyone could use it at the nonce after an empty call. So it is
 * cancelled by one that restates what the account has, and uses that nonce too. A foreign delegation is never restated.
 */
async function delegateToKeep(chain: Chain, { account }: Sent): Promise<Address | undefined> {
  const { network, panel } = openChainContext(openNetwork(chain), undefined, ownEvm)
  const { delegation } = await readGuardState(panel, await headOf(network, nowSeconds()), account)
  return { guard: guardDelegate.address, none: zeroAddress, foreign: undefined }[delegation]
}

/** The account's balance, and the most that a replacement can cost at each level of fee. */
async function priceReplacement(chain: Chain, review: Sent, draft: Draft, limit?: number) {
  const network = openNetwork(chain)
  const head = await headOf(network, nowSeconds())
  const [market, gas, balances] = await Promise.all([
    marketAt(network, head),
    limit === undefined ? gasToCancel(network, head, review) : BigInt(limit),
    askAll(network, 'eth_getBalance', [review.account, numberToHex(head.number)], uint256),
  ])
  // A rollup's data fee is estimated anew for the card, and may have risen.
  const costAt = (feeLevel: FeeLevel) =>
    gas * chooseFees(market, { ...draft, feeLevel }).max_fee_per_gas + 2n * (review.dataFee ?? 0n)
  return { balance: agree(chain, "the account's balance", balances), costAt }
}

async function whyNotReplaceable(review: Sent): Promise<string> {
  const { fate, made } = await read((reader) => outcomeOnChain(reader, review))
  const hash = made.at(-1)
  if (fate === 'yes' && hash) return describeTooLate({ hash, isSameCall: true, succeeded: true })
  return 'This transaction is not waiting to be mined, so it cannot be replaced.'
}

/** The owner's speed-up or cancellation: the same call or an empty one, at the best fee that the account can pay. */
export async function replacementFor(sent: Sent, how: 'speedUp' | 'cancel'): Promise<Subject> {
  const chain = await requireChain(sent.chainId)
  await refreshPending(chain, sent.account, [sent.id])
  const [review, pending] = await read((reader) =>
    Promise.all([getReview(reader, sent.id).then(asSent), pendingOf(reader, chain.id, sent.account)]),
  )
  const unmined = unminedOf(review, pending)
  if (!unmined) throw invalidParams(await whyNotReplaceable(review))

  const { named, nonce, outbid, maxFee } = unmined
  const cancels = how === 'cancel' || isCancellation(review)
  if (isDropped(review) && !cancels)
    throw invalidParams('This transaction was dropped. Cancel it, or ask for it again.')
  if (isDropped(review) && pending.length > 0) {
    throw invalidParams('A newer transaction of this account is pending. Once that is mined, this one never can be.')
  }
  const isGuarded = !cancels && executionIn(review).kind === 'guarded'
  if (isGuarded && !(await read((reader) => hasGuard(reader, review))))
    throw invalidParams('This was signed under the guard, which is now off. Cancel it, and ask for it again.')
  const pendingDelegate = review.subject.guard?.delegate
  const delegate = pendingDelegate && cancels ? await delegateToKeep(chain, review) : pendingDelegate
  const isEmpty = cancels && !delegate
  const draft = {
    calls: isEmpty ? [emptyCall(review)] : delegate ? [delegationCall] : unmined.calls,
    nonce,
    outbid,
    ...(delegate && { delegate }),
  }
  const value = sum(draft.calls.map((call) => call.value))
  const limit = isEmpty ? undefined : unmined.call.gas_limit
  const { balance, costAt } = await priceReplacement(chain, review, draft, limit)
  const isLeftOpen = isEmpty && (pendingDelegate || review.subject.replaces?.leavesAuthorization)
  const replaces = {
    ...named,
    cancels,
    maxFee,
    ...(isDropped(review) && { isDropped: true }),
    ...(isLeftOpen && { leavesAuthorization: true }),
  }
  const feeLevel = (['fast', 'normal'] as const).find((level) => value + costAt(level) <= balance)
  if (feeLevel) return { kind: 'action', draft: { ...draft, feeLevel }, replaces }

  // Only the owner's own payment is lowered, since a requester may need its exact amount. Fees can rise before the card.
  const lowered = balance - (costAt('fast') * 9n) / 8n
  const { target, calldata } = unmined.call
  if (review.requester === owner && value > 0n && calldata === '0x' && lowered > 0n) {
    const calls: DraftCall[] = [{ target, value: lowered, calldata }]
    const lowersBy = value - lowered
    return { kind: 'action', draft: { ...draft, calls, feeLevel: 'fast' }, replaces: { ...replaces, lowersBy } }
  }
  const missing = value + costAt('slow') - balance
  if (missing <= 0n) return { kind: 'action', draft: { ...draft, feeLevel: 'slow' }, replaces }
  const { symbol, decimals } = chain.currency
  const wayOut = value > 0n ? 'Add that to the account, or cancel this and send less.' : 'Add that to the account.'
  throw invalidParams(`A higher fee needs ${formatAmount(missing, decimals)} ${symbol} more than there is. ${wayOut}`)
}

/**
 * Adds to a card what its own calls do not show: that it ends before its action, the transaction that it pushes out, or
 * that its amount was lowered.
 */
export function withReplacementNotes(fields: CardFields, facts: Facts): CardFields {
  if (facts.kind !== 'action' || !facts.chain) return fields
  const drawn = { ...fields, card: { ...fields.card, expiresAt: cardEndOf(facts) } }
  const { action, displaces, replaces, chain } = facts
  if (displaces?.nonce === action.nonce) return { ...drawn, card: withDisplaced(drawn.card, displaces) }
  if (replaces?.leavesAuthorization) return { ...drawn, card: withOpenAuthorization(drawn.card) }
  return replaces?.lowersBy
    ? { ...drawn, card: withLoweredAmount(drawn.card, replaces.lowersBy, chain.currency) }
    : drawn
}
