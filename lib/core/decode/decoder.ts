import {
  type AbiFunction,
  type Address,
  type DecodeAbiParametersReturnType,
  type Hex,
  keccak256,
  type ParseAbiItem,
  parseAbiItem,
  size,
  slice,
  stringToBytes,
} from 'viem'
import { sends } from './effects.ts'
import type { DescriptorContext } from './erc7730/descriptor.ts'
import { field, trailingFields } from './fields.ts'
import type { KnownContract } from './known-contract.ts'
import { builtInSource, caution, type Reading, type Source, type TokenFacts } from './reading.ts'

/** `account` is the sender, which is unknown offline. In a `delegated` call, the target's code runs as the sender. */
export type CallInput = {
  account: Address | undefined
  target: Address
  value: bigint
  calldata: Hex
  delegated?: boolean
  /** The nonce of a CREATE deployment, which determines the new contract's address. */
  nonce?: number
}

/** The part of a reading that a decoder, a descriptor or an ABI supplies. `complete` adds the rest. */
export type CallDraft = Pick<Reading, 'intent' | 'fields'> &
  Partial<Pick<Reading, 'summary' | 'limits' | 'looseLimits' | 'beneficiaries' | 'unexplained'>> &
  Partial<Pick<Reading, 'cautions' | 'children' | 'revokes' | 'isBridge' | 'hidesRecipient'>> &
  Partial<Pick<Reading, 'placesOrder' | 'paysForRecord'>> & {
    /** Set if `fields` lists the bytes after the arguments: how many of those the decoder did not read. */
    trailingBytes?: number
    /** How the function uses the call's value. It is inexact where it is the most that a swap may cost. */
    payment?: { label: string; exact: boolean }
  }

export type CallContext = DescriptorContext & {
  /** Reads a call that this one makes, and throws if it is opaque or nested too deep. */
  inner(call: CallInput): Promise<Reading>
  /** Checksums an address, and throws once the call and all that it wraps have named too many. */
  checksum(address: Address): Address
}

export type Read<Args, Call = CallInput> = (
  args: Args,
  call: Call,
  context: CallContext,
) => CallDraft | Promise<CallDraft>

export type Decoder = Source & {
  /** It is shorter than four bytes for a contract whose fallback function reads the calldata. */
  selector: Hex
  method: string
  inputs: AbiFunction['inputs']
  /** Set if the decoder applies only to a token of this standard. */
  standard?: TokenFacts['standard']
  /** Set if it applies only to the chain's wrapped native token. Many other tokens have the same functions. */
  needsWrappedNative?: boolean
  /** Set if it applies only to these contracts, whose code it was written from. */
  contracts?: KnownContract[]
  /** Set if it applies only where the contract's code has the function, because no effect would show it to be wrong. */
  needsFunction?: true
  read: Read<readonly unknown[]>
}

export type ArgsOf<Signature extends string> =
  ParseAbiItem<`function ${Signature}`> extends { inputs: infer Inputs extends AbiFunction['inputs'] }
    ? DecodeAbiParametersReturnType<[{ type: 'tuple'; components: Inputs }]>[0]
    : never

/** The signature must spell its types in full, such as uint256 for uint, because the selector is hashed from it. */
export function methodOf(signature: string) {
  const method = signature.replace(/\s+\w+(?=\s*[,)])|\s/g, '')
  return { method, selector: slice(keccak256(stringToBytes(method)), 0, 4) }
}

export function parseSignature(signature: string) {
  const declaration: string = `function ${signature}`
  const { inputs } = parseAbiItem(declaration) as AbiFunction
  const byName = (values: readonly unknown[]): unknown =>
    Object.fromEntries(inputs.map(({ name }, index) => [name, values[index]]))
  return { ...methodOf(signature), inputs, byName }
}

/** Parsing every signature would delay each start of the worker, so one is parsed when it is first used. */
export function parsedLater(signature: string) {
  let parsed: ReturnType<typeof parseSignature> | undefined
  return () => {
    parsed ??= parseSignature(signature)
    return parsed
  }
}

function definerOf(protocol: string, scope: Pick<Decoder, 'standard' | 'contracts' | 'needsFunction'>) {
  return <const Signature extends string>(signature: Signature, read: Read<ArgsOf<Signature>>): Decoder => {
    const parsed = parsedLater(signature)
    return {
      ...methodOf(signature),
      ...builtInSource(protocol),
      ...scope,
      get inputs() {
        return parsed().inputs
      },
      read: (values, call, context) => read(parsed().byName(values) as ArgsOf<Signature>, call, context),
    }
  }
}

/** Returns a function that defines a decoder from a Solidity signature and a reader of its named arguments. */
export const decodersOf = (protocol: string, standard?: Decoder['standard']) => definerOf(protocol, { standard })

/** As `decodersOf`, for decoders that apply only to a contract whose code has the function. */
export const decodersWherePresent = (protocol: string) => definerOf(protocol, { needsFunction: true })

/** As `decodersOf`, for decoders that apply only to the given contracts. */
export const decodersAt = (protocol: string, ...contracts: KnownContract[]) => definerOf(protocol, { contracts })

/** Turns a draft into a reading, by adding what all calls share: the target, the value and any trailing bytes. */
export function complete(
  draft: CallDraft,
  { target, value }: CallInput,
  { method, source, isBuiltIn, voucher }: Source & { method: string },
  trailing: Hex,
): Reading {
  const { payment, limits = [], beneficiaries = [], unexplained = [], cautions = [], children = [] } = draft
  const pays = value > 0n
  const strayValue = 'This call also sends the native asset to the contract, which its function has no use for.'
  return {
    intent: draft.intent,
    target,
    method,
    fields: [...(pays ? [field.amount(payment?.label ?? 'Value sent', 'native', value)] : []), ...draft.fields],
    summary: draft.summary,
    limits: [...(pays ? [sends('native', value, payment?.exact ?? true)] : []), ...limits],
    looseLimits: draft.looseLimits,
    beneficiaries,
    unexplained: [...unexplained, ...(draft.trailingBytes === undefined ? trailingFields(trailing) : [])],
    trailingBytes: draft.trailingBytes ?? size(trailing),
    cautions: [...cautions, ...(pays && !payment ? [caution(strayValue)] : [])],
    source,
    isBuiltIn,
    voucher,
    revokes: draft.revokes,
    isBridge: draft.isBridge,
    hidesRecipient: draft.hidesRecipient,
    placesOrder: draft.placesOrder,
    paysForRecord: draft.paysForRecord,
    children,
  }
}
