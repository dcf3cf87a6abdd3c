import { stringify } from '../action/json.ts'
import { listOf } from '../action/primitives.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { z } from '../action/zod.ts'
import { type Chain, chainSchema } from '../chain/chain.ts'
import { type Reader, read, type Writer } from '../store/database.ts'
import { storedRecord } from '../store/records.ts'
import { commit } from './commit.ts'
import { defaultChains } from './default-chains.ts'
import { withdrawFromAgents } from './withdraw.ts'

export const maxChains = 200

export const chainList = listOf(chainSchema, 1, maxChains).refine(
  (chains) => new Set(chains.map(({ id }) => id)).size === chains.length,
  'lists one chain id twice',
)

const record = storedRecord('chains', z.strictObject({ version: z.literal(1), chains: chainList }), {
  version: 1,
  chains: defaultChains,
})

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
  return record.put(writer, { version: 1, chains: chainList.parse(chains) })
}

/** The journal is told which chains changed, and not their URLs, which may hold keys. */
export function changeChains(change: (chains: Chain[]) => Chain[]): Promise<void> {
  const changedIds: number[] = []
  return commit({ event: 'chains_changed', chain_ids: changedIds }, async (writer) => {
    const before = await listChains(writer)
    const after = change(before)
    const formOf = (chains: Chain[], id: number) => stringify(chains.find((chain) => chain.id === id))
    const ids = new Set([...before, ...after].map(({ id }) => id))
    changedIds.push(...[...ids].filter((id) => formOf(before, id) !== formOf(after, id)))
    await putChains(writer, after)
    await withdrawFromAgents(writer, (id) => typeof id === 'number' && !after.some((chain) => chain.id === id))
    return changedIds
  })
}
