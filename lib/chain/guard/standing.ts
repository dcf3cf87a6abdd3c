import { type Address, numberToHex } from 'viem'
import { type Asset, collectionOf, contractOf, toAsset } from '../../core/action/asset.ts'
import { encodeBatch } from '../../core/action/guard/batch.ts'
import { balanceFor } from '../../core/action/guard/checks.ts'
import { isLocked } from '../../core/action/guard/stop.ts'
import { bytes } from '../../core/action/primitives.ts'
import { askAll, valuesOf } from '../rpc/network.ts'
import { isRevert, type Reply } from '../rpc/reply.ts'
import { supportsInterface, wordOf } from '../rpc/tokens.ts'
import { allowanceReader } from '../simulate/allowances.ts'
import { balanceQuery } from '../simulate/measure.ts'
import { readHighest } from '../simulate/read-many.ts'
import type { Lead, Searcher } from './leads.ts'
import type { Route } from './routes.ts'
import { queryFor } from './state.ts'

// Asks the chain which leads are allowances that are in force, and which of their assets an enforcer can check.

/** A lead that is in force. `asset` is what an enforcer would read. One that `isEmpty` may be held by the time of mining. */
export type Standing = { lead: Lead; asset: Asset; isEmpty?: boolean }

export const addressOf = (asset: Asset) => contractOf(asset) as Address

/** The queries for a lead's allowance, for the NFT standards that its token claims, and for the account's balance. */
function queriesOf(account: Address, lead: Lead) {
  const token = addressOf(lead.asset)
  const isNft = /^erc(721|1155)/.test(lead.asset)
  const isItem = /^erc1155.*\//.test(lead.asset)
  return {
    lead,
    token,
    isNft,
    isItem,
    allowance: allowanceReader(account, isItem ? { ...lead, asset: collectionOf(lead.asset) } : lead),
    standards: isNft
      ? (['erc721', 'erc1155'] as const).map((name) => ({ to: token, data: supportsInterface(name) }))
      : [],
    held: isItem ? queryFor(account, lead.asset) : balanceQuery(account, token),
  }
}

/** An ERC-1155 collection has no one balance, so it stands whether or not any of it is held. */
export async function standingOf(search: Searcher & { routes?: Route[] }, leads: Lead[]): Promise<Standing[]> {
  const { account, block, routes } = search
  const asked = leads.map((lead) => queriesOf(account, lead))
  const queries = asked.flatMap(({ allowance, standards, held }) => [...(allowance?.queries ?? []), ...standards, held])
  const answerTo = await readHighest(search, "the account's allowances, by eth_call with a state override", queries)
  return asked.flatMap(({ lead, token, isNft, isItem, allowance, standards, held }) => {
    if (!allowance) return []
    const answers = allowance.queries.map(answerTo)
    const { amount, until } = allowance.read(answers)
    const [is721, is1155] = standards.map((query) => wordOf(answerTo(query)) === 1n)
    const isToken = isNft ? is721 || is1155 : wordOf(answers[0] ?? '0x') !== undefined
    const isLive = amount > 0n && (!lead.asset.startsWith('permit2') || until >= block.timestamp)
    // A token that is called needs no allowance to take its own balances.
    const isCalledToken = lead.spender === token && isToken && (routes?.some(({ target }) => target === token) ?? true)
    if (!(isLive || lead.isSigned || isCalledToken)) return []
    if (is1155 && !isItem) return [{ lead, asset: toAsset('erc1155', token) }]
    const [asset, balance] = [balanceFor(lead.asset), wordOf(answerTo(held))]
    if (!asset || balance === undefined) return []
    return balance > 0n || isLive || lead.isSigned ? [{ lead, asset, isEmpty: balance === 0n }] : []
  })
}

/** A check that costs more than this would make every transaction dear. */
const maxCheckGas = 1_000_000

/** Whether the asset passes its check with no call between the hooks. One that does not would revert every batch. */
export async function passesCheck({ network, block, account }: Searcher, asset: Asset): Promise<boolean> {
  const data = encodeBatch({ deadline: 2 ** 48, checks: [{ asset, holder: account, least: 0n }], calls: [] })
  const call = { from: account, to: account, data, gas: numberToHex(maxCheckGas) }
  const answers = await askAll(network, 'eth_call', [call, numberToHex(block.number)], bytes)
  // A lock is no fault of the token's, and the guarded run will name it.
  const isFault = (answer: Reply) => answer.status === 'error' && isRevert(answer) && !isLocked(String(answer.data))
  return valuesOf(answers).length > 0 || !answers.some(isFault)
}
