import type { Address } from 'viem'
import { collectionOf, toAsset } from '../../core/action/asset.ts'
import { balanceFor, reaches } from '../../core/action/guard/checks.ts'
import type { GuardTerms } from '../../core/action/guard/terms.ts'
import type { Directory } from '../../core/policy/directory.ts'
import { erc20, wordOf } from '../rpc/tokens.ts'
import { balanceQuery } from '../simulate/measure.ts'
import { readHighest, readMany } from '../simulate/read-many.ts'
import { type Lead, merged, receivedIn, type Searcher, withSender } from './leads.ts'
import { isBundled, type Route } from './routes.ts'
import { addressOf, passesCheck, type Standing, standingOf } from './standing.ts'

// Finds the assets that a contract could take from the account through an allowance that it already has.

export type Exposure = GuardTerms['exposed'][number]

/** `added` are the owner's own tokens. Without `routes`, every spender that a lead names counts. */
export type Search = Searcher & { directory: Directory; added: Address[]; leads: Lead[]; routes?: Route[] }

/** Each check costs the owner about 50,000 gas. */
export const maxChecksPerTarget = 16
const maxLeads = 300
/** Each of these costs a call to every RPC. */
const maxStrangers = 40
/** Each spender is asked about for every held token. Beyond these, only the leads count. */
const maxGuessed = 16

const isListed = ({ directory }: Search, token: Address) => directory.get(token)?.token !== undefined
const isReached = ({ routes }: Search, spender: Address) =>
  routes?.some(({ spenders }) => spenders.includes(spender)) ?? true
const isCollection = ({ asset }: Standing) => balanceFor(asset) === undefined

/** `known` are the contracts that the token list or the owner names, and `held` those of which the account has some. */
type Holdings = { known: Set<Address>; held: Address[] }

async function holdingsOf(search: Search): Promise<Holdings> {
  const { account, directory, added } = search
  const named = [...directory].filter(([, { source, token }]) => token || source === 'book' || source === 'deployment')
  const known = [...new Set([...named.map(([address]) => address), ...added])]
  const balancesOf = (areListed: boolean) =>
    known.filter((to) => isListed(search, to) === areListed).map((to) => ({ to, data: erc20.balanceOf(account) }))
  const [ofListed, ofOthers] = await Promise.all([
    readMany(search, "the account's balances", balancesOf(true)),
    readHighest(search, "the account's balances, by eth_call with a state override", balancesOf(false)),
  ])
  const held = known.filter((to) => wordOf((isListed(search, to) ? ofListed : ofOthers)(balanceQuery(account, to))))
  return { known: new Set(known), held }
}

/** The leads that these calls could use. `unheld` are of listed tokens that the account has none of, and come last. */
function relevantLeads(search: Search, { known, held }: Holdings) {
  const hasUnknownCall = search.routes?.some(({ isUnknown }) => isUnknown)
  const relevant = search.leads.filter(
    ({ asset, spender }) => asset !== 'native' && (isReached(search, spender) || hasUnknownCall),
  )
  // The owner or the list vouches for a known token, whoever sent the transaction in which it logged.
  const all = merged(
    relevant.map(({ asset, spender, ...doubts }) =>
      known.has(addressOf(asset)) ? { asset, spender, isSigned: doubts.isSigned } : { asset, spender, ...doubts },
    ),
  )
  const isUnheld = ({ asset }: Lead) => isListed(search, addressOf(asset)) && !held.includes(addressOf(asset))
  const reachedFirst = (a: Lead, b: Lead) => +isReached(search, b.spender) - +isReached(search, a.spender)
  return { urgent: all.filter((lead) => !isUnheld(lead)).sort(reachedFirst), unheld: all.filter(isUnheld) }
}

/** Allowances that no log or record need show: of each held token to each spender, and of a token's over its own. */
function guesses({ directory, routes }: Search, held: Address[]): Lead[] {
  const targets = routes?.map(({ target }) => target)
  const called = [...new Set(routes?.flatMap(({ spenders }) => spenders))].filter((each) => !targets?.includes(each))
  const spenders = [...(targets ?? []), ...called.slice(0, maxGuessed)]
  const asAny = (token: Address, spender: Address) =>
    (['erc20', directory.get(token)?.token ? 'erc20' : 'erc721', 'permit2'] as const)
      .filter((standard) => standard !== 'permit2' || token !== spender)
      .map((standard) => ({ asset: toAsset(standard, token), spender }))
  return [
    ...(targets ?? held).flatMap((token) => asAny(token, token)),
    ...held.flatMap((token) => spenders.flatMap((spender) => asAny(token, spender))),
  ]
}

/** The calls through which the asset could leave. For an identified contract, what is held now is enough. */
function exposuresOf({ routes, directory }: Search, { lead: { spender }, asset, isEmpty }: Standing): Exposure[] {
  if (!routes) return isEmpty && isBundled(directory, spender) ? [] : [{ asset, target: spender }]
  return routes.flatMap((route) => {
    const { target, spenders, isIdentified, isUnknown } = route
    const counts = spenders.includes(spender) ? !(isEmpty && isIdentified) : isUnknown && !isEmpty
    const exposure = spender === target ? { asset, target } : { asset, target, via: spender }
    return counts && reaches({ calls: [route] }, exposure) ? [exposure] : []
  })
}

