import type { Address, Hex } from 'viem'
import { hashCredential, requesterOf } from '../action/agent.ts'
import { quote } from '../action/parse.ts'
import { invalidParams } from '../action/rpc-error.ts'
import type { Chain } from '../chain/chain.ts'
import { append } from '../journal/journal.ts'
import { now } from '../store/clock.ts'
import { type AgentRow, type Reader, type Writer, write } from '../store/database.ts'
import { listAccounts } from '../vault/record.ts'
import { listChains } from './chains.ts'

const maxAgents = 64

/** What the owner lets an agent use. The first of each is its default. */
export type Access = { accounts: Address[]; chainIds: number[] }

export const findAgent = (reader: Reader, name: string) => reader.objectStore('agents').get(name)

/** Nothing for an agent that is not paired, and nothing that the wallet no longer has. */
export async function accessOf(reader: Reader, name: string): Promise<{ accounts: Address[]; chains: Chain[] }> {
  const [agent, held, chains] = await Promise.all([findAgent(reader, name), listAccounts(reader), listChains(reader)])
  return {
    accounts: (agent?.accounts ?? []).filter((account) => held.some(({ address }) => address === account)),
    chains: (agent?.chainIds ?? []).flatMap((id) => chains.find((chain) => chain.id === id) ?? []),
  }
}

/** Hashes are compared, so the time that this takes says nothing of the credential. */
export async function holdsCredential(reader: Reader, name: string, credential: Hex): Promise<boolean> {
  return (await findAgent(reader, name))?.credentialHash === hashCredential(credential)
}

export async function listAgents(reader: Reader) {
  async function describe({ name, pairedAt }: AgentRow) {
    const { accounts, chains } = await accessOf(reader, name)
    return { name, pairedAt, accounts, chainIds: chains.map(({ id }) => id) }
  }
  return Promise.all((await reader.objectStore('agents').getAll()).map(describe))
}

export async function requireRoomFor(reader: Reader, name: string): Promise<void> {
  const others = (await reader.objectStore('agents').getAllKeys()).filter((other) => other !== name)
  const twin = others.find((other) => other.toLowerCase() === name.toLowerCase())
  if (twin) throw invalidParams(`An agent named ${quote(twin)} is paired. Use that spelling, or another name.`)
  if (others.length >= maxAgents) throw invalidParams(`There can be ${maxAgents} agents. Revoke one in Settings first.`)
}

export async function requireGrantable(reader: Reader, { accounts, chainIds }: Access): Promise<void> {
  const [held, chains] = await Promise.all([listAccounts(reader), listChains(reader)])
  const stranger = accounts.find((account) => !held.some(({ address }) => address === account))
  if (stranger) throw invalidParams(`${stranger} is not an account of this wallet.`)
  const unknown = chainIds.find((id) => !chains.some((chain) => chain.id === id))
  if (unknown) throw invalidParams(`Chain ${unknown} is not one of this wallet's chains.`)
  if (accounts.length === 0) throw invalidParams('Choose at least one account.')
  if (chainIds.length === 0) throw invalidParams('Choose at least one chain.')
}

async function putAgent(writer: Writer, event: string, agent: AgentRow): Promise<void> {
  await requireGrantable(writer, agent)
  const [accounts, chainIds] = [[...new Set(agent.accounts)], [...new Set(agent.chainIds)]]
  await writer.objectStore('agents').put({ ...agent, accounts, chainIds })
  await append(writer, { event, requester: requesterOf(agent.name), accounts, chain_ids: chainIds })
}

export function addAgent(name: string, credentialHash: Hex, { accounts, chainIds }: Access): Promise<void> {
  return write(async (writer) => {
    await requireRoomFor(writer, name)
    await putAgent(writer, 'agent_paired', { version: 1, name, credentialHash, accounts, chainIds, pairedAt: now() })
  })
}

export function changeAccess(name: string, { accounts, chainIds }: Access): Promise<void> {
  return write(async (writer) => {
    const agent = await findAgent(writer, name)
    if (!agent) throw invalidParams(`No agent named ${quote(name)} is paired.`)
    await putAgent(writer, 'agent_access_changed', { ...agent, accounts, chainIds })
  })
}

export function revokeAgent(name: string): Promise<void> {
  return write(async (writer) => {
    if (!(await findAgent(writer, name))) return
    await writer.objectStore('agents').delete(name)
    await append(writer, { event: 'agent_revoked', requester: requesterOf(name) })
  })
}
