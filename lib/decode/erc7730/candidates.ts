import type { Address } from 'viem'
import { type Knowledge, opaque } from '../reading.ts'
import { type Descriptor, deploymentsOf, descriptorSchema } from './descriptor.ts'

const parsed = new WeakMap<object, Descriptor | undefined>()

function descriptorIn(json: object, source: string): Descriptor {
  if (!parsed.has(json)) parsed.set(json, descriptorSchema.safeParse(json).data)
  const descriptor = parsed.get(json)
  if (descriptor) return descriptor
  throw opaque(`A descriptor for this contract is damaged. The owner can remove it, or import it again. (${source})`)
}

/** The descriptors that may apply to a contract. Whether one binds to it is still to be checked. */
export async function candidatesFor(knowledge: Knowledge, contract: Address | undefined) {
  const candidates = await knowledge.descriptorsFor(contract)
  return candidates.map(({ descriptor, source }) => ({ descriptor: descriptorIn(Object(descriptor), source), source }))
}

export const isDeployedAt = (descriptor: Descriptor, chain: number, contract: Address | undefined) =>
  deploymentsOf(descriptor).some(({ chainId, address }) => chainId === chain && address === contract)
