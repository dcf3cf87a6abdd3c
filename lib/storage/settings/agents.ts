import type { Address, Hex } from 'viem'
import type { Chain } from '../../chain/rpc/chain.ts'
import { hashCredential, isAgent, nameOfAgent, requesterOf } from '../../core/action/agent.ts'
import { quote } from '../../core/action/parse.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { now } from '../../platform/clock.ts'
import { type Reader, type Writer, write } from '../database.ts'
import { append } from '../journal/journal.ts'
import { forgetRequestsOf } from '../payee-requests.ts'
import type { AgentRow } from '../schema.ts'
import { listAccounts } from '../vault.ts'
import { listChains } from './chains.ts'

const maxAgents = 64

/** The accounts and chains that the owner lets an agent use. The first of each list is the agent's default. */
export type Access = { accounts: Address[]; chainIds: number[] }

export const findAgent = (reader: Reader, name: string) => reader.objectStore('agents').get(name)

export const isPausedAgent = async (reader: Reader, requester: string) =>
  isAgent(requester) && (await findAgent(reader, nameOfAgent(requester)))?.pausedAt !== undefined

/** Leaves out accounts and chains that the wallet has removed. Both lists are empty for an agent that is not paired. */
export async function accessOf(
  reader: Reader,
  name: string,
): Promise<{ accounts: Address[]; chains: Chain[]; isPaused: boolean }> {
  const [agent, own, chains] = await Promise.all([findAgent(reader, name), listAccounts(reader), listChains(reader)])
  return {
    accounts: (agent?.accounts ?? []).filter((account) => own.some(({ address }) => address === account)),
    chains: (agent?.chainIds ?? []).flatMap((id) => chains.find((chain) => chain.id === id) ?? []),
    isPaused: agent?.pausedAt !== undefined,
  }
}

/** Compares hashes, so that the timing of the comparison reveals nothing about the credential. */
export async function holderOf(reader: Reader, name: string, credential: Hex): Promise<AgentRow | undefined> {
  const agent = await findAgent(reader, name)
  return agent?.credentialHash === hashCredential(credential) ? agent : undefined
}

export async function listAgents(reader: Reader) {
  async function describe({ name, pairedAt, lastUsedAt, pausedAt }: AgentRow) {
    const { accounts, chains } = await accessOf(reader, name)
    return { name, pairedAt, lastUsedAt, pausedAt, accounts, chainIds: chains.map(({ id }) => id) }
  }
  return Promise.all((await reader.objectStore('agents').getAll()).map(describe))
}

export async function requireRoomFor(reader: Reader, name: string): Promise<void> {
  const others = (await reader.objectStore('agents').getAllKeys()).filter((other) => other !== name)
  const sameButForCase = others.find((other) => other.toLowerCase() === name.toLowerCase())
  if (sameButForCase)
    throw invalidParams(`An agent named ${quote(sameButForCase)} is paired. Use that spelling, or another name.`)
  if (others.length >= maxAgents) throw invalidParams(`There can be ${maxAgents} agents. Revoke one in Settings first.`)
}

export async function requireGrantable(reader: Reader, { accounts, chainIds }: Access): Promise<void> {
  const [own, chains] = await Promise.all([listAccounts(reader), listChains(reader)])
  const foreign = accounts.find((account) => !own.some(({ address }) => address === account))
  if (foreign) throw invalidParams(`${foreign} is not an account of this wallet.`)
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

export function setPaused(name: string, isPaused: boolean): Promise<void> {
  return write(async (writer) => {
    const agent = await findAgent(writer, name)
    if (!agent) throw invalidParams(`No agent named ${quote(name)} is paired.`)
    if (isPaused === (agent.pausedAt !== undefined)) return
    await writer.objectStore('agents').put({ ...agent, pausedAt: isPaused ? now() : undefined })
    await append(writer, { event: isPaused ? 'agent_paused' : 'agent_resumed', requester: requesterOf(name) })
  })
}

const wasJustUsed = ({ lastUsedAt = 0 }: AgentRow) => Math.abs(now() - lastUsedAt) < 60_000

/** An agent may poll many times a second, so its use is stored once a minute at most, and is not journalled. */
export async function noteUse(seen: AgentRow): Promise<void> {
  if (wasJustUsed(seen)) return
  await write(async (writer) => {
    const agent = await findAgent(writer, seen.name)
    if (agent && !wasJustUsed(agent)) await writer.objectStore('agents').put({ ...agent, lastUsedAt: now() })
  }, 'relaxed')
}

export function revokeAgent(name: string): Promise<void> {
  return write(async (writer) => {
    if (!(await findAgent(writer, name))) return
    await writer.objectStore('agents').delete(name)
    await forgetRequestsOf(writer, requesterOf(name))
    await append(writer, { event: 'agent_revoked', requester: requesterOf(name) })
  })
}
