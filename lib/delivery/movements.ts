import { type Address, size, slice, toFunctionSelector, zeroAddress } from 'viem'
import { isNativeTransferLog, withoutSystemLogs } from '../chain/rpc/chain.ts'
import { isNativeToken } from '../chain/rpc/native-token.ts'
import type { Log } from '../chain/rpc/receipts.ts'
import { wordOf } from '../chain/rpc/tokens.ts'
import { addressIn, movementsIn, nftTransfers, type Transfer } from '../chain/simulate/logs.ts'
import type { Call } from '../core/action/action.ts'
import { type Asset, contractOf, toAsset } from '../core/action/asset.ts'
import { type Step, sum } from '../core/action/simulation.ts'

// Splits what one mined transaction did to its account into single movements. The receipt's logs and the calls name
// the parties, and the measured change of each balance decides the total.

/** A contract can log without end. What is cut off is still in the measured change. */
const maxTransfers = 256

function fungibleTransfers(asset: Asset, log: Log): Transfer[] {
  const [from, to] = log.topics.length === 3 ? movementsIn(asset, log) : []
  return from && to ? [{ asset, from: from.holder, to: to.holder, amount: to.change }] : []
}

/** What a receipt logs as leaving or reaching the account. */
export function transfersIn(chainId: number, account: Address, logs: Log[]): Transfer[] {
  const native = logs.filter(isNativeTransferLog).flatMap((log) => fungibleTransfers('native', log))
  const tokens = withoutSystemLogs(chainId, logs).flatMap((log) => [
    ...fungibleTransfers(toAsset('erc20', log.address), log),
    ...nftTransfers(log),
  ])
  // What the account sends of the native asset is the value of its calls.
  return [...native.filter(({ to }) => to === account), ...tokens]
    .filter(({ from, to, amount }) => amount > 0n && (from === account) !== (to === account))
    .slice(0, maxTransfers)
}

export type MinedCalls = {
  chainId: number
  account: Address
  /** The calls that the transaction made, each with its step of the card's simulation. */
  calls: (Pick<Call, 'target' | 'value' | 'calldata'> & { simulated?: Step })[]
  /** Absent if a release before 0.7.0 saw it mined. */
  transfers?: Transfer[]
  /** Absent until it is reconciled, and for good if the RPCs have pruned its block's state. */
  measured?: Step
}

/**
 * `change` is the account's, and `call` is an index into `calls`. An `isUnexplained` movement is a change of balance
 * that neither a log nor the simulation accounts for.
 */
export type CallMovement = { asset: Asset; change: bigint; party?: Address; call?: number; isUnexplained?: true }

const transferSelector = toFunctionSelector('transfer(address,uint256)')
const approveSelector = toFunctionSelector('approve(address,uint256)')

const calls = (selector: string, { calldata }: Pick<Call, 'calldata'>) =>
  size(calldata) >= 68 && calldata.startsWith(selector)

/** Whether the call itself says all that it moves. */
export const isPlainCall = (call: Pick<Call, 'calldata'>) =>
  call.calldata === '0x' || calls(transferSelector, call) || calls(approveSelector, call)

/** The value of each call, and the amount of each ERC-20 `transfer`. */
function statedBy(mined: MinedCalls): CallMovement[] {
  return mined.calls
    .flatMap(({ target, value, calldata }, call): CallMovement[] => {
      const paid = { asset: 'native' as const, change: -value, party: target, call }
      if (!calls(transferSelector, { calldata })) return [paid]
      const [party, amount = 0n] = [addressIn(slice(calldata, 4, 36)), wordOf(slice(calldata, 36))]
      return [paid, { asset: toAsset('erc20', target), change: -amount, party, call }]
    })
    .filter(({ change, party }) => change !== 0n && party !== mined.account)
}

const totalOf = (movements: Pick<CallMovement, 'asset' | 'change'>[], asset: Asset) =>
  sum(movements.filter((each) => each.asset === asset).map(({ change }) => change))

const ownIn = ({ account }: MinedCalls, step?: Step) => step?.movements.filter(({ holder }) => holder === account) ?? []

