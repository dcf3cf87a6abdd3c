import { type Address, encodeFunctionData, erc20Abi, formatUnits, hexToBigInt, slice, toFunctionSelector } from 'viem'
import type { Draft, DraftCall } from '../chain/bind/draft.ts'
import { chooseFees } from '../chain/bind/fees.ts'
import { chooseGas } from '../chain/bind/gas.ts'
import { nonceAt } from '../chain/rpc/blocks.ts'
import { marketAt } from '../chain/rpc/fees.ts'
import { dataFeeOf } from '../chain/rpc/rollup-fees.ts'
import { wordOf } from '../chain/rpc/tokens.ts'
import { openPanel } from '../chain/simulate/consensus.ts'
import { ownEvm } from '../chain/simulate/evm/witness.ts'
import { balanceQuery } from '../chain/simulate/measure.ts'
import { type Action, type Call, maxFeeOf } from '../core/action/action.ts'
import { type Asset, toAsset } from '../core/action/asset.ts'
import { planSequential } from '../core/action/plan.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { largest, sum } from '../core/action/simulation.ts'
import { parseAmount } from '../core/action/user-input.ts'
import type { Row } from '../core/card/model.ts'
import { addressValue, amountValue, unitOf } from '../core/card/values.ts'
import { pendingOf } from '../delivery/status.ts'
import { bindDraft } from '../signing/binding.ts'
import { openReviewContext } from '../signing/context.ts'
import { type Reader, withDuty } from '../storage/database.ts'
import { executionIn, isUndecided, owner, type Review, replacedReviewOf } from '../storage/review.ts'
import { type ChainView, type NamedView, readDisplayContext, readMany } from './chain-view.ts'
import { requirePayable } from './recipient.ts'

/** A payment without a `token` is in the native asset. */
type Payment = { account: Address; to: Address; token?: Address; isGuarded?: boolean }

/** What would be sent for a draft of one call. Under the guard only binding tells whether checks go around it. */
async function sentFor({ network, block }: ChainView, { account, isGuarded }: Payment, draft: Draft): Promise<Call[]> {
  const calls = draft.calls.map((call) => (call.calldata === '0x' && call.value > 0n ? { ...call, value: 1n } : call))
  if (isGuarded || draft.delegate) {
    const scope = { requester: owner, intentId: crypto.randomUUID(), chainId: network.chain.id, account }
    const { action, guard } = await bindDraft(await openReviewContext(scope), { ...draft, calls })
    return executionIn({ subject: { kind: 'action', action, guard } }).sent
  }
  const limits = await chooseGas({ network, panel: openPanel(network, ownEvm(network)), block, account }, calls)
  return draft.calls.map((call, at) => ({ ...call, method: '', gas_limit: limits[at] ?? 0 }))
}

/** The fast fee is reserved although a card starts at the normal one, because fees may rise before it is built. */
async function feeReserve(view: ChainView, payment: Payment, draft: Draft): Promise<bigint> {
  const { network, block } = view
  const [market, calls] = await Promise.all([marketAt(network, block), sentFor(view, payment, draft)])
  const fees = chooseFees(market, { calls: draft.calls, feeLevel: 'fast' })
  const sendable = { chain_id: network.chain.id, nonce: 0, calls, ...fees }
  return maxFeeOf(sendable) + 2n * (await dataFeeOf(network, planSequential(sendable, block).transactions, block))
}

/** The most of an asset that a bound action can take, with its fee. */
function takenByAction(action: Action, asset: Asset, dataFee = 0n): bigint {
  const sent = action.send_max.find((send) => send.asset === asset)?.amount ?? 0n
  return sent + (asset === 'native' ? maxFeeOf(action) + dataFee : 0n)
}

/** The owner's drafts have one call each, and only a `transfer` among them takes a token. */
async function takenByDraft(view: ChainView, payment: Payment, draft: Draft): Promise<bigint> {
  const [{ token }, [call]] = [payment, draft.calls]
  if (!call) return 0n
  // A call that would fail is never sent, and so costs no fee.
  if (!token) return call.value + (await feeReserve(view, payment, draft).catch(() => 0n))
  const isTransfer = call.target === token && call.calldata.startsWith(toFunctionSelector('transfer(address,uint256)'))
  return isTransfer ? hexToBigInt(slice(call.calldata, -32)) : 0n
}