/** The leads that expose something to these calls, held assets first, with the senders of their logs looked up. */
async function exposing(search: Search, leads: Lead[]): Promise<Standing[]> {
  const found = (await standingOf(search, leads))
    .filter((each) => exposuresOf(search, each).length > 0)
    .sort((a, b) => Number(a.isEmpty ?? 0) - Number(b.isEmpty ?? 0))
  const doubted = new Set(found.filter(({ lead }) => lead.loggedBy && !lead.isForeign).slice(0, maxStrangers))
  return Promise.all(
    found.map(async (each) => (doubted.has(each) ? { ...each, lead: await withSender(search, each.lead) } : each)),
  )
}

/** An enforcer needs an ERC-1155 token's id, so a collection's lead becomes one for each id that the account received. */
async function itemsOf(search: Search, collections: Standing[]): Promise<{ leads: Lead[]; isWhole: boolean }> {
  if (collections.length === 0) return { leads: [], isWhole: false }
  const contracts = collections.map(({ asset }) => addressOf(asset))
  const { assets, isWhole } = await receivedIn(search, contracts)
  const leads = collections.flatMap(({ lead, asset: collection }) =>
    assets.filter((asset) => collectionOf(asset) === collection).map((asset) => ({ ...lead, asset })),
  )
  return { leads, isWhole }
}

/** What is held comes first, then what a called contract could take, and then what the list knows. */
function ranked(search: Search, standing: Standing[]): Standing[] {
  function keyOf({ lead: { spender }, asset, isEmpty }: Standing): string {
    const ranks = [isEmpty, !isReached(search, spender), !isListed(search, addressOf(asset))]
    return [...ranks.map((isLater) => (isLater ? 1 : 0)), asset, spender].join('')
  }
  return standing.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))
}

/** A listed token is taken to be checkable. Any other must pass a trial of its check. */
async function checkable(search: Search, standing: Standing[]): Promise<Standing[]> {
  const unlisted = standing.filter(({ asset }) => !isListed(search, addressOf(asset)))
  const toTry = [
    ...unlisted.filter(({ isEmpty }) => !isEmpty),
    ...unlisted.filter(({ isEmpty }) => isEmpty).slice(0, maxStrangers),
  ].map(({ asset }) => asset)
  const passed = await Promise.all(
    [...new Set(toTry)].map(async (asset) => (await passesCheck(search, asset)) && asset),
  )
  return standing.filter(({ asset }) => isListed(search, addressOf(asset)) || passed.includes(asset))
}

/** One for each asset and target, and for each target the first that fit. */
function withinCap(exposures: Exposure[]): Exposure[] {
  const kept: Exposure[] = []
  for (const exposure of exposures) {
    const earlier = kept.filter(({ target }) => target === exposure.target)
    if (earlier.length < maxChecksPerTarget && earlier.every(({ asset }) => asset !== exposure.asset))
      kept.push(exposure)
  }
  return kept
}

/**
 * `unchecked` are exposed, but get no check. `held` are the known tokens that the account holds, and `learnt` the leads
 * that a later search should start from. `isWhole` is false if there were more leads or ids than could be followed.
 */
export async function findExposures(search: Search) {
  const holdings = await holdingsOf(search)
  const { urgent, unheld } = relevantLeads(search, holdings)
  const followed = [...urgent, ...unheld].slice(0, maxLeads)
  const found = await exposing(search, merged([...followed, ...guesses(search, holdings.held)]))

  // A token that only a stranger's transaction speaks for gets no check, or any spam could revert the account's calls.
  const vouched = found.filter(({ lead }) => !lead.loggedBy)
  const items = await itemsOf(search, vouched.filter(isCollection))
  const standing = [
    ...vouched.filter((each) => !isCollection(each)),
    ...(await standingOf(search, items.leads.slice(0, maxLeads))),
  ]
  const toCheck = await checkable(search, ranked(search, standing))
  const exposed = withinCap(toCheck.flatMap((each) => exposuresOf(search, each)))

  const isReplacedByItems = (each: Standing) => isCollection(each) && !each.lead.loggedBy && items.isWhole
  const unchecked = [...found.filter((each) => !isReplacedByItems(each)), ...standing]
    .filter(({ asset, isEmpty }) => !isEmpty && exposed.every((each) => each.asset !== asset))
    .map(({ asset }) => asset)
  return {
    exposed,
    unchecked: [...new Set(unchecked)].sort(),
    held: holdings.held,
    learnt: [...found, ...standing].map(({ lead: { isSigned: _, ...lead } }) => lead),
    isWhole: urgent.length <= maxLeads && items.leads.length <= maxLeads,
  }
}
