import type { Address } from 'viem'
import { type Asset, contractOf } from '../action/asset.ts'
import type { RefusalCard } from '../card/model.ts'
import { amountValue, formatAmount, plainText, type Vocabulary } from '../card/values.ts'
import { headOf } from '../chain/blocks.ts'
import { openNetwork } from '../chain/network.ts'
import { readTokenFacts } from '../chain/tokens.ts'
import { findChain } from '../settings/chains.ts'
import { loadDirectory } from '../settings/directory.ts'
import { nowSeconds } from '../store/clock.ts'
import { read } from '../store/database.ts'

const amountPattern = /\b(\d{1,78}) of (native|(?:erc20|permit2):0x[0-9a-f]{40})\b/g
const maxTokens = 8

async function vocabularyFor(chainId: number, assets: Asset[]): Promise<Vocabulary | undefined> {
  const [chain, directory] = await Promise.all([read((reader) => findChain(reader, chainId)), loadDirectory(chainId)])
  if (!chain) return undefined
  const network = openNetwork(chain)
  const unlisted = [...new Set(assets.flatMap((asset) => contractOf(asset) ?? []))].filter(
    (each) => !directory.get(each)?.token,
  )
  const factsOf = async (token: Address) =>
    [token, await readTokenFacts(network, token, (await headOf(network, nowSeconds())).number)] as const
  return {
    currency: chain.currency,
    directory,
    tokens: new Map(await Promise.all(unlisted.slice(0, maxTokens).map(factsOf))),
  }
}

/** For a list that is drawn again and again, and so asks no RPC: only amounts of the native asset are reworded. */
export async function inOwnersWords(chainId: number, sentence: string): Promise<string> {
  const currency = (await read((reader) => findChain(reader, chainId)))?.currency
  return sentence.replace(amountPattern, (whole, amount: string, asset: Asset) =>
    currency && asset === 'native' ? `${formatAmount(BigInt(amount), currency.decimals)} ${currency.symbol}` : whole,
  )
}

/** A refusal's sentence is written for a program, in base units. The owner gets token units where the chain gives them. */
export async function inOwnersUnits(chainId: number, card: RefusalCard): Promise<RefusalCard> {
  const texts = [card.cause, ...card.rows.map(({ value }) => (value.type === 'foreign' ? value.text : ''))]
  const assets = [...texts.join('\n').matchAll(amountPattern)].map(([, , asset]) => asset as Asset)
  const vocabulary = assets.length > 0 && (await vocabularyFor(chainId, assets).catch(() => undefined))
  if (!vocabulary) return card
  const reword = (text: string) => {
    // A token that no list knows is given with its address, once.
    const named = new Set<Asset>()
    return text.replace(amountPattern, (_, amount: string, asset: Asset) => {
      const value = amountValue(vocabulary, asset, BigInt(amount))
      const words = plainText(named.has(asset) ? { ...value, unlisted: undefined } : value)
      named.add(asset)
      return words
    })
  }
  const rows = card.rows.map((row) =>
    row.value.type === 'foreign' ? { ...row, value: { ...row.value, text: reword(row.value.text) } } : row,
  )
  return { ...card, cause: reword(card.cause), rows }
}
