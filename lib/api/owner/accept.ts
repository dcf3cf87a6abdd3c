import type { Address, Hex } from 'viem'
import { requireChainId } from '../../chain/rpc/blocks.ts'
import type { Chain } from '../../chain/rpc/chain.ts'
import { openNetwork } from '../../chain/rpc/network.ts'
import { nameOfAgent } from '../../core/action/agent.ts'
import { toAsset } from '../../core/action/asset.ts'
import { address, chainId } from '../../core/action/primitives.ts'
import { Refusal } from '../../core/action/refusal.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'
import { tellOwner } from '../../signing/alerts.ts'
import { answer, openQuestions, questionOf } from '../../signing/queue/questions.ts'
import { read } from '../../storage/database.ts'
import { addAgent, requireGrantable, revokeAgent } from '../../storage/settings/agents.ts'
import { addToBook } from '../../storage/settings/book.ts'
import { changeChains } from '../../storage/settings/chains.ts'
import { chooseNft } from '../../storage/settings/nfts.ts'
import { selectedAccount } from '../../storage/settings/preferences.ts'
import { protocolsOutsideBook } from '../../storage/settings/protocols.ts'
import { changeSite } from '../../storage/settings/sites.ts'
import { addToken } from '../../storage/settings/tokens.ts'
import { listAccounts } from '../../storage/vault.ts'
import { connectionsChanged } from '../requester/connections.ts'
import { type Choice, suggestedChoice } from './agent-offer.ts'

export const choiceSchema = z.strictObject({
  accounts: z.array(address),
  chainIds: z.array(chainId),
  protocols: z.array(z.string()),
})

/** A page sends only the protocols' names, and their addresses come from the bundled list. */
export async function addProtocols({ chainIds, protocols }: Choice): Promise<void> {
  const offered = await read((reader) => protocolsOutsideBook(reader, [...new Set(chainIds)]))
  const entries = offered.filter(({ name }) => protocols.includes(name))
  if (entries.length > 0) await addToBook(entries)
}

async function pairAgent(name: string, credentialHash: Hex, chosen: Partial<Choice>): Promise<void> {
  const choice = { ...(await read(suggestedChoice)), ...chosen }
  await read((reader) => requireGrantable(reader, choice))
  // An earlier agent of this name is revoked first, so that its pending requests are not taken for the new agent's.
  await revokeAgent(name)
  await connectionsChanged()
  await addProtocols(choice)
  await addAgent(name, credentialHash, choice)
}

/** Connects the site to the chosen accounts, or by default to the selected account. */
export async function connectSite(origin: string, chosen?: Address[]): Promise<void> {
  const [ownAccounts, selected] = await read((reader) => Promise.all([listAccounts(reader), selectedAccount(reader)]))
  const accounts = [...new Set(chosen ?? (selected ? [selected.address] : []))]
  const stranger = accounts.find((account) => !ownAccounts.some(({ address }) => address === account))
  if (stranger) throw invalidParams(`${stranger} is not an account of this wallet.`)
  if (accounts.length === 0) throw invalidParams('Choose at least one account.')
  await changeSite(origin, { accounts })
}

/** The site's RPCs are first contacted here, once the owner has agreed to them. */
async function addChain(origin: string, chain: Chain): Promise<void> {
  await requireChainId(openNetwork(chain))
  await changeChains((chains) => (chains.some(({ id }) => id === chain.id) ? chains : [...chains, chain]))
  await changeSite(origin, { chainId: chain.id })
}

/** Pairing and adding a chain need a passkey. So does an unknown id, whose question could arrive before `accept`. */
export async function acceptNeedsPasskey(id: string): Promise<boolean> {
  const asked = (await openQuestions()).find((each) => each.id === id)
  return !asked || !['connect', 'asset', 'nft'].includes(questionOf(asked).kind)
}

/** Applies a question that the owner accepted. The change is read from the stored question, not from the page. */
export async function accept(id: string, chosen: Partial<Choice>): Promise<void> {
  const asked = (await openQuestions()).find((each) => each.id === id)
  if (!asked) throw invalidParams('This question has already been answered.')
  const { requester } = asked
  const question = questionOf(asked)
  if (question.kind === 'connect') await connectSite(requester, chosen.accounts)
  if (question.kind === 'pair') await pairAgent(nameOfAgent(requester), question.credentialHash, chosen)
  if (question.kind === 'asset') await addToken(question.chainId, question.token)
  if (question.kind === 'nft') {
    await chooseNft({ ...question, asset: toAsset(question.standard, question.contract, BigInt(question.id)) }, 'added')
  }
  if (question.kind === 'chain') {
    try {
      await addChain(requester, question.chain)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      await answer(id, error)
      return tellOwner({ id, requester, chainId: question.chain.id }, error.toJSON())
    }
  }
  await answer(id, 'yes')
}
