import {
  type AbiFunction,
  type Address,
  type DecodeAbiParametersReturnType,
  type Hex,
  keccak256,
  type ParseAbiItem,
  parseAbiItem,
  slice,
  stringToBytes,
} from 'viem'
import type { DecodeContext, Reading, TokenFacts } from './reading.ts'

/** `account` is the sender, which is unknown offline. In a `delegated` call, the target's code runs as the sender. */
export type CallInput = {
  account: Address | undefined
  target: Address
  value: bigint
  calldata: Hex
  delegated?: boolean
  /** Of a plain deployment, whose address follows from it. */
  nonce?: number
}

/** What a decoder knows. `complete` adds what all calls share: the method, the value and trailing bytes. */
export type Draft = Pick<Reading, 'intent' | 'fields'> &
  Partial<Pick<Reading, 'summary' | 'limits' | 'beneficiaries' | 'unexplained' | 'cautions' | 'children'>> & {
    /** How the function uses the call's value. It is inexact where the contract refunds what it does not need. */
    payment?: { label: string; exact: boolean }
  }

export type CallContext = DecodeContext & {
  /** Reads a call that this one makes, and throws if it is opaque or nested too deep. */
  inner(call: CallInput): Promise<Reading>
  /** Checksums an address, and throws once the call and all that it wraps have named too many. */
  checksum(address: Address): Address
}

type Read<Args> = (args: Args, call: CallInput, context: CallContext) => Draft | Promise<Draft>

export type Decoder = {
  selector: Hex
  method: string
  inputs(): AbiFunction['inputs']
  source: string
  /** Set where the function means what the decoder says only on a token of this standard. */
  standard?: TokenFacts['standard']
  read: Read<readonly unknown[]>
}

export type ArgsOf<Signature extends string> =
  ParseAbiItem<`function ${Signature}`> extends { inputs: infer Inputs extends AbiFunction['inputs'] }
    ? DecodeAbiParametersReturnType<[{ type: 'tuple'; components: Inputs }]>[0]
    : never

/** The signature must spell its types in full. Its arguments are parsed on first use, which spares a worker's start. */
export function parseSignature(signature: string) {
  const method = signature.replace(/\s+\w+(?=\s*[,)])|\s/g, '')
  const declaration: string = `function ${signature}`
  let item: AbiFunction | undefined
  function inputs() {
    item ??= parseAbiItem(declaration) as AbiFunction
    return item.inputs
  }
  const byName = (values: readonly unknown[]): unknown =>
    Object.fromEntries(inputs().map(({ name }, index) => [name, values[index]]))
  return { selector: slice(keccak256(stringToBytes(method)), 0, 4), method, inputs, byName }
}

/** Makes the decoders of one protocol. Each is a Solidity signature, and a function of its arguments by name. */
export function decodersOf(protocol: string, standard?: Decoder['standard']) {
  return <const Signature extends string>(signature: Signature, read: Read<ArgsOf<Signature>>): Decoder => {
    const { byName, ...parsed } = parseSignature(signature)
    return {
      ...parsed,
      source: `Built-in ${protocol} decoder`,
      standard,
      read: (values, call, context) => read(byName(values) as ArgsOf<Signature>, call, context),
    }
  }
}
