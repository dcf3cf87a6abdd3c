import { type Address, checksumAddress, type Hex, pad, size, toEventSelector } from 'viem'
import { toAsset } from '../../core/action/asset.ts'
import type { Movement } from '../../core/action/simulation.ts'
import type { Log } from '../rpc/receipts.ts'
import { wordOf } from '../rpc/tokens.ts'

export const transferTopic = toEventSelector('Transfer(address,address,uint256)')
const transferSingle = toEventSelector('TransferSingle(address,address,address,uint256,uint256)')
const transferBatch = toEventSelector('TransferBatch(address,address,address,uint256[],uint256[])')
export const erc1155Events = [transferSingle, transferBatch]

export const topicOf = (address: Address) => pad(address).toLowerCase() as Hex
export const addressIn = (topic: Hex) => checksumAddress(`0x${topic.slice(26)}`)

/** Decodes the uint256[] whose offset is in this word. The list is empty if the data is too short to hold it. */
function listAt(data: Hex, word: number): bigint[] {
  const start = Number(wordOf(data, word) ?? 0n) / 32
  const length = Number.isInteger(start) ? Number(wordOf(data, start) ?? 0n) : 0
  if ((start + 1 + length) * 32 > size(data)) return []
  return Array.from({ length }, (_, index) => wordOf(data, start + 1 + index) ?? 0n)
}

/** The two movements of an ERC-20 Transfer log, or of Amsterdam's log of a native transfer, which has the same form. */
export function movementsIn(asset: Movement['asset'], { topics: [event, from, to], data }: Log): Movement[] {
  const amount = wordOf(data)
  if (event !== transferTopic || !from || !to || amount === undefined) return []
  return [
    { asset, holder: addressIn(from), change: -amount },
    { asset, holder: addressIn(to), change: amount },
  ]
}

export type Transfer = { asset: Movement['asset']; from: Address; to: Address; amount: bigint }

export function nftTransfers({ address, topics, data }: Log): Transfer[] {
  const [event, first, second, third] = topics
  // An ERC-20 Transfer has the same selector, and one topic fewer.
  if (!first || !second || !third) return []
  if (event === transferTopic) {
    const asset = toAsset('erc721', address, BigInt(third))
    return [{ asset, from: addressIn(first), to: addressIn(second), amount: 1n }]
  }
  if (event !== transferSingle && event !== transferBatch) return []
  const [ids, amounts] =
    event === transferBatch ? [listAt(data, 0), listAt(data, 1)] : [[wordOf(data) ?? 0n], [wordOf(data, 1) ?? 0n]]
  return ids.map((id, index) => ({
    asset: toAsset('erc1155', address, id),
    from: addressIn(second),
    to: addressIn(third),
    amount: amounts[index] ?? 0n,
  }))
}

/** Contracts that may be ERC-20 tokens, because they logged a holder as an indexed argument and no NFT transfer. */
export function possibleTokens(logs: Log[], holders: Address[]): Address[] {
  const holderTopics = new Set(holders.map(topicOf))
  const collections = new Set(logs.filter((log) => nftTransfers(log).length > 0).map(({ address }) => address))
  return logs
    .filter(({ address, topics }) => !collections.has(address) && topics.some((topic) => holderTopics.has(topic)))
    .map(({ address }) => address)
}
