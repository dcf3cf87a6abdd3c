import { type Address, type Hex, maxUint256, size } from 'viem'
import { type Asset, toAsset } from '../../../action/asset.ts'
import { decodeCanonical } from '../../abi.ts'
import { type ArgsOf, type CallDraft, complete, parseSignature } from '../../decoder.ts'
import { field, numbered } from '../../fields.ts'
import { caution, type Field, OtherContract, type Reading } from '../../reading.ts'
import type { Ledger, Party } from './ledger.ts'
import { formatShare } from './outcome.ts'

// Code shared by the V3 routers and the Universal Router. A step's `summary` is its line in the card's call tree.

export type RouterStep<State> = ReturnType<typeof parseSignature> & {
  name: string
  read(values: readonly unknown[], state: State): CallDraft
}

/** Steps by their codes. A list holds the signatures that different router versions use for one step. */
export type StepTable<State> = Record<number, RouterStep<State> | RouterStep<State>[]>

/** Returns a function that defines a step from a Solidity signature and a reader of its named arguments. */
export function stepDefiner<State>() {
  return <const Signature extends string>(
    signature: Signature,
    read: (args: ArgsOf<Signature>, state: State) => CallDraft,
  ): RouterStep<State> => {
    const parsed = parseSignature(signature)
    const name = signature.slice(0, signature.indexOf('('))
    return { ...parsed, name, read: (values, state) => read(parsed.byName(values) as ArgsOf<Signature>, state) }
  }
}

/** Reads a step by the first signature that fits its bytes. Later router versions added arguments to some steps. */
export function readStep<State>(step: StepTable<State>[number], data: Hex, ledger: Ledger, state: State): Reading {
  const forms = [step].flat()
  ledger.nextStep()
  for (const form of forms) {
    const decoded = decodeCanonical(form.inputs, data, ledger.checksum)
    if (!decoded) continue
    const draft = form.read(decoded.values, state)
    const call = { ...ledger.call, value: 0n }
    const reading = complete(draft, call, { method: form.method, ...ledger.source }, decoded.trailing)
    return { ...reading, target: undefined }
  }
  throw new OtherContract(
    `A step for ${ledger.call.target} is not the canonical encoding of the arguments of ${forms[0]?.name}.`,
  )
}

export const token = (address: Address) => toAsset('erc20', address)
/** The Universal Router and V4 write the native asset as the zero address. */
export const currency = (address: Address): Asset => (BigInt(address) === 0n ? 'native' : token(address))

/** The amount that stands for the router's whole balance, in the Universal Router and in V4. */
const contractBalance = 2n ** 255n
export const orAll = (amount: bigint) => (amount === contractBalance ? 'all' : amount)

export function amountField(label: string, asset: Asset, amount: bigint | 'all'): Field {
  return amount === 'all' ? field.text(label, 'As much as the router holds') : field.amount(label, asset, amount)
}

export type Destination = { to: Party; field: Field }

export const toAddress = (to: Address): Destination => ({ to, field: field.address('Recipient', to) })
const toNamed = (to: Party, name: string): Destination => ({ to, field: field.text('Recipient', name) })
export const toSender = ({ call }: Ledger) => toNamed(call.account, 'The sender')
export const toRouter = ({ call }: Ledger) => toNamed(call.target, 'The router')

/** Addresses 1 and 2 stand for the sender and the router. */
export function resolveRecipient(to: Address, ledger: Ledger): Destination {
  return BigInt(to) === 1n ? toSender(ledger) : BigInt(to) === 2n ? toRouter(ledger) : toAddress(to)
}

export function paymentDraft(intent: string, asset: Asset, fields: Field[]): CallDraft {
  return { intent, summary: [field.asset('Asset', asset)], fields: [field.asset('Asset', asset), ...fields] }
}

export const shareDraft = (asset: Asset, share: bigint, to: Destination) =>
  paymentDraft(`Pay a share of ${formatShare(share)}`, asset, [field.text('Share', formatShare(share)), to.field])

export const maxHops = 12
export const badPath = () => new OtherContract(`The path of this swap is not 1 to ${maxHops} whole pools.`)

export type Route = { version: 'V2' | 'V3'; tokens: readonly Address[]; fees: number[] }

export const v2Route = (tokens: readonly Address[]): Route => ({ version: 'V2', tokens, fees: [] })

/** A V3 path alternates 20-byte tokens and 3-byte pool fees. For an exact output, it runs from output to input. */
export function v3Route(path: Hex, exact: 'in' | 'out', { checksum }: Ledger): Route {
  const hops = (size(path) - 20) / 23
  if (!Number.isInteger(hops) || hops < 1 || hops > maxHops) throw badPath()
  const bytesAt = (start: number, length: number): Hex => `0x${path.slice(2 + 2 * start, 2 + 2 * (start + length))}`
  const tokens = Array.from({ length: hops + 1 }, (_, hop) => checksum(bytesAt(23 * hop, 20)))
  const fees = Array.from({ length: hops }, (_, hop) => Number(bytesAt(23 * hop + 20, 3)))
  return { version: 'V3', ...(exact === 'in' ? { tokens, fees } : { tokens: tokens.reverse(), fees: fees.reverse() }) }
}

export const poolFee = (fee: number) => field.text('Pool fee', `${fee / 10_000}%`)

type Swap = {
  exact: 'in' | 'out'
  route: Route
  amountIn: bigint | 'all'
  amountOut: bigint
  payer: 'sender' | 'router'
  destination: Destination
  /** The pool stops at this price, whatever is left to trade. */
  priceLimit?: bigint
  more?: Field[]
}

export function swap(
  ledger: Ledger,
  { exact, route, amountIn, amountOut, payer, destination, priceLimit, more = [] }: Swap,
): CallDraft {
  const { version, tokens, fees } = route
  const [first, last] = [tokens[0], tokens.slice(1).at(-1)]
  if (!first || !last || tokens.length > maxHops + 1) throw badPath()
  const [sold, bought] = [token(first), token(last)]
  const isWhole = exact === 'in' && !priceLimit
  // Anyone can add to the router's balance, so taking "the router's balance" from the sender has no upper limit.
  if (payer === 'sender')
    ledger.pullOrWrap(sold, amountIn === 'all' ? maxUint256 : amountIn, isWhole && amountIn !== 'all')
  else ledger.spend(sold, amountIn, isWhole)
  // An exact-output V2 swap computes its input from the reserves, and never checks what a middle token passes on.
  const isUnchecked = priceLimit || (version === 'V2' && tokens.length > 2)
  const check = exact === 'in' ? 'minimum' : isUnchecked ? 'none' : 'exact'
  ledger.deliver({ asset: bought, least: check === 'none' ? 0n : amountOut, check }, destination.to)
  ledger.swaps += 1
  ledger.isInputPriced ||= exact === 'out'
  return {
    intent: `Swap in a ${version} pool`,
    summary: tokens.map((each) => field.asset('Path', token(each))),
    fields: [
      amountField(isWhole ? 'Send' : 'Send at most', sold, amountIn),
      field.amount(exact === 'in' ? 'Receive at least' : priceLimit ? 'Receive up to' : 'Receive', bought, amountOut),
      ...numbered(tokens, (each) => [field.asset('Path', token(each))]),
      ...numbered(fees, (fee) => [poolFee(fee)]),
      ...(priceLimit ? [field.text('Price limit (square root, X96)', priceLimit)] : []),
      field.text('Paid by', `The ${payer}`),
      destination.field,
      ...more,
    ],
    cautions:
      priceLimit && exact === 'out'
        ? [caution('This swap stops at a price limit, so it can return less than it names.')]
        : [],
  }
}
