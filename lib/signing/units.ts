import type { Address } from 'viem'
import { headOf } from '../chain/rpc/blocks.ts'
import type { Chain } from '../chain/rpc/chain.ts'
import { openNetwork } from '../chain/rpc/network.ts'
import { readTokenFacts } from '../chain/simulate/token-facts.ts'
import { type Asset, contractOf } from '../core/action/asset.ts'
import type { RefusalCard } from '../core/card/model.ts'
import { assetsInSentence, inPlainWords } from '../core/card/sentences.ts'
import type { DisplayContext } from '../core/card/values.ts'
import type { TokenFacts } from '../core/decode/reading.ts'
import { now, nowSeconds } from '../platform/clock.ts'
import { sessionValue } from '../platform/session.ts'
import { read } from '../storage/database.ts'
import { findChain } from '../storage/settings/chains.ts'
import { loadDirectory } from '../storage/settings/directory.ts'

// Finds the units in which a refusal's amounts are shown to the owner.

const maxTokens = 8
const maxRemembered = 200
/** A local node that is restarted may put another token at the same address. */
const freshMs = 60_000
/** A refusal is often about an RPC that does not answer, and must be shown all the same. */
const patienceMs = 2000

type Remembered = { chainId: number; token: Address; facts?: TokenFacts; at: number }

/** Lists redraw often, so what a token said of itself is remembered. So is its silence. */
const remembered = sessionValue<Remembered[]>('token units', [])

async function unitsOf(chain: Chain, token: Address): Promise<TokenFacts | undefined> {
  const isIt = (each: Remembered) => each.chainId === chain.id && each.token === token
  const known = (await remembered.get()).find(isIt)
  if (known && now() - known.at < freshMs) return known.facts
  async function remember(facts: TokenFacts | undefined) {
    const entry = { chainId: chain.id, token, facts, at: now() }
    await remembered.update((all) => [entry, ...all.filter((each) => !isIt(each))].slice(0, maxRemembered))
    return facts
  }
  const network = openNetwork(chain, 'upkeep')
  const asking = headOf(network, nowSeconds())
    .then(({ number }) => readTokenFacts(network, token, number))
    .then(remember, () => remember(known?.facts))
    .catch(() => known?.facts)
  return Promise.race([
    asking,
    new Promise<TokenFacts | undefined>((done) => setTimeout(done, patienceMs, known?.facts)),
  ])
}

const withoutUnits: DisplayContext = {
  currency: { symbol: 'wei', decimals: 0 },
  directory: new Map(),
  tokens: new Map(),
}

async function displayContextFor(chainId: number, assets: Asset[]): Promise<DisplayContext> {
  const chain = assets.length > 0 && (await read((reader) => findChain(reader, chainId)))
  if (!chain) return withoutUnits
  const directory = await loadDirectory(chainId)
  const unlisted = [...new Set(assets.flatMap((asset) => contractOf(asset) ?? []))].filter(
    (each) => !directory.get(each)?.token,
  )
  const tokens = new Map<Address, TokenFacts>()
  const lookUp = (token: Address) => unitsOf(chain, token).then((facts) => facts && tokens.set(token, facts))
  await Promise.all(unlisted.slice(0, maxTokens).map(lookUp))
  return { currency: chain.currency, directory, tokens }
}

async function wordingFor(chainId: number, sentences: string[]) {
  const display = await displayContextFor(chainId, sentences.flatMap(assetsInSentence)).catch(() => withoutUnits)
  return (sentence: string) => inPlainWords(display, sentence)
}

/** A refusal's sentence in token units and plain words. */
export const inOwnersWords = async (chainId: number, sentence: string) =>
  (await wordingFor(chainId, [sentence]))(sentence)

export async function inOwnersUnits(chainId: number, card: RefusalCard): Promise<RefusalCard> {
  const details = card.rows.flatMap(({ value }) => (value.type === 'foreign' ? [value.text] : []))
  const reword = await wordingFor(chainId, [card.cause, ...details])
  const rows = card.rows.map((row) =>
    row.value.type === 'foreign' ? { ...row, value: { ...row.value, text: reword(row.value.text) } } : row,
  )
  return { ...card, cause: reword(card.cause), rows }
}
