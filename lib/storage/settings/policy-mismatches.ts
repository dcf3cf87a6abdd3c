import { memoize } from '../../chain/rpc/memoize.ts'
import { isAgent, requesterOf } from '../../core/action/agent.ts'
import { contractOf } from '../../core/action/asset.ts'
import {
  type Audience,
  audiencesOf,
  type ChainAsset,
  effectiveRules,
  isGeneral,
  ownRules,
  thresholdsOf,
} from '../../core/policy/comparison.ts'
import type { Listing } from '../../core/policy/directory.ts'
import type { Policy } from '../../core/policy/document.ts'
import { read } from '../database.ts'
import { owner } from '../review.ts'
import { listChains } from './chains.ts'
import { loadDirectory } from './directory.ts'
import { listSites } from './sites.ts'

// Rules that are valid, but will not do what they seem to, given this wallet's requesters, chains and address book.

/** `about` says beside which part of the editor it belongs. */
export type Mismatch = { audience: Audience; about: 'requester' | 'limits'; text: string }

const maxNamed = 5
const assetRules = ['known_addresses_only', 'limits', 'max_fee', 'require_passkey', 'approvers']

/** A bundled protocol's contract has a name, but only a listed token may be called without being in the book. */
const isCallable = (listing?: Listing) =>
  listing !== undefined && (!['contract', 'payee'].includes(listing.source) || 'token' in listing)

/** What remains of a requester's name without the parts that are easily got wrong. */
const loosely = (requester: string) => requester.toLowerCase().replace(/^https?:\/\/(www\.)?|:\d+$/g, '')

function unmatchedText(audience: Audience, requesters: string[]): string | undefined {
  if (isGeneral(audience) || audience === owner || requesters.includes(audience)) return undefined
  const [nobody, general] = isAgent(audience)
    ? ['No paired agent has exactly this name', 'Agents']
    : ['No connected site has exactly this address', 'Sites and you']
  const near = requesters.find((each) => loosely(each) === loosely(audience))
  const instead = near
    ? ` ${near.replace(/^agent:/, 'The agent ')} is a different one, and this is not its exception.`
    : ''
  return `${nobody}, so this exception applies to nobody yet.${instead} Whoever has no exception follows “${general}”.`
}

export async function mismatchesOf(policy: Policy): Promise<Mismatch[]> {
  const [chains, sites, agents] = await read((reader) =>
    Promise.all([listChains(reader), listSites(reader), reader.objectStore('agents').getAllKeys()]),
  )
  const requesters = [...sites.map(({ origin }) => origin), ...agents.map(requesterOf)]
  const directoryOf = memoize(loadDirectory)

  async function limitTexts(audience: Audience): Promise<string[]> {
    const [rules, own] = [effectiveRules(policy, audience), ownRules(policy, audience)]
    const places = [rules.limits, thresholdsOf(rules.require_passkey), thresholdsOf(rules.approvers)].flatMap(
      (listed): ChainAsset[] => listed ?? [],
    )
    // What an exception only inherits is said once, under the general rules.
    if (!isGeneral(audience) && !assetRules.some((rule) => rule in own)) return []
    const texts = new Set<string>()
    for (const { chain_id, asset } of [
      ...places,
      ...rules.max_fee.map((cap) => ({ ...cap, asset: 'native' as const })),
    ]) {
      const [chain, token] = [chains.find(({ id }) => id === chain_id), contractOf(asset)]
      if (!chain)
        texts.add(`Chain ${chain_id} is not one of your chains, so the amounts set for it apply to nothing yet.`)
      else if (token && rules.known_addresses_only && !isCallable((await directoryOf(chain_id)).get(token))) {
        texts.add(
          `Every transfer of the token ${token} on ${chain.name} will be refused, whatever its amount: it is on no list, and unknown addresses are refused. Add the token to your address book.`,
        )
      }
    }
    if (rules.limits?.some(({ per_action, per_day }) => per_action && per_day && BigInt(per_action) > BigInt(per_day)))
      texts.add('A limit allows more at once than in a day. The daily amount holds, so more than that will be refused.')
    const more = texts.size > maxNamed ? [`And ${texts.size - maxNamed} more like these.`] : []
    return [...[...texts].slice(0, maxNamed), ...more]
  }

  const found = audiencesOf(policy).map(async (audience): Promise<Mismatch[]> => {
    const text = unmatchedText(audience, requesters)
    const ofLimits = (await limitTexts(audience)).map((each) => ({ audience, about: 'limits' as const, text: each }))
    return text ? [{ audience, about: 'requester', text }, ...ofLimits] : ofLimits
  })
  return (await Promise.all(found)).flat()
}