/** How much of the balance the `earlier` reviews may still take. Of those that share a nonce, only one can be mined. */
export async function committed(
  view: ChainView,
  account: Address,
  asset: Asset,
  earlier: Review[],
  takenBy: (draft: Draft) => bigint | Promise<bigint>,
): Promise<bigint> {
  if (earlier.length === 0) return 0n
  const nextNonce = await nonceAt(view.network, account, view.block)
  const byNonce = new Map<number, bigint>()
  const drafts: Draft[] = []
  for (const { subject, dataFee } of earlier) {
    if (subject.kind !== 'action') continue
    const { action, draft } = subject
    if (!action && draft) drafts.push(draft)
    if (!action) continue
    // A delegation raises the nonce twice, but it too can no longer be mined once its transaction's nonce is used.
    const calls = executionIn({ subject: { ...subject, action } }).sent
    if (action.nonce + calls.length <= nextNonce) continue
    const nonce = Math.max(action.nonce, nextNonce)
    byNonce.set(nonce, largest([byNonce.get(nonce) ?? 0n, takenByAction({ ...action, calls }, asset, dataFee)]))
  }
  return sum([...byNonce.values(), ...(await Promise.all(drafts.map(takenBy)))])
}

/** The account's unmined transactions, and the owner's own requests that are queued to follow them. */
export async function listEarlier(reader: Reader, chainId: number, account: Address): Promise<Review[]> {
  const isOwn = (review: Review) =>
    review.requester === owner && review.chainId === chainId && review.account === account && isUndecided(review)
  const queued = (await withDuty(reader, 'review')).filter((each) => isOwn(each) && !replacedReviewOf(each))
  return [...(await pendingOf(reader, chainId, account)), ...queued]
}

async function readFunds(view: NamedView, payment: Payment, earlier: Review[]) {
  const { account, to, token } = payment
  requirePayable(to)
  if (to === token) throw invalidParams("The recipient is this token's own contract, where tokens are lost for good.")
  const query = balanceQuery(account, token)
  const [answerTo, display] = await Promise.all([
    readMany(view, 'the balance', [query]),
    readDisplayContext(view, token ? [token] : []),
  ])
  const balance = wordOf(answerTo(query))
  if (balance === undefined) throw invalidParams(`The contract at ${token} gives no balance, so it cannot be sent.`)
  const asset = token ? toAsset('erc20', token) : 'native'
  const promised = await committed(view, account, asset, earlier, (draft) => takenByDraft(view, payment, draft))
  const left = largest([0n, balance - promised])
  const amountOf = (amount: bigint) => amountValue(display, asset, amount)
  const { number, unit } = amountOf(left)
  const balanceText = `${number} ${unit}${left < balance ? ' left after its pending sends' : ''}`
  // A token without decimals() is counted in base units, as on its card.
  return { balance: left, balanceText, amountOf, decimals: unitOf(display, asset).decimals ?? 0 }
}

/** The most that can be sent after the `earlier` reviews, as decimal text that `draftPayment` accepts. */
export async function largestAmount(view: NamedView, payment: Payment, earlier: Review[] = []): Promise<string> {
  const { balance, balanceText, decimals } = await readFunds(view, payment, earlier)
  if (balance === 0n) throw invalidParams(`This account has ${balanceText}.`)
  const call: DraftCall = { target: payment.to, value: balance, calldata: '0x' }
  const reserve = payment.token ? 0n : await feeReserve(view, payment, { calls: [call] })
  if (balance <= reserve) throw invalidParams(`This account has ${balanceText}, which does not cover the network fee.`)
  return formatUnits(balance - reserve, decimals)
}

function callFor({ to, token }: Payment, amount: bigint): DraftCall {
  if (!token) return { target: to, value: amount, calldata: '0x' }
  const calldata = encodeFunctionData({ abi: erc20Abi, functionName: 'transfer', args: [to, amount] })
  return { target: token, value: 0n, calldata }
}

/** The call that makes a payment, and what to show of it until it has a card. */
export async function draftPayment(view: NamedView, payment: Payment, typedAmount: string, earlier: Review[] = []) {
  const { balance, balanceText, decimals, amountOf } = await readFunds(view, payment, earlier)
  const amount = parseAmount(typedAmount, decimals)
  if (amount === 0n) throw invalidParams('Enter an amount above zero.')
  if (amount > balance) throw invalidParams(`That is more than this account's ${balanceText}.`)
  if (!payment.token && amount === balance)
    throw invalidParams('That leaves nothing for the network fee. Max sends the most that can be sent.')
  const rows: Row[] = [
    { label: 'Send', value: amountOf(amount), flow: 'out' },
    { label: 'Recipient', value: addressValue(view, payment.to) },
  ]
  return { call: callFor(payment, amount), preview: { title: 'Send', rows } }
}
