import { toFunctionSignature } from 'viem'
import { type CallContext, type CallInput, complete } from '../decoder.ts'
import { trailingFields } from '../fields.ts'
import { noCode, notCanonical, type Reading } from '../reading.ts'
import { decodeTree } from '../value-tree.ts'
import { describe } from './describe.ts'
import { candidatesFor, isDeployedAt } from './descriptor.ts'

async function findFormat({ target, calldata }: CallInput, context: CallContext, chainId: number) {
  for (const { descriptor, functions, source } of await candidatesFor(context, target)) {
    if (!isDeployedAt(descriptor, chainId, target)) continue
    const found = functions.find(({ selector }) => calldata.startsWith(selector))
    if (found) return { ...found, descriptor, source, chainId }
  }
  return undefined
}

/** Returns undefined if no descriptor has this contract and selector. `known` is a built-in decoder's reading. */
export async function readDescribedCall(
  call: CallInput,
  context: CallContext,
  known?: Reading,
): Promise<Reading | undefined> {
  const found = context.library && (await findFormat(call, context, context.library.chainId))
  if (!found) return undefined
  const { account, target, value, calldata } = call
  const { item, chainId } = found
  const method = toFunctionSignature(item)
  const decoded = decodeTree(item.inputs, `0x${calldata.slice(10)}`, context.checksum)
  if (!decoded) throw notCanonical(target, method)
  if (!known && !(await context.tokenFacts(target)).hasCode) throw noCode(target, method, 'descriptor')

  const matched = {
    ...found,
    name: item.name,
    tree: decoded.tree,
    container: { chainId, to: target, from: account, value },
  }
  const description = await describe(matched, `Call ${item.name}`, context, known)
  const { fields, source } = description
  const rendering = description.rendering && {
    ...description.rendering,
    omitted: [...description.rendering.omitted, ...trailingFields(decoded.trailing)],
  }
  if (known) return { ...known, ...description, rendering, isIdentified: true }
  const draft = { ...description, payment: { label: 'Value sent', exact: true } }
  return {
    ...complete(draft, call, { method, source, isBuiltIn: false }, decoded.trailing),
    fields,
    rendering,
    isIdentified: true,
  }
}