/** What each call was simulated to move besides what it states. */
function expectedBy(mined: MinedCalls, stated: CallMovement[]): CallMovement[] {
  return mined.calls.flatMap(({ simulated }, call) => {
    const ofCall = stated.filter((each) => each.call === call)
    if (!simulated) return []
    const own = ownIn(mined, simulated)
    return [...new Set([...own, ...ofCall].map(({ asset }) => asset))]
      .map((asset) => ({ asset, change: totalOf(own, asset) - totalOf(ofCall, asset), call }))
      .filter(({ change }) => change !== 0n)
  })
}

/** Logs do not say which call of a guarded transaction made them, so each goes to the next call that was to move so. */
function callFinder(candidates: CallMovement[]) {
  const used = new Set<CallMovement>()
  let last: CallMovement | undefined
  return ({ asset, change, party }: CallMovement): number | undefined => {
    const alike = candidates.filter((each) => each.asset === asset && each.change < 0n === change < 0n)
    const unused = alike.filter((each) => !used.has(each))
    last =
      unused.find((each) => each.party === party && each.change === change) ??
      unused.find((each) => each.party === party) ??
      unused.find((each) => each.party === undefined) ??
      alike.find((each) => each === last) ??
      alike[0]
    if (last) used.add(last)
    return last?.call
  }
}

export function movementsOf(mined: MinedCalls): CallMovement[] {
  const { chainId, account, transfers = [], measured } = mined
  const isNativeAgain = ({ asset }: { asset: Asset }) => isNativeToken(chainId, contractOf(asset) ?? zeroAddress)
  const asNative = (each: CallMovement): CallMovement => (isNativeAgain(each) ? { ...each, asset: 'native' } : each)
  const stated = statedBy(mined)
  const expected = expectedBy(mined, stated.map(asNative)).filter((each) => !isNativeAgain(each))
  const candidates = [...stated.filter(({ asset }) => asset !== 'native'), ...expected]
  const callOf = callFinder(candidates.sort((a, b) => (a.call ?? 0) - (b.call ?? 0)))
  const logged = transfers
    .map(({ asset, from, to, amount }) => ({
      asset,
      ...(from === account ? { change: -amount, party: to } : { change: amount, party: from }),
    }))
    .map((each) => ({ ...each, call: callOf(each) }))
  const isLogged = ({ asset }: CallMovement) => logged.some((each) => each.asset === asset && each.change < 0n)
  const named = [...stated.filter((each) => !isLogged(each)), ...logged].map(asNative)
  if (!measured) return inOrder(mined, named)

  const own = ownIn(mined, measured).filter((each) => !isNativeAgain(each))
  const rest = callFinder(expected.filter((each) => !logged.some(isSameMove(each))))
  const assets = [...new Set([...named, ...own].map(({ asset }) => asset))]
  const movements = assets.flatMap((asset): CallMovement[] => {
    const listed = named.filter((each) => each.asset === asset)
    const missing = { asset, change: totalOf(own, asset) - totalOf(listed, asset) }
    if (missing.change === 0n) return listed
    const call = rest(missing)
    if (call !== undefined) return [...listed, { ...missing, call }]
    // The native balance is measured over the whole block, in which someone else may have paid the account.
    if (asset === 'native' && mined.calls.every(isPlainCall)) return listed
    // A token that says that it moved, while its balance stays as it was, has paid nobody.
    if (asset !== 'native' && totalOf(own, asset) === 0n && !expected.some((each) => each.asset === asset)) return []
    return [...listed, { ...missing, isUnexplained: true }]
  })
  return inOrder(mined, movements)
}

const isSameMove = (a: CallMovement) => (b: CallMovement) =>
  a.asset === b.asset && a.call === b.call && a.change < 0n === b.change < 0n

/** By call, with what leaves before what arrives. What is minted, burnt or not logged has the contract for its party. */
function inOrder(mined: MinedCalls, movements: CallMovement[]): CallMovement[] {
  const place = ({ call = mined.calls.length, change }: CallMovement) => 2 * call + (change < 0n ? 0 : 1)
  return movements
    .map((each) => {
      const call = mined.calls.length === 1 ? 0 : each.call
      const isNamed = each.isUnexplained || (each.party && each.party !== zeroAddress)
      return { ...each, call, party: isNamed || call === undefined ? each.party : mined.calls[call]?.target }
    })
    .sort((a, b) => place(a) - place(b))
}
