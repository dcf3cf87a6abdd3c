import type { Hex } from 'viem'
import { isLoopback } from '../../chain/rpc/chain.ts'
import { nameOfAgent, pairingCode } from '../../core/action/agent.ts'
import { toJson } from '../../core/action/json.ts'
import { noDiff } from '../../core/card/diff.ts'
import type { Row, Warning } from '../../core/card/model.ts'
import { summaryOf } from '../../core/card/proposal.ts'
import { withRoles } from '../../core/card/stored-rows.ts'
import { foreign, textRow } from '../../core/card/values.ts'
import { isInFlight } from '../../delivery/status.ts'
import { vaultStatus } from '../../keys/lock.ts'
import { deviceRequestOf, type Handover } from '../../signing/handover.ts'
import { trustedCard } from '../../signing/memory.ts'
import { type Question, questionOf } from '../../signing/queue/questions.ts'
import { loadQueue, type Obstacle, type QueueEntry, siblingsOf } from '../../signing/queue/queue.ts'
import { canBePutBack } from '../../signing/queue/window.ts'
import { inOwnersWords } from '../../signing/units.ts'
import { read } from '../../storage/database.ts'
import { isUndecided, type Review } from '../../storage/review.ts'
import { findAgent } from '../../storage/settings/agents.ts'
import { chainName, findChain, listChains } from '../../storage/settings/chains.ts'
import { listedTokens } from '../../storage/settings/directory.ts'
import { selectedAccount } from '../../storage/settings/preferences.ts'
import { connectionOf } from '../../storage/settings/sites.ts'
import { listPasskeys, signerKindOf } from '../../storage/vault.ts'
import { offeredAccounts, offerOf, suggestedChoice } from './agent-offer.ts'
import { nftPrompt } from './nft-prompt.ts'
import type { Outline, Prompt, QueueView, Screen } from './screen.ts'

const warningIf = (condition: unknown, tone: Warning['tone'], text: string): Warning[] =>
  condition ? [{ text, tone }] : []

const isPlainHttp = (url: string) => url.startsWith('http:') && !isLoopback(url)

async function connectPrompt(origin: string): Promise<Prompt> {
  const [accounts, selected, connection] = await read((reader) =>
    Promise.all([offeredAccounts(reader), selectedAccount(reader), connectionOf(reader, origin)]),
  )
  const isPunycode = /(^|\.)xn--/.test(new URL(origin).hostname)
  return {
    kind: 'connect',
    title: 'Connect to this site',
    text: 'It will see the accounts that you choose, and can ask you to sign. It cannot sign or send anything itself.',
    rows: [{ label: 'Chain', value: foreign(connection.chain.name) }],
    warnings: [
      ...warningIf(
        isPunycode,
        'danger',
        "This site's name holds letters of another alphabet, and may imitate another.",
      ),
      ...warningIf(isPlainHttp(origin), 'caution', 'This site is not encrypted: anyone on the way can alter it.'),
    ],
    confirm: 'Connect',
    accounts,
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

function promptFor(requester: string, question: Question): Promise<Prompt> {
  if (question.kind === 'connect') return connectPrompt(requester)
  if (question.kind === 'pair') return pairPrompt(nameOfAgent(requester), question.credentialHash)
  if (question.kind === 'nft') return nftPrompt(question)
  return question.kind === 'chain' ? chainPrompt(question) : assetPrompt(question)
}

/** A review with no card yet is known by what the owner entered, or by its proposal's dry run. */
async function outlineOf({ card, subject }: Review): Promise<Outline | undefined> {
  if (card) return summaryOf({ ...card, rows: withRoles(card.rows).filter(({ role }) => role !== 'signer') })
  const { proposal } = subject
  const stored = proposal && (await read((reader) => reader.objectStore('proposals').get(proposal.id)))
  if (stored) return stored.summary
  return subject.kind === 'action' ? subject.preview : undefined
}

async function waitingScreen(review: Review, { earlier, pooled }: Obstacle): Promise<Screen> {
  const [next, first] = await Promise.all([outlineOf(review), earlier && outlineOf(earlier)])
  const isWatched = (await read((reader) => signerKindOf(reader, review.account))) === 'watch' || undefined
  if (!earlier) return { kind: 'pooled', nonce: pooled.nonce, isWatched, next }
  const hash = earlier.delivery?.transactions.find(isInFlight)?.hash
  const { title = 'An earlier request', rows = [] } = first ?? {}
  return { kind: 'waiting', review: earlier.id, isUnanswered: isUndecided(earlier), isWatched, title, rows, hash, next }
}

async function reviewScreen(review: Review, onDevice?: Handover): Promise<Screen> {
  const { diff = noDiff, shownAt, state, retry, refusal } = review
  const stored = trustedCard(review)
  if (!stored || !shownAt) return { kind: 'checking' }
  const card = { ...stored, rows: withRoles(stored.rows) }
  if (retry === 'offered' && refusal) {
    const cause = await inOwnersWords(review.chainId, refusal.message)
    return { kind: 'review', card, diff, status: 'stale', stale: { reason: refusal.reason, cause } }
  }
  const chain = onDevice && (await read((reader) => findChain(reader, review.chainId)))
  if (chain && review.state === 'approved') {
    const device = toJson(deviceRequestOf(review, onDevice, chain.currency))
    return { kind: 'review', card, diff, status: 'device', device }
  }
  const passkeys = card.needsPasskey && (await read(listPasskeys)).map(({ id }) => id)
  return { kind: 'review', card, diff, passkeys, status: state === 'in_review' ? 'open' : 'signing' }
}

async function screenOf(entry: QueueEntry, { state }: Awaited<ReturnType<typeof vaultStatus>>): Promise<Screen> {
  if (state !== 'unlocked') return { kind: state === 'locked' ? 'unlock' : 'no-wallet' }
  if (entry.asked) return { kind: 'prompt', prompt: await promptFor(entry.requester, questionOf(entry.asked)) }
  return entry.behind ? waitingScreen(entry.review, entry.behind) : reviewScreen(entry.review, entry.onDevice)
}

export async function queueView(): Promise<QueueView | null> {
  const [{ entries, current }, vault] = await Promise.all([loadQueue(), vaultStatus()])
  if (!current) return null
  const { id, requester } = current
  const fromRequester = entries.filter((entry) => entry.requester === requester).length
  return {
    id,
    requester,
    screen: await screenOf(current, vault),
    waiting: entries.map((entry) => entry.id),
    fromRequester,
    fromSameTab: siblingsOf(entries, current).length - fromRequester,
    proposals: entries.filter(canBePutBack).length,
  }
}
