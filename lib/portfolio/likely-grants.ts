import type { Address } from 'viem'
import { allowanceReader } from '../chain/simulate/allowances.ts'
import { type Asset, toAsset } from '../core/action/asset.ts'
import { protocolsOn } from '../storage/settings/protocols.ts'
import { readBalances } from './balances.ts'
import { type NamedView, readMany } from './chain-view.ts'

// Every token is asked about every spender, so both lists are kept short.
const maxTokens = 30
const maxBookEntries = 20

/**
 * A watched account's allowances were granted in another wallet, so this one has no record of them, and no token can
 * list them. This looks for those of the tokens that it shows, to the bundled protocols and the address book.
 */
export async function findLikelyGrants(view: NamedView, account: Address, added: Address[]) {
  const tokens = (await readBalances(view, account, added)).tokens.map(({ token }) => token)
  const booked = [...view.directory]
    .filter(([address, { source, token }]) => source === 'book' && !token && !tokens.includes(address))
    .map(([address]) => address)
  const protocols = protocolsOn(view.network.chain.id).map(({ address }) => address)
  const spenders = [...new Set([...protocols, ...booked.slice(0, maxBookEntries)])]
  const assets = tokens
    .slice(0, maxTokens)
    .flatMap((token): Asset[] => [toAsset('erc20', token), toAsset('permit2', token)])
  const gauges = assets.flatMap((asset) =>
    spenders.flatMap((spender) => allowanceReader(account, { asset, spender }) ?? []),
  )
  const answerTo = await readMany(
    view,
    'allowances',
    gauges.flatMap(({ queries }) => queries),
  )
  return gauges
    .map(({ read, queries }) => read(queries.map(answerTo)))
    .filter(({ amount }) => amount > 0n)
    .map(({ asset, spender }) => ({ asset, spender, grantedAt: 0 }))
}
