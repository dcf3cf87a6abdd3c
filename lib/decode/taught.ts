import { type AbiFunction, checksumAddress, slice, toFunctionSignature, zeroAddress } from 'viem'
import { type Checksum, decodeCanonical } from './abi.ts'
import { type Argument, argumentsOf, withoutNames } from './arguments.ts'
import { beneficiaryNamed, bridging, destination, notSimulated } from './beneficiaries.ts'
import { complete } from './complete.ts'
import type { CallContext, CallInput } from './decoder.ts'
import { type Beneficiary, opaque, type Reading } from './reading.ts'

const maxSummary = 12

export const toField = ({ path, value }: Argument) => ({ label: path, value })

/** An ABI gives the type of some bytes, and nothing of what they will do. */
export const isUnexplained = ({ type, value }: Argument) =>
  type === 'bytes' && value.type === 'bytes' && value.hex !== '0x'

function beneficiariesIn({ name, value }: Argument): Beneficiary[] {
  // Bridges pad a receiver to 32 bytes, or pass it as 20.
  const padded = value.type === 'bytes' && /^0x(?:0{24})?(.{40})$/.exec(value.hex)?.[1]
  if (padded) return beneficiaryNamed(name, checksumAddress(`0x${padded}`))
  if (value.type !== 'address' || value.address === zeroAddress) return []
  // An address with no name, or one that says nothing of its part, could be anyone who gains.
  const isVague = /^#|^_?(account|user|owner|who|addr(ess)?)_?$/i.test(name)
  return isVague
    ? [{ role: 'recipient', address: value.address, label: 'Address in the call' }]
    : beneficiaryNamed(name, value.address)
}

/** Nothing, unless the calldata is exactly this function's encoding of some arguments. */
export function readByAbi(
  call: CallInput,
  item: AbiFunction,
  source: string,
  checksum?: Checksum,
): Reading | undefined {
  const decoded = decodeCanonical(withoutNames(item.inputs), `0x${call.calldata.slice(10)}`, checksum)
  if (!decoded) return undefined
  const all = argumentsOf(item.inputs, decoded.values)
  const fields = all.filter((each) => !isUnexplained(each)).map(toField)
  const draft = {
    intent: `Call ${item.name}`,
    payment: item.stateMutability === 'payable' ? { label: 'Value sent', exact: true } : undefined,
    fields,
    summary: fields.slice(0, maxSummary),
    unexplained: all.filter(isUnexplained).map(toField),
    beneficiaries: all.flatMap(beneficiariesIn),
    cautions: [
      ...(fields.length > maxSummary ? [`This has ${fields.length} arguments. “Every argument” lists them all.`] : []),
      ...(bridging.test(item.name) || all.some(({ name }) => destination.test(name)) ? [notSimulated] : []),
    ],
  }
  return complete(draft, call, { method: toFunctionSignature(item), source }, decoded.trailing)
}

/** Reads a call by an ABI or a signature that the owner taught. Nothing, if none has its selector. */
export async function readTaught(
  call: CallInput,
  { knowledge, tokenFacts, checksum }: CallContext,
): Promise<Reading | undefined> {
  const taught = (await knowledge?.functionsFor(call.target, slice(call.calldata, 0, 4))) ?? []
  if (taught[0] && !(await tokenFacts(call.target)).hasCode) {
    throw opaque(`${call.target} has no code on this chain, so ${taught[0].item.name} would not do what its name says.`)
  }
  for (const { item, source } of taught) {
    const reading = readByAbi(call, item, source, checksum)
    if (reading) return reading
  }
  if (!taught[0]) return undefined
  const method = toFunctionSignature(taught[0].item)
  throw opaque(`The calldata for ${call.target} is not the canonical encoding of the arguments of ${method}.`)
}
