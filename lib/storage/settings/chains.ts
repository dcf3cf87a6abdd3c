import { type Chain, chainSchema } from '../../chain/rpc/chain.ts'
import { stringify } from '../../core/action/json.ts'
import { listOf } from '../../core/action/primitives.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'
import { type Reader, read, type Writer } from '../database.ts'
import type { JournalEntry } from '../journal/entry.ts'
import { storedRecord } from '../records.ts'
import { removeFromAgents } from './agent-cleanup.ts'
import { commit } from './commit.ts'
import { chainsVersion, defaultChains, upgradeChains } from './default-chains.ts'
import { forgetGuards } from './guards.ts'

export const maxChains = 200

export const chainList = listOf(chainSchema, 1, maxChains).refine(
  (chains) => new Set(chains.map(({ id }) => id)).size === chains.length,
  'lists one chain id twice',
)

const recordSchema = z
  .strictObject({ version: z.literal([1, chainsVersion]), chains: chainList })
  .transform(({ version, chains }) => ({ version: chainsVersion, chains: upgradeChains(chains, version) }))

const record = storedRecord('chains', recordSchema, { version: chainsVersion, chains: defaultChains })

export const listChains = async (reader: Reader) => (await record.get(reader)).chains

export async function findChain(reader: Reader, id: number): Promise<Chain | undefined> {
  return (await listChains(reader)).find((chain) => chain.id === id)
}

export async function requireChain(id: number): Promise<Chain> {
  const chain = await read((reader) => findChain(reader, id))
  if (!chain) throw invalidParams(`Chain ${id} is not one of this wallet's chains.`)
  return chain
}

export async function chainName(reader: Reader, id: number): Promise<string> {
  return (await findChain(reader, id))?.name ?? `Chain ${id}`
}

export function putChains(writer: Writer, chains: Chain[]): Promise<void> {
  return record.put(writer, { version: chainsVersion, chains: chainList.parse(chains) })
}

/** The journal records which chains changed but not their RPC URLs, which may contain API keys. */
export function changeChains(change: (chains: Chain[]) => Chain[]): Promise<void> {
  const changedIds: number[] = []
  const chains: NonNullable<JournalEntry['chains']> = []
  return commit({ event: 'chains_changed', chain_ids: changedIds, chains }, async (writer) => {
    const before = await listChains(writer)
    const after = change(before)
    const jsonOf = (chains: Chain[], id: number) => stringify(chains.find((chain) => chain.id === id))
    const ids = new Set([...before, ...after].map(({ id }) => id))
    changedIds.push(...[...ids].filter((id) => jsonOf(before, id) !== jsonOf(after, id)))
    for (const id of changedIds) {
      const [was, is] = [before, after].map((list) => list.find((chain) => chain.id === id))
      chains.push({ id, name: (is ?? was)?.name ?? '', change: was && is ? 'edited' : is ? 'added' : 'removed' })
    }
    await putChains(writer, after)
    await removeFromAgents(writer, (id) => typeof id === 'number' && !after.some((chain) => chain.id === id))
    await forgetGuards(writer, ({ chainId }) => !after.some(({ id }) => id === chainId))
    return changedIds
  })
}
