import type { Hex } from 'viem'
import { address, chainId } from '../action/primitives.ts'
import { z } from '../action/zod.ts'
import { type Choice, suggestedChoice } from '../prompts/offer.ts'
import { connectionsChanged } from '../requester/connections.ts'
import { addAgent, requireGrantable, revokeAgent } from '../settings/agents.ts'
import { addToBook } from '../settings/book.ts'
import { protocolsOutsideBook } from '../settings/protocols.ts'
import { read } from '../store/database.ts'

export const choiceSchema = z.strictObject({
  accounts: z.array(address),
  chainIds: z.array(chainId),
  protocols: z.array(z.string()),
})

/** The window sends names only: the addresses are the bundled ones. */
export async function addProtocols({ chainIds, protocols }: Choice): Promise<void> {
  const offered = await read((reader) => protocolsOutsideBook(reader, [...new Set(chainIds)]))
  const entries = offered.filter(({ name }) => protocols.includes(name))
  if (entries.length > 0) await addToBook(entries)
}

export async function pairAgent(name: string, credentialHash: Hex, chosen: Partial<Choice>): Promise<void> {
  const choice = { ...(await read(suggestedChoice)), ...chosen }
  await read((reader) => requireGrantable(reader, choice))
  // What an earlier holder of the name left waiting must not pass for the new one's.
  await revokeAgent(name)
  await connectionsChanged()
  await addProtocols(choice)
  await addAgent(name, credentialHash, choice)
}
