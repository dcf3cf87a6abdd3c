import type { Hex } from 'viem'
import { nameOfAgent, pairingCode } from '../action/agent.ts'
import type { Row, Warning } from '../card/model.ts'
import { foreign, textRow } from '../card/values.ts'
import { isLoopback } from '../chain/chain.ts'
import { findAgent } from '../settings/agents.ts'
import { chainName, listChains } from '../settings/chains.ts'
import { listedTokens } from '../settings/directory.ts'
import { selectedAccount } from '../settings/preferences.ts'
import { connectionOf } from '../settings/sites.ts'
import { read } from '../store/database.ts'
import { listAccounts } from '../vault/record.ts'
import { offerOf, suggestedChoice } from './offer.ts'
import type { Question } from './questions.ts'
import type { Prompt } from './screen.ts'

const warningIf = (condition: unknown, tone: Warning['tone'], text: string): Warning[] =>
  condition ? [{ text, tone }] : []

const isPlainHttp = (url: string) => url.startsWith('http:') && !isLoopback(url)

async function connectPrompt(origin: string): Promise<Prompt> {
  const [accounts, selected, connection] = await read((reader) =>
    Promise.all([listAccounts(reader), selectedAccount(reader), connectionOf(reader, origin)]),
  )
  const isEncoded = /(^|\.)xn--/.test(new URL(origin).hostname)
  return {
    kind: 'connect',
    title: 'Connect to this site',
    text: 'It will see the accounts that you choose, and can ask you to sign. It cannot sign or send anything itself.',
    rows: [{ label: 'Chain', value: foreign(connection.chain.name) }],
    warnings: [
      ...warningIf(isEncoded, 'danger', "This site's name holds letters of another alphabet, and may imitate another."),
      ...warningIf(isPlainHttp(origin), 'caution', 'This site is not encrypted: anyone on the way can alter it.'),
    ],
    confirm: 'Connect',
    accounts: accounts.map(({ address, name }) => ({ address, name })),
    suggested: connection.accounts.length > 0 ? connection.accounts : selected ? [selected.address] : [],
  }
}

async function pairPrompt(name: string, credentialHash: Hex): Promise<Prompt> {
  const [offer, suggested, namesake] = await read((reader) =>
    Promise.all([offerOf(reader), suggestedChoice(reader), findAgent(reader, name)]),
  )
  const replaces = 'An agent of this name is paired. This one takes its place, and what it left waiting is cancelled.'
  return {
    kind: 'pair',
    title: 'Pair an agent',
    text: 'This program will be able to propose actions, and never to sign. Pair only if your terminal shows this code.',
    rows: [textRow('Code', pairingCode(name, credentialHash))],
    warnings: warningIf(namesake, 'caution', replaces),
    confirm: 'Pair',
    offer,
    suggested,
  }
}

async function chainPrompt({ chain }: Extract<Question, { kind: 'chain' }>): Promise<Prompt> {
  const namesake = (await read(listChains)).find(({ name }) => name.toLowerCase() === chain.name.toLowerCase())
  return {
    kind: 'chain',
    title: 'Add a chain',
    text: 'The site wants to add this chain and switch to it.',
    rows: [
      { label: 'Name', value: foreign(chain.name) },
      textRow('Chain id', chain.id),
      { label: 'Currency', value: foreign(chain.currency.symbol) },
      ...chain.rpcUrls.map((url): Row => ({ label: 'RPC', value: foreign(url) })),
    ],
    warnings: [
      ...warningIf(namesake, 'danger', `You already have a chain of this name, with the id ${namesake?.id}.`),
      {
        text: 'The site chose these RPCs. They will see your addresses, and can lie about balances and simulations on this chain.',
        tone: 'caution',
      },
    ],
    confirm: 'Add chain',
  }
}

async function assetPrompt({ chainId, token, facts }: Extract<Question, { kind: 'asset' }>): Promise<Prompt> {
  const listed = await listedTokens(chainId)
  const isListed = listed.some(({ address }) => address === token)
  const namesake = listed.find(({ symbol }) => symbol.toLowerCase() === facts.symbol?.toLowerCase())
  return {
    kind: 'asset',
    title: 'Show a token',
    text: 'The site wants this token in your balances. The symbol and decimals are read from the contract.',
    rows: [
      { label: 'Symbol', value: foreign(facts.symbol ?? 'none') },
      textRow('Decimals', facts.decimals ?? 'none'),
      { label: 'Contract', value: { type: 'address', address: token } },
      { label: 'Chain', value: foreign(await read((reader) => chainName(reader, chainId))) },
    ],
    warnings: isListed
      ? []
      : [
          ...warningIf(namesake, 'danger', `A listed token has this symbol at another address: ${namesake?.address}.`),
          { text: 'No list knows this token. Anyone can make a token with any name.', tone: 'caution' },
        ],
    confirm: 'Add token',
  }
}

export function promptFor(requester: string, question: Question): Promise<Prompt> {
  if (question.kind === 'connect') return connectPrompt(requester)
  if (question.kind === 'pair') return pairPrompt(nameOfAgent(requester), question.credentialHash)
  return question.kind === 'chain' ? chainPrompt(question) : assetPrompt(question)
}
