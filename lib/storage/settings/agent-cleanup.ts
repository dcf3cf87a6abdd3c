import type { Address } from 'viem'
import type { Writer } from '../database.ts'

/** Removes a deleted account or chain from every agent, so that adding it again does not silently restore access. */
export async function removeFromAgents(writer: Writer, isGone: (granted: Address | number) => boolean) {
  const agents = writer.objectStore('agents')
  const isKept = (granted: Address | number) => !isGone(granted)
  for (const agent of await agents.getAll()) {
    await agents.put({ ...agent, accounts: agent.accounts.filter(isKept), chainIds: agent.chainIds.filter(isKept) })
  }
}
