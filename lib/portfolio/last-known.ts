import type { Address } from 'viem'
import type { Asset } from '../core/action/asset.ts'
import { address } from '../core/action/primitives.ts'
import { z } from '../core/action/zod.ts'
import { read } from '../storage/database.ts'
import { type CacheScope, forgetPortfolios, portfolioCache } from '../storage/portfolio-cache.ts'
import { listChains } from '../storage/settings/chains.ts'
import { listAccounts } from '../storage/vault.ts'
import { worthOf } from './overview.ts'
import { sumOf } from './prices/dollars.ts'
import type { Snapshot } from './snapshot.ts'

// The last snapshot of each account on each chain. It is only a cache, so a fault here never hides a balance.

const amount = z.object({
  type: z.literal('amount'),
  number: z.string(),
  unit: z.string(),
  unlisted: address.optional(),
})
const holding = z.object({
  token: address,
  name: z.string().optional(),
  symbol: z.string().optional(),
  amount: amount.optional(),
  isAdded: z.boolean(),
})
const price = z.object({ usd: z.string().regex(/^\d+$/), feed: z.string(), updatedAt: z.number() })

const cache = portfolioCache<Snapshot>(
  'snapshot',
  1,
  z.object({
    native: amount,
    tokens: z.array(holding),
    prices: z.record(z.string(), price),
    feedFailed: z.array(z.custom<Asset>((asset) => typeof asset === 'string')).optional(),
    asOf: z.number(),
    hasOldHead: z.boolean(),
  }),
)

export const lastSnapshot = (scope: CacheScope) => cache.get(scope).catch(() => undefined)

const readKept = () => read((reader) => Promise.all([listAccounts(reader), listChains(reader)]))

async function goneTest(): Promise<(scope: CacheScope) => boolean> {
  const [accounts, chains] = await readKept()
  return ({ chainId, account }) =>
    !accounts.some(({ address }) => address === account) || !chains.some(({ id }) => id === chainId)
}

/** Removes what is cached, of any kind, about accounts and chains that the wallet no longer has. */
export const forgetRemoved = () => goneTest().then(forgetPortfolios).catch(console.error)

/** The account or the chain may have been removed while its RPCs were being asked. */
export async function keepSnapshot(scope: CacheScope, snapshot: Snapshot): Promise<void> {
  await cache.put(scope, snapshot).catch(console.error)
  if ((await goneTest())(scope)) await forgetRemoved()
}

/** By chain id. */
export async function lastSnapshots(account: Address): Promise<Record<number, Snapshot | undefined>> {
  const scopes = (await read(listChains)).map(({ id }) => ({ chainId: id, account }))
  const snapshots = await cache.getMany(scopes).catch(() => [])
  return Object.fromEntries(scopes.map(({ chainId }, index) => [chainId, snapshots[index]]))
}

/** `chains` counts those that the account has been read on, and `asOf` is the oldest of those readings. */
export type AccountTotal = { account: Address; value: bigint; asOf: number; chains: number }

/** It asks no RPC, and has nothing for an account of which no price is known. */
export async function lastTotals(): Promise<AccountTotal[]> {
  const totals = (await read(listAccounts)).map(async ({ address: account }) => {
    const known = Object.values(await lastSnapshots(account)).flatMap((each) =>
      each?.hasOldHead === false ? each : [],
    )
    const values = known.map((snapshot) => worthOf(snapshot).value)
    if (values.every((value) => value === undefined)) return []
    return { account, value: sumOf(values), asOf: Math.min(...known.map(({ asOf }) => asOf)), chains: known.length }
  })
  return (await Promise.all(totals)).flat()
}
