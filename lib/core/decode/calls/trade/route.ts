import { type Address, type Hex, size } from 'viem'
import { decodeCanonical } from '../../abi.ts'
import { type ArgsOf, type CallContext, type CallInput, type Decoder, methodOf, parsedLater } from '../../decoder.ts'
import { field } from '../../fields.ts'
import { isKnownAs, type KnownContract } from '../../known-contract.ts'
import { builtInSource, OtherContract } from '../../reading.ts'
import { asField, decodeTree, leafNodes } from '../../value-tree.ts'
import { draftOf } from './draft.ts'
import type { Trade } from './trade.ts'

/** The wallet's default chains, other than test networks. */
export const mainChains = [1, 10, 137, 8453, 42161]

/** `trailing` is what follows the arguments. For a function without any, that is all after the selector. */
type TradeCall = CallInput & { trailing: Hex }
type ReadTrade<Args> = (args: Args, call: TradeCall, context: CallContext) => Trade | Promise<Trade>

/** TypeScript cannot name the arguments of every signature. The reader of such a one declares them itself. */
type NamedArgs<Signature extends string> = ArgsOf<Signature> extends readonly unknown[] ? never : ArgsOf<Signature>

/** A decoder whose trade can also be read inside another contract's call. */
export type Route = Decoder & { contracts: KnownContract[]; trade: ReadTrade<readonly unknown[]> }

/** Sites append a tag of up to three words to say who brought the trade. It needs no warning, but the policy counts it. */
const maxTagBytes = 96

const after = (prefix: Hex, data: Hex): Hex => `0x${data.slice(prefix.length)}`

type Form = Pick<Route, 'selector' | 'method' | 'contracts' | 'trade'>

function routeOf(protocol: string, form: Form, inputs: () => Route['inputs']): Route {
  const read: Decoder['read'] = async (values, call, context) => {
    const { tree, trailing = '0x' } = decodeTree(inputs(), after(form.selector, call.calldata), context.checksum) ?? {}
    const trade = await form.trade(values, { ...call, trailing }, context)
    const draft = await draftOf(trade, protocol, call, context)
    const unread = size(trailing) - (trade.packedBytes ?? 0)
    const isListed = trailing !== '0x' && unread <= maxTagBytes
    const rest = isListed ? [field.bytes(trade.packedBytes ? 'Packed arguments' : 'Tag', trailing)] : []
    const all = tree ? leafNodes(tree).map(asField) : []
    return { ...draft, fields: [...draft.fields, ...all, ...rest], trailingBytes: isListed ? unread : undefined }
  }
  return {
    ...form,
    ...builtInSource(protocol),
    read,
    get inputs() {
      return inputs()
    },
  }
}

/** Returns a function that defines a route at these contracts. Every argument is listed, whatever its reader uses. */
export function routesAt(protocol: string, ...contracts: KnownContract[]) {
  return <const Signature extends string>(signature: Signature, read: ReadTrade<NamedArgs<Signature>>): Route => {
    const parsed = parsedLater(signature)
    const trade: Route['trade'] = (values, call, context) =>
      read(parsed().byName(values) as NamedArgs<Signature>, call, context)
    return routeOf(protocol, { ...methodOf(signature), contracts, trade }, () => parsed().inputs)
  }
}

/** A route for all calldata that starts with `prefix`, where that is not the selector of a known signature. */
export function rawRoute(protocol: string, contract: KnownContract, prefix: Hex, read: ReadTrade<Hex>): Route {
  const trade: Route['trade'] = async (_, call, context) => ({
    ...(await read(call.calldata, call, context)),
    packedBytes: size(call.trailing),
  })
  const method = size(prefix) === 4 ? `${prefix}()` : 'fallback()'
  return routeOf(protocol, { selector: prefix, method, contracts: [contract], trade }, () => [])
}

/** Reads a call that another contract makes, if it goes to one of these routes' contracts. */
export async function tradeIn(routes: Route[], call: CallInput, context: CallContext): Promise<Trade | undefined> {
  const route = routes.find(
    ({ selector, contracts }) =>
      call.calldata.startsWith(selector) && isKnownAs(contracts, context.library?.chainId, call.target),
  )
  const decoded = route && decodeCanonical(route.inputs, after(route.selector, call.calldata), context.checksum)
  return decoded && route?.trade(decoded.values, { ...call, trailing: decoded.trailing }, context)
}

/**
 * Returns a reader of bytes that hold a call with this signature, or only its arguments if they are `bare`.
 * The reader gives undefined for any other bytes.
 */
export function layout<const Signature extends string>(signature: Signature, form?: 'bare') {
  const parsed = parsedLater(signature)
  return (data: Hex, { checksum }: CallContext): ArgsOf<Signature> | undefined => {
    const { selector, inputs, byName } = parsed()
    const prefix = form ? '0x' : selector
    const decoded = data.startsWith(prefix) ? decodeCanonical(inputs, after(prefix, data), checksum) : undefined
    return decoded && (byName(decoded.values) as ArgsOf<Signature>)
  }
}

/** Reads packed bytes from the start, and refuses the call if they run out. */
export function packedReader(data: Hex, { checksum }: CallContext) {
  let offset = 0
  function bytes(count: number): Hex {
    if (offset + count > size(data)) throw new OtherContract('The packed arguments of this call end too early.')
    offset += count
    return `0x${data.slice(2 + 2 * (offset - count), 2 + 2 * offset)}`
  }
  const number = (count: number) => (count === 0 ? 0n : BigInt(bytes(count)))
  return { bytes, number, address: () => checksum(bytes(20)), offset: () => offset }
}

/** Routers keep flags, fees and order ids in the bits above an address. */
export const lowAddress = (word: bigint | Hex, { checksum }: CallContext): Address =>
  checksum(`0x${BigInt(word).toString(16).padStart(40, '0').slice(-40)}`)
