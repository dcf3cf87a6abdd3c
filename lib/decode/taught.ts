import { type AbiFunction, slice, toFunctionSignature } from 'viem'
import { decodeCanonical } from './abi.ts'
import { type Argument, argumentsOf, withoutNames } from './arguments.ts'
import { beneficiaryNamed } from './beneficiaries.ts'
import { complete } from './complete.ts'
import type { CallContext, CallInput } from './decoder.ts'
import { opaque, type Reading } from './reading.ts'

const maxSummary = 12

const toField = ({ path, value }: Argument) => ({ label: path, value })

/** An ABI gives the type of some bytes, and nothing of what they will do. */
const isUnexplained = ({ type, value }: Argument) => type === 'bytes' && value.type === 'bytes' && value.hex !== '0x'

/** Nothing, unless the calldata is exactly this function's encoding of some arguments. */
export function readByAbi(call: CallInput, item: AbiFunction, source: string): Reading | undefined {
  const decoded = decodeCanonical(withoutNames(item.inputs), `0x${call.calldata.slice(10)}`)
  if (!decoded) return undefined
  const all = argumentsOf(item.inputs, decoded.values)
  const fields = all.filter((each) => !isUnexplained(each)).map(toField)
  const draft = {
    intent: `Call ${item.name}`,
    payment: item.stateMutability === 'payable' ? { label: 'Value sent', exact: true } : undefined,
    fields,
    summary: fields.slice(0, maxSummary),
    unexplained: all.filter(isUnexplained).map(toField),
    beneficiaries: all.flatMap(({ name, value }) =>
      value.type === 'address' ? beneficiaryNamed(name, value.address) : [],
    ),
    cautions:
      fields.length > maxSummary ? [`This has ${fields.length} arguments. “Every argument” lists them all.`] : [],
  }
  return complete(draft, call, { method: toFunctionSignature(item), source }, decoded.trailing)
}

/** Reads a call by an ABI or a signature that the owner taught. Nothing, if none has its selector. */
export async function readTaught(
  call: CallInput,
  { knowledge, tokenFacts }: CallContext,
): Promise<Reading | undefined> {
  const taught = (await knowledge?.functionsFor(call.target, slice(call.calldata, 0, 4))) ?? []
  if (taught[0] && !(await tokenFacts(call.target)).hasCode) {
    throw opaque(`${call.target} has no code on this chain, so ${taught[0].item.name} would not do what its name says.`)
  }
  for (const { item, source } of taught) {
    const reading = readByAbi(call, item, source)
    if (reading) return reading
  }
  if (!taught[0]) return undefined
  const method = toFunctionSignature(taught[0].item)
  throw opaque(`The calldata for ${call.target} is not the canonical encoding of the arguments of ${method}.`)
}
