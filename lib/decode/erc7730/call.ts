import { type AbiFunction, type Hex, toFunctionSelector, toFunctionSignature } from 'viem'
import { decodeCanonical } from '../abi.ts'
import { withoutNames } from '../arguments.ts'
import { complete } from '../complete.ts'
import type { CallContext, CallInput } from '../decoder.ts'
import { trailingFields } from '../fields.ts'
import { type Knowledge, notCanonical, opaque, type Reading } from '../reading.ts'
import { candidatesFor, isDeployedAt } from './candidates.ts'
import { describe } from './describe.ts'
import { type Descriptor, type Format, functionOf } from './descriptor.ts'
import { treeOfCall } from './tree.ts'

type Described = { selector: Hex; item: AbiFunction; format: Format }

const functions = new WeakMap<Descriptor, Described[]>()

function functionsIn(descriptor: Descriptor): Described[] {
  const found =
    functions.get(descriptor) ??
    Object.entries(descriptor.display.formats).flatMap(([key, format]) => {
      const item = functionOf(key)
      return item ? [{ selector: toFunctionSelector(item), item, format }] : []
    })
  functions.set(descriptor, found)
  return found
}

async function findFormat({ target, calldata }: CallInput, knowledge: Knowledge) {
  for (const { descriptor, source } of await candidatesFor(knowledge, target)) {
    if (!descriptor.context.contract || !isDeployedAt(descriptor, knowledge.chainId, target)) continue
    const found = functionsIn(descriptor).find(({ selector }) => calldata.startsWith(selector))
    if (found) return { ...found, descriptor, source, chainId: knowledge.chainId }
  }
  return undefined
}

/** Nothing, if no descriptor of this contract has the call's selector. `known` is a built-in decoder's reading. */
export async function readDescribedCall(
  call: CallInput,
  context: CallContext,
  known?: Reading,
): Promise<Reading | undefined> {
  const found = context.knowledge && (await findFormat(call, context.knowledge))
  if (!found) return undefined
  const { account, target, value, calldata } = call
  const { item, chainId } = found
  const method = toFunctionSignature(item)
  const decoded = decodeCanonical(withoutNames(item.inputs), `0x${calldata.slice(10)}`, context.checksum)
  if (!decoded) throw notCanonical(target, method)
  if (!known && !(await context.tokenFacts(target)).hasCode) {
    throw opaque(`${target} has no code on this chain, so ${method} would not do what its descriptor says.`)
  }

  const tree = treeOfCall(item.inputs, decoded.values)
  const subject = { ...found, tree, container: { chainId, to: target, from: account, value } }
  const description = await describe(subject, `Call ${item.name}`, context, known)
  const { fields, source } = description
  const rendering = description.rendering && {
    ...description.rendering,
    omitted: [...description.rendering.omitted, ...trailingFields(decoded.trailing)],
  }
  if (known) return { ...known, ...description, rendering }
  // A descriptor does not say whether the contract refunds what it does not need.
  const draft = { ...description, payment: { label: 'Value sent', exact: false } }
  return { ...complete(draft, call, { method, source }, decoded.trailing), fields, rendering }
}
