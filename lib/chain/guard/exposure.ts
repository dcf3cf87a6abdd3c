import { type Address, numberToHex } from 'viem'
import { type Asset, collectionOf, contractOf, toAsset } from '../../core/action/asset.ts'
import { encodeBatch } from '../../core/action/guard/batch.ts'
import { balanceFor, reaches } from '../../core/action/guard/checks.ts'
import { isLocked } from '../../core/action/guard/stop.ts'
import type { GuardTerms } from '../../core/action/guard/terms.ts'
import { bytes } from '../../core/action/primitives.ts'
import type { Directory } from '../../core/policy/directory.ts'
import { askAll, valuesOf } from '../rpc/network.ts'
import { isRevert, type Reply } from '../rpc/reply.ts'
import { erc20, supportsInterface, wordOf } from '../rpc/tokens.ts'
import { allowanceReader } from '../simulate/allowances.ts'
import { balanceQuery } from '../simulate/measure.ts'
import { readHighest, readMany } from '../simulate/read-many.ts'
import { type Lead, merged, receivedIn, type Searcher, withSender } from './leads.ts'
import { isBundled, type Route } from './routes.ts'
import { queryFor } from './state.ts'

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
/** A check that costs more than this would make every transaction dear. */
const maxCheckGas = 1_000_000

/** A lead that is in force. `asset` is what an enforcer would read. One that `isEmpty` may be held by the time of mining. */
type Standing = { lead: Lead; asset: Asset; isEmpty?: boolean }

const addressOf = (asset: Asset) => contractOf(asset) as Address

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

/** An ERC-1155 collection has no one balance, so it stands whether or not any of it is held. */
async function standingOf(search: Search, leads: Lead[]): Promise<Standing[]> {
  const { account, block, routes } = search
  const gauges = leads.map((lead) => {
    const [to, isNft] = [addressOf(lead.asset), /^erc(721|1155)/.test(lead.asset)]
    const isItem = /^erc1155.*\//.test(lead.asset)
    const reader = allowanceReader(account, isItem ? { ...lead, asset: collectionOf(lead.asset) } : lead)
    const kinds = isNft ? (['erc721', 'erc1155'] as const).map((name) => ({ to, data: supportsInterface(name) })) : []
    return {
      lead,
      to,
      isNft,
      isItem,
      reader,
      kinds,
      held: isItem ? queryFor(account, lead.asset) : balanceQuery(account, to),
    }
  })
  const queries = gauges.flatMap(({ reader, kinds, held }) => [...(reader?.queries ?? []), ...kinds, held])
  const answerTo = await readHighest(search, "the account's allowances, by eth_call with a state override", queries)
  return gauges.flatMap(({ lead, to, isNft, isItem, reader, kinds, held }) => {
    if (!reader) return []
    const answers = reader.queries.map(answerTo)
    const { amount, until } = reader.read(answers)
    const [is721, is1155] = kinds.map((query) => wordOf(answerTo(query)) === 1n)
    const isToken = isNft ? is721 || is1155 : wordOf(answers[0] ?? '0x') !== undefined
    const isLive = amount > 0n && (!lead.asset.startsWith('permit2') || until >= block.timestamp)
    const isOwn = lead.spender === to && isToken && (routes?.some(({ target }) => target === to) ?? true)
    if (!(isLive || lead.isSigned || isOwn)) return []
    if (is1155 && !isItem) return [{ lead, asset: toAsset('erc1155', to) }]
    const [asset, balance] = [balanceFor(lead.asset), wordOf(answerTo(held))]
    if (!asset || balance === undefined) return []
    return balance > 0n || isLive || lead.isSigned ? [{ lead, asset, isEmpty: balance === 0n }] : []
  })
}

const isCollection = ({ asset }: Standing) => balanceFor(asset) === undefined

