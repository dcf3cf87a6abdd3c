import { type Address, type Hex, maxUint256, size } from 'viem'
import { type Asset, toAsset } from '../../../action/asset.ts'
import { decodeCanonical } from '../../abi.ts'
import { complete } from '../../complete.ts'
import { type ArgsOf, type Draft, parseSignature } from '../../decoder.ts'
import { field, numbered } from '../../fields.ts'
import { type Field, opaque, type Reading } from '../../reading.ts'
import type { Ledger, Party } from './ledger.ts'

// What the steps of the V3 routers and of the Universal Router share. A step's `summary` is its line in the card's tree.

export type Step<State> = ReturnType<typeof parseSignature> & {
  name: string
  read(values: readonly unknown[], state: State): Draft
}

/** Makes steps, each a Solidity signature and a function of its arguments by name. */
export function stepsOn<State>() {
  return <const Signature extends string>(
    signature: Signature,
    read: (args: ArgsOf<Signature>, state: State) => Draft,
  ): Step<State> => {
    const parsed = parseSignature(signature)
    const name = signature.slice(0, signature.indexOf('('))
    return { ...parsed, name, read: (values, state) => read(parsed.byName(values) as ArgsOf<Signature>, state) }
  }
}

/** Reads a step by the first of its forms that the bytes encode. Later routers added arguments to some. */
export function readStep<State>(
  forms: Step<State>[],
  data: Hex,
  ledger: Ledger,
  state: State,
  source: string,
): Reading {
  ledger.nextStep()
  for (const form of forms) {
    const decoded = decodeCanonical(form.inputs(), data, ledger.checksum)
    if (!decoded) continue
    const draft = form.read(decoded.values, state)
    const reading = complete(draft, { ...ledger.call, value: 0n }, { method: form.method, source }, decoded.trailing)
    return { ...reading, target: undefined }
  }
  throw opaque(`A step for ${ledger.call.target} is not the canonical encoding of the arguments of ${forms[0]?.name}.`)
}

export const token = (address: Address) => toAsset('erc20', address)
/** Where the zero address stands for the native asset. */
export const currency = (address: Address): Asset => (BigInt(address) === 0n ? 'native' : token(address))

/** The amount that stands for the router's whole balance, in the Universal Router and in V4. */
const contractBalance = 2n ** 255n
export const orAll = (amount: bigint) => (amount === contractBalance ? 'all' : amount)

export function amountField(label: string, asset: Asset, amount: bigint | 'all'): Field {
  return amount === 'all' ? field.text(label, 'As much as the router holds') : field.amount(label, asset, amount)
}

export type Destination = { to: Party; field: Field }

export const literally = (to: Address): Destination => ({ to, field: field.address('Recipient', to) })
export const toSender = ({ call }: Ledger): Destination => ({
  to: call.account,
  field: field.text('Recipient', 'The sender'),
})
export const toRouter = ({ call }: Ledger): Destination => ({
  to: call.target,
  field: field.text('Recipient', 'The router'),
})

/** Addresses 1 and 2 stand for the sender and the router. */
export function mapped(to: Address, ledger: Ledger): Destination {
  return BigInt(to) === 1n ? toSender(ledger) : BigInt(to) === 2n ? toRouter(ledger) : literally(to)
}

export const maxHops = 12
export const badPath = () => opaque(`The path of this swap is not 1 to ${maxHops} whole pools.`)

export type Route = { version: 'V2' | 'V3'; tokens: readonly Address[]; fees: number[] }

export const v2Route = (tokens: readonly Address[]): Route => ({ version: 'V2', tokens, fees: [] })

/** Tokens of 20 bytes with a fee of 3 between each two. For an exact output, they run backwards. */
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
): Draft {
  const { version, tokens, fees } = route
  const [first, last] = [tokens[0], tokens.slice(1).at(-1)]
  if (!first || !last || tokens.length > maxHops + 1) throw badPath()
  const [sold, bought] = [token(first), token(last)]
  const isWhole = exact === 'in' && !priceLimit
  // Anyone can add to the router's balance, so to take that much from the sender is to take any amount.
  if (payer === 'sender')
    ledger.pullOrWrap(sold, amountIn === 'all' ? maxUint256 : amountIn, isWhole && amountIn !== 'all')
  else ledger.spend(sold, amountIn, isWhole)
  // For an exact output, V2 steps work out the input from the reserves, and never check what a token midway passes on.
  const isUnchecked = priceLimit || (version === 'V2' && tokens.length > 2)
  const check = exact === 'in' ? 'minimum' : isUnchecked ? 'none' : 'exact'
  ledger.deliver({ asset: bought, least: check === 'none' ? 0n : amountOut, check }, destination.to)
  ledger.swaps += 1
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
      priceLimit && exact === 'out' ? ['This swap stops at a price limit, so it can return less than it names.'] : [],
  }
}
