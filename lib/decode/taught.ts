import { type AbiFunction, checksumAddress, slice, toFunctionSignature, zeroAddress } from 'viem'
import { type Checksum, decodeCanonical } from './abi.ts'
import { type Argument, argumentsOf, isUnexplained, toField, withoutNames } from './arguments.ts'
import { beneficiaryNamed } from './beneficiaries.ts'
import { mentionsBridging, namesDestinationChain, notSimulated } from './bridges.ts'
import { complete } from './complete.ts'
import type { CallContext, CallInput } from './decoder.ts'
import { type Beneficiary, notCanonical, opaque, type Reading } from './reading.ts'

const maxSummary = 12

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
      ...(mentionsBridging(item.name) || all.some(({ name }) => namesDestinationChain(name)) ? [notSimulated] : []),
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
  throw notCanonical(call.target, toFunctionSignature(taught[0].item))
}