/** Whether the asset passes its check with no call between the hooks. One that does not would revert every batch. */
async function isSteady({ network, block, account }: Search, asset: Asset): Promise<boolean> {
  const data = encodeBatch({ deadline: 2 ** 48, checks: [{ asset, holder: account, least: 0n }], calls: [] })
  const call = { from: account, to: account, data, gas: numberToHex(maxCheckGas) }
  const answers = await askAll(network, 'eth_call', [call, numberToHex(block.number)], bytes)
  // A lock is no fault of the token's, and the guarded run will name it.
  const isFault = (answer: Reply) => answer.status === 'error' && isRevert(answer) && !isLocked(String(answer.data))
  return valuesOf(answers).length > 0 || !answers.some(isFault)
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
  const { account, directory, added, routes } = search
  const named = [...directory].filter(([, { source, token }]) => token || source === 'book' || source === 'deployment')
  const known = new Set([...named.map(([address]) => address), ...added])
  const isListed = (token: Address) => directory.get(token)?.token !== undefined
  const balancesOf = (tokens: Address[]) => tokens.map((to) => ({ to, data: erc20.balanceOf(account) }))
  const [listed, others] = [[...known].filter(isListed), [...known].filter((token) => !isListed(token))]
  const [ofListed, ofOthers] = await Promise.all([
    readMany(search, "the account's balances", balancesOf(listed)),
    readHighest(search, "the account's balances, by eth_call with a state override", balancesOf(others)),
  ])
  const held = [...known].filter((to) => wordOf((isListed(to) ? ofListed : ofOthers)(balanceQuery(account, to))))

  const isReached = (spender: Address) => routes?.some(({ spenders }) => spenders.includes(spender)) ?? true
  const relevant = search.leads.filter(
    ({ asset, spender }) => asset !== 'native' && (isReached(spender) || routes?.some(({ isUnknown }) => isUnknown)),
  )
  // The owner or the list vouches for a known token, whoever sent the transaction in which it logged.
  const all = merged(
    relevant.map(({ asset, spender, ...doubts }) =>
      known.has(addressOf(asset)) ? { asset, spender, isSigned: doubts.isSigned } : { asset, spender, ...doubts },
    ),
  )
  const isUnheld = ({ asset }: Lead) => isListed(addressOf(asset)) && !held.includes(addressOf(asset))
  const leads = all.filter((lead) => !isUnheld(lead)).sort((a, b) => +isReached(b.spender) - +isReached(a.spender))
  const followed = [...leads, ...all.filter(isUnheld)].slice(0, maxLeads)
  const found = (await standingOf(search, merged([...followed, ...guesses(search, held)])))
    .filter((each) => exposuresOf(search, each).length > 0)
    .sort((a, b) => Number(a.isEmpty ?? 0) - Number(b.isEmpty ?? 0))

  const toAsk = found.filter(({ lead }) => lead.loggedBy && !lead.isForeign).slice(0, maxStrangers)
  await Promise.all(toAsk.map(async (each) => Object.assign(each, { lead: await withSender(search, each.lead) })))
  // A token that only a stranger's transaction speaks for gets no check, or any spam could revert the account's calls.
  const vouched = found.filter(({ lead }) => !lead.loggedBy)

  const collections = vouched.filter(isCollection)
  const received =
    collections.length > 0
      ? await receivedIn(
          search,
          collections.map(({ asset }) => addressOf(asset)),
        )
      : undefined
  const items = collections.flatMap(({ lead, asset: collection }) =>
    (received?.assets ?? []).filter((asset) => collectionOf(asset) === collection).map((asset) => ({ ...lead, asset })),
  )
  const standing = [
    ...vouched.filter((each) => !isCollection(each)),
    ...(await standingOf(search, items.slice(0, maxLeads))),
  ]

  // What is held comes first, then what a called contract could take, and then what the list knows.
  const keyOf = ({ lead, asset, isEmpty }: Standing) =>
    [isEmpty, !isReached(lead.spender), !isListed(addressOf(asset))].map((flag) => (flag ? 1 : 0)).join('') +
    asset +
    lead.spender
  const ranked = standing.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))
  const unlisted = ranked.filter(({ asset }) => !isListed(addressOf(asset)))
  const toTry = [
    ...unlisted.filter(({ isEmpty }) => !isEmpty),
    ...unlisted.filter(({ isEmpty }) => isEmpty).slice(0, maxStrangers),
  ].map(({ asset }) => asset)
  const steady = await Promise.all([...new Set(toTry)].map(async (asset) => (await isSteady(search, asset)) && asset))
  const exposed = withinCap(
    ranked
      .filter(({ asset }) => isListed(addressOf(asset)) || steady.includes(asset))
      .flatMap((each) => exposuresOf(search, each)),
  )
  const open = [...found.filter((each) => !isCollection(each) || each.lead.loggedBy || !received?.isWhole), ...standing]
    .filter(({ asset, isEmpty }) => !isEmpty && exposed.every((each) => each.asset !== asset))
    .map(({ asset }) => asset)
  return {
    exposed,
    unchecked: [...new Set(open)].sort(),
    held,
    learnt: [...found, ...standing].map(({ lead: { isSigned: _, ...lead } }) => lead),
    isWhole: leads.length <= maxLeads && items.length <= maxLeads,
  }
}
