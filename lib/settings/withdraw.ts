import type { Address } from 'viem'
import type { Writer } from '../store/database.ts'

/** Takes a removed account or chain from every agent, which would otherwise get it back unasked if it were added again. */
export async function withdrawFromAgents(writer: Writer, isGone: (granted: Address | number) => boolean) {
  const agents = writer.objectStore('agents')
  const isKept = (granted: Address | number) => !isGone(granted)
  for (const agent of await agents.getAll()) {
    await agents.put({ ...agent, accounts: agent.accounts.filter(isKept), chainIds: agent.chainIds.filter(isKept) })
  }
}
