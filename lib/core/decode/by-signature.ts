import { type Hex, size, slice, toFunctionSelector, toFunctionSignature } from 'viem'
import { type MissedLookUp, unlessRefused } from '../action/refusal.ts'
import { decodeCanonical } from './abi.ts'
import { readByAbi } from './by-abi.ts'
import type { CallContext, CallInput } from './decoder.ts'
import { caution, type LookUpResult, type NamedFunction, type Reading } from './reading.ts'

// The last sources of a reading: a verified ABI that is looked up, and then a signature that has the call's selector.

/** `cause` says why a source that might have read the call did not. `isNamed` is set if it knew the selector. */
export type Attempt = { reading?: Reading; cause?: string; lookUp?: MissedLookUp; isNamed?: boolean }

const missed = ({ failure, needsConsent }: LookUpResult): Attempt =>
  failure ? { cause: failure, lookUp: 'failed' } : { lookUp: needsConsent && 'needsConsent' }

/** An OP Stack portal and ZKsync's bridge make a call on their rollup, with this call's sender as its sender. */
const rollupCalls = [
  'depositTransaction(address,uint256,uint64,bool,bytes)',
  'requestL2Transaction(address,uint256,bytes,uint256,uint256,bytes[],address)',
  'requestL2TransactionDirect((uint256,uint256,address,uint256,bytes,uint256,uint256,bytes[],address))',
].map(toFunctionSelector)

/** Such a call has all of its sender's authority, and a simulation shows too little of it for a mere name to be enough. */
export function whyNameIsNotEnough({ account, target, calldata, delegated }: CallInput): string | undefined {
  if (delegated) return 'It is a delegatecall, which can take over its sender.'
  if (target === account)
    return 'It is a call to the sender itself, which can make it do anything. Ask for each call by itself.'
  const isRollupCall = rollupCalls.some((selector) => calldata.startsWith(selector))
  return isRollupCall ? 'It can act as its sender on a rollup, where Countersign cannot simulate it.' : undefined
}

const erc8021Marker = '8021'.repeat(8)

/** The size of an ERC-8021 attribution tag of schema 0 at the end: its codes, their length, the schema and the marker. */
function tagSizeOf(trailing: Hex): number {
  const length = new RegExp(`(..)00${erc8021Marker}$`).exec(trailing)?.[1]
  const tagSize = length ? Number.parseInt(length, 16) + 18 : 0
  return tagSize <= size(trailing) ? tagSize : 0
}

/** Any call starts like a function without arguments, so a signature must explain at least half of the bytes. */
function explainsCall({ item }: NamedFunction, { calldata }: CallInput, { checksum }: CallContext): boolean {
  if (!calldata.startsWith(toFunctionSelector(item))) return false
  const trailing = decodeCanonical(item.inputs, `0x${calldata.slice(10)}`, checksum)?.trailing
  return trailing !== undefined && size(trailing) - tagSizeOf(trailing) <= size(calldata) - size(trailing)
}

const notAsked = caution(
  'The name is an unverified guess, and the contract was not asked whether it has this function.',
)

async function readByCandidates(candidates: NamedFunction[], call: CallInput, context: CallContext): Promise<Attempt> {
  const [fitting, ...others] = candidates.filter((candidate) => explainsCall(candidate, call, context))
  if (!fitting) return {}
  if (others.some(({ item }) => toFunctionSignature(item) !== toFunctionSignature(fitting.item)))
    return { cause: 'Several known functions share that selector and fit the call.' }
  const { implementationOf, checksum } = context
  if (implementationOf && !(await implementationOf(call)))
    return { cause: "It found no such function in the contract's code." }
  // A signature does not say whether the function is payable, and the simulation fails if it is not.
  const reading = readByAbi(call, { ...fitting, item: { ...fitting.item, stateMutability: 'payable' } }, checksum)
  const cautions = [...(reading?.cautions ?? []), ...(implementationOf ? [] : [notAsked])]
  return { reading: reading && { ...reading, cautions } }
}

/** With look-ups off this only decides whether to offer them, so a silent RPC must not change the refusal's reason. */
async function codeToLookUp(call: CallInput, { library, implementationOf }: CallContext) {
  if (!library?.online || !implementationOf) return undefined
  return (await library.online.areOn()) ? implementationOf(call) : unlessRefused(implementationOf(call))
}

/** Reads a call by the verified ABI of the code that holds its function, if the owner allows look-ups. */
export async function readByVerifiedAbi(call: CallInput, context: CallContext): Promise<Attempt> {
  const { library, checksum } = context
  const implementation = await codeToLookUp(call, context)
  if (!library?.online || !implementation) return {}
  const found = await library.online.verified(implementation, slice(call.calldata, 0, 4))
  const [reading] = found.functions.flatMap((named) => readByAbi(call, named, checksum) ?? [])
  return { reading, ...missed(found), isNamed: found.functions.length > 0 }
}

/** Reads a call by a signature that nobody vouches for: the dictionary's, or else one that is looked up. */
export async function readBySignature(call: CallInput, context: CallContext): Promise<Attempt> {
  const { library } = context
  const selector = slice(call.calldata, 0, 4)
  const listed = (await library?.dictionary?.(selector)) ?? []
  const offline = { ...(await readByCandidates(listed, call, context)), isNamed: listed.length > 0 }
  if (offline.reading || offline.cause || !library?.online || !(await codeToLookUp(call, context))) return offline
  const found = await library.online.bySelector(selector)
  if (found.functions.length === 0) return { ...offline, ...missed(found) }
  return { ...(await readByCandidates(found.functions, call, context)), isNamed: true }
}
