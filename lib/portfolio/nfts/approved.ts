import type { Address } from 'viem'
import { type Asset, assetSchema } from '../../core/action/asset.ts'
import type { Json } from '../../core/action/json.ts'
import type { Step } from '../../core/action/simulation.ts'
import { z } from '../../core/action/zod.ts'
import { now } from '../../platform/clock.ts'
import { read } from '../../storage/database.ts'
import { entriesOf } from '../../storage/journal/groups.ts'
import { type CacheScope, portfolioCache } from '../../storage/portfolio-cache.ts'
import type { Review } from '../../storage/review.ts'

const maxKept = 1000

/** Every review signed before `through` has been read. So a refresh reads few, and archiving them loses nothing. */
const found = portfolioCache('approved nfts', 1, z.object({ through: z.number(), assets: z.array(assetSchema) }))

function arrivalsIn(steps: (Step | Json<Step>)[] = [], account: Address): Asset[] {
  return steps
    .flatMap(({ movements }) => [...movements])
    .filter(({ asset, holder, change }) => holder === account && BigInt(change) > 0n && asset.includes('/'))
    .map(({ asset }) => asset)
}

/** A mint may give another id than it did in the simulation. The journal has the one that was mined. */
async function broughtInBy({ id, account, simulation, delivery }: Review): Promise<Asset[]> {
  const simulated = arrivalsIn(simulation?.steps, account)
  if (simulated.length === 0 || !delivery?.transactions.some(({ receipt }) => receipt?.status)) return []
  const { actual } = (await read((reader) => entriesOf(reader, { seq: 0, review: id }))).findLast((e) => e.actual) ?? {}
  return actual ? arrivalsIn(actual.steps, account) : simulated
}

/** The NFTs that transactions approved in this wallet brought to the account, newest first. */
export async function approvedNfts(scope: CacheScope): Promise<Asset[]> {
  const { chainId, account } = scope
  const last = (await found.get(scope)) ?? { through: 0, assets: [] }
  // A time ahead was stored before the clock was set back.
  const range = IDBKeyRange.bound([account, last.through > now() ? 0 : last.through], [account, []])
  const signed = await read((reader) => reader.objectStore('reviews').index('signed').getAll(range))
  const reviews = signed.filter((review) => review.chainId === chainId)
  const brought = await Promise.all(reviews.map(broughtInBy))
  const assets = [...new Set([...brought.reverse().flat(), ...last.assets])].slice(0, maxKept)
  // A review with a duty may yet be mined, or mined again after a reorg.
  const through = (reviews.find(({ duty }) => duty) ?? signed.at(-1))?.signedAt ?? last.through
  // On a full disk the list is still shown.
  if (signed.length > 0) await found.put(scope, { through, assets }).catch(console.error)
  return assets
}
