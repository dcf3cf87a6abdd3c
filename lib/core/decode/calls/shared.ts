import type { Address, Hex } from 'viem'
import { type Decoder, decodersAt, decodersWherePresent, type Read } from '../decoder.ts'
import { recipient } from '../effects.ts'
import { field } from '../fields.ts'
import type { KnownContract } from '../known-contract.ts'
import { type Caution, danger, type Field, OtherContract } from '../reading.ts'

/** Ethereum, OP Mainnet, Polygon, Base, Arbitrum One and Sepolia. */
export const defaultChains = [1, 10, 137, 8453, 42161, 11155111]

/** Decoders for a layout that others copy. They apply to any contract that has it, and know the listed ones by name. */
export function decodersWithCopies(
  protocol: string,
  contracts: KnownContract[],
  list: (define: ReturnType<typeof decodersAt>) => Decoder[],
): Decoder[] {
  return [...list(decodersWherePresent(protocol)), ...list(decodersAt(protocol, ...contracts))]
}

/** As `decodersAt`, for signatures that are put together at run time, whose arguments the compiler cannot infer. */
export function untypedDecodersAt(protocol: string, ...contracts: KnownContract[]) {
  return decodersAt(protocol, ...contracts) as <Args>(signature: string, read: Read<Args>) => Decoder
}

/**
 * Lists an argument that matters only to the contract, such as a proof or a route, under its Solidity names. It must hold
 * no `string`, which would be taken for bytes.
 */
export function rawFields(label: string, value: unknown): Field[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => rawFields(`${label}[${index}]`, item))
  if (typeof value === 'object')
    return Object.entries(value ?? {}).flatMap(([name, member]) => rawFields(label ? `${label}.${name}` : name, member))
  if (typeof value === 'boolean') return [field.flag(label, value)]
  if (typeof value === 'string') return [field.bytes(label, value as Hex)]
  return value === undefined ? [] : [field.text(label, `${value}`)]
}

/** `what` starts the sentence, as in "The position goes". */
export const goesElsewhere = (what: string, to: Address | undefined, account: Address | undefined): Caution[] =>
  account && to && to !== account ? [danger(`${what} to ${to}, and not to your account.`)] : []

/** The beneficiary and the warning for something that an honest site would have delivered to the sender. */
export const deliveredTo = (what: string, to: Address | undefined, account: Address | undefined) => ({
  beneficiaries: to ? [recipient(to)] : [],
  cautions: goesElsewhere(what, to, account),
})

/** Pairs two lists that a contract reads side by side. */
export function zipped<A, B>(first: readonly A[], second: readonly B[]): [A, B][] {
  if (first.length !== second.length)
    throw new OtherContract(`Two lists that must match have ${first.length} and ${second.length} items.`)
  return first.map((item, index) => [item, second[index] as B])
}
