import type { Address } from 'viem'
import { nameOfAgent } from '../action/agent.ts'
import { Refusal } from '../action/refusal.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { requireChainId } from '../chain/blocks.ts'
import type { Chain } from '../chain/chain.ts'
import { openNetwork } from '../chain/network.ts'
import type { Choice } from '../prompts/offer.ts'
import { answer, openQuestions, questionOf } from '../prompts/questions.ts'
import { tellOwner } from '../review/endings.ts'
import { changeChains } from '../settings/chains.ts'
import { selectedAccount } from '../settings/preferences.ts'
import { changeSite } from '../settings/sites.ts'
import { addToken } from '../settings/tokens.ts'
import { read } from '../store/database.ts'
import { listAccounts } from '../vault/record.ts'
import { pairAgent } from './pairing.ts'

/** Without a choice, the site gets the selected account. */
export async function connectSite(origin: string, chosen?: Address[]): Promise<void> {
  const [held, selected] = await read((reader) => Promise.all([listAccounts(reader), selectedAccount(reader)]))
  const accounts = [...new Set(chosen ?? (selected ? [selected.address] : []))]
  const stranger = accounts.find((account) => !held.some(({ address }) => address === account))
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

/** Pairing and new RPCs do. So does a question that is not there, which could yet arrive before it is looked up again. */
export async function changesSettings(id: string): Promise<boolean> {
  const asked = (await openQuestions()).find((each) => each.id === id)
  return !asked || !['connect', 'asset'].includes(questionOf(asked).kind)
}

/** The owner's yes to a question. What changes is what the stored question says. */
export async function accept(id: string, chosen: Partial<Choice>): Promise<void> {
  const asked = (await openQuestions()).find((each) => each.id === id)
  if (!asked) throw invalidParams('This question has already been answered.')
  const { requester } = asked
  const question = questionOf(asked)
  if (question.kind === 'connect') await connectSite(requester, chosen.accounts)
  if (question.kind === 'pair') await pairAgent(nameOfAgent(requester), question.credentialHash, chosen)
  if (question.kind === 'asset') await addToken(question.chainId, question.token)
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
