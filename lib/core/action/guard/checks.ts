import type { Address } from 'viem'
import type { Action, Bounds, Call } from '../action.ts'
import { type Asset, assetParts, collectionOf, contractOf, toAsset } from '../asset.ts'
import { roundingOf } from '../bounds.ts'
import { smaller, sum } from '../simulation.ts'
import type { Guard, GuardTerms } from './terms.ts'

// Turns an action's bounds into what an enforcer can check: one balance, before the first call and after the last.

/** The holder's balance must change by at least `least`, which is negative where it may fall. */
export type BalanceCheck = { asset: Asset; holder: Address; least: bigint }

export type Checkable = Bounds & Pick<Action, 'account' | 'calls'>

/** The balance that an enforcer reads for an asset. It can only count ERC-721 tokens, and needs an ERC-1155 token's id. */
export function balanceFor(asset: Asset): Asset | undefined {
  const parts = assetParts(asset)
  if (parts.standard === 'permit2') return toAsset('erc20', parts.contract)
  if (parts.standard === 'erc1155' && parts.id === undefined) return undefined
  return parts.standard === 'erc721' ? collectionOf(asset) : asset
}

export const tokenTransfer = 'transfer(address,uint256)'

/** The functions of the token standards, which move no more than they say. */
export const isStandard = (method: string) =>
  /^(approve|(in|de)creaseAllowance|setApprovalForAll|transfer|(safe(Batch)?T|t)ransferFrom)\(address,/.test(method)

/** A token needs no allowance to take its own balances, so it is exposed to any other function of its own. */
export const reaches = (
  { calls }: { calls: Pick<Call, 'target' | 'method'>[] },
  { asset, target, via }: GuardTerms['exposed'][number],
) => calls.some((call) => call.target === target && (via || contractOf(asset) !== target || !isStandard(call.method)))

/** What the calls could take although `send_max` may not list it. */
function reachableBy({ calls, grant_max }: Checkable, { exposed }: GuardTerms): Asset[] {
  const isCalled = (address: Address) => calls.some(({ target }) => target === address)
  return [
    ...exposed.filter((exposure) => reaches({ calls }, exposure)).map(({ asset }) => asset),
    ...grant_max.filter(({ spender }) => calls.length > 1 || isCalled(spender)).map(({ asset }) => asset),
    ...calls.filter(({ method }) => method === tokenTransfer).map(({ target }) => toAsset('erc20', target)),
  ]
}

const totalOf = (balance: Asset, bounds: { asset: Asset; amount: bigint }[]) =>
  sum(bounds.filter(({ asset }) => balanceFor(asset) === balance).map(({ amount }) => amount))

function leastChange({ account, send_max, receive_min }: Checkable, asset: Asset, holder: Address): bigint {
  const receipts = receive_min.filter(({ recipient }) => recipient === holder)
  // A count of a collection is a net gain, which already takes in each of its tokens that comes or goes.
  const net = receipts.find((each) => each.asset === asset)
  if (net) return net.amount
  // A receipt is a net gain, so it leaves no room for sending the same asset. Other NFTs of its collection may leave.
  const sends = send_max.filter((send) => holder === account && !receipts.some((each) => each.asset === send.asset))
  return totalOf(asset, receipts) - totalOf(asset, sends)
}

/** Nothing can take more of the native asset than the calls' values, or keep a plain payment from arriving. */
function isCertain({ account, calls }: Checkable, { asset, holder, least }: BalanceCheck): boolean {
  if (holder === account) return asset === 'native' && -least >= sum(calls.map(({ value }) => value))
  const paid = calls.filter(({ target, method }) => asset === 'native' && target === holder && method === '')
  return least <= sum(paid.map(({ value }) => value))
}

/** The checks in the order in which they are sent. Their number follows from the action and the terms alone. */
export function checksOf(action: Checkable, { terms, caps }: Guard): BalanceCheck[] {
  const { account, send_max, receive_min } = action
  const ofAccount = (asset: Asset) => ({ asset, recipient: account })
  const balances = [
    ...send_max.map(({ asset }) => ofAccount(asset)),
    ...receive_min,
    ...(['native', ...reachableBy(action, terms)] as const).map(ofAccount),
  ].flatMap(({ asset: bounded, recipient: holder }) => {
    const asset = balanceFor(bounded)
    return asset ? [[asset + holder, { asset, holder }] as const] : []
  })
  return [...new Map(balances).values()]
    .map(({ asset, holder }) => ({ asset, holder, least: leastChange(action, asset, holder) }))
    .filter((check) => !isCertain(action, check) && !(check.least < 0n && terms.whole.includes(check.asset)))
    .filter(({ asset, least }) => least < 0n || !terms.unreadable?.includes(asset))
    .map(({ asset, holder, least: bound }) => {
      const least = bound - (terms.rounding.includes(asset) ? roundingOf(asset, bound < 0n ? -bound : bound) : 0n)
      const cap = caps.find((each) => each.asset === asset)?.amount
      return { asset, holder, least: least < 0n && cap !== undefined ? -smaller(-least, cap) : least }
    })
}

/** The check that holds this very asset. A count of a collection does not hold one of its tokens. */
export const checkOn = (checks: BalanceCheck[] | undefined, asset: Asset, holder: Address) =>
  checks?.find((check) => check.asset === asset && check.holder === holder)
