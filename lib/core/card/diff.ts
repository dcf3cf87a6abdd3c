import { distanceBps } from '../action/bounds.ts'
import { stringify } from '../action/json.ts'
import { foldedChanges, unfoldedTerms, weightiestFirst } from './folded-terms.ts'
import type { Change, Diff, Remark, Term } from './model.ts'
import { text } from './values.ts'

export const noDiff: Diff = { changes: [], quiet: [] }

const unguarded: Remark = { text: 'The chain no longer enforces this', tone: 'danger' }

const byKey = (terms: Term[]) => new Map(terms.map((term) => [term.key, term]))

/** Arguments are stored by position, but paired by label: an optional one or a longer list would shift all the rest. */
function keyedByLabel(terms: Term[]): Term[] {
  const counts = new Map<string, number>()
  return terms.map((term) => {
    if (!term.under) return term
    const name = stringify([term.under, term.label])
    const count = counts.get(name) ?? 0
    counts.set(name, count + 1)
    return { ...term, key: `${name} ${count}` }
  })
}

/** The terms that differ between two cards, and those that only one of them has. */
function changedTerms(before: Term[], after: Term[]): Term[] {
  const [old, current] = [byKey(before), byKey(after)]
  const hasChanged = (key: string) => old.get(key)?.identity !== current.get(key)?.identity
  return [...after, ...before.filter(({ key }) => !current.has(key))].filter(
    ({ key, under }) => hasChanged(key) && !(under && hasChanged(under)),
  )
}

/** As much as a price may move between the card and the signature, where the calldata sets no limit. */
const maxDriftBps = 50

function isSlight(before: Term | undefined, after: Term | undefined): boolean {
  if (!before?.market || !after?.market) return false
  const [from, to] = [before.market.figure, after.market.figure]
  return (after.market.kind === 'slippage' ? Math.abs(Number(to - from)) : distanceBps(to, from)) <= maxDriftBps
}

/** `last` is a later card than `first`, which was replaced before the owner had answered it. */
export function diffTerms(first: Term[], terms: Term[], last = first): Diff {
  const oneByOne = (stored: Term[]) => keyedByLabel(unfoldedTerms(stored))
  const after = oneByOne(terms)
  const before = baselineOf(oneByOne(first), oneByOne(last), after)
  const [old, current] = [byKey(before), byKey(after)]
  const changed = changedTerms(before, after)
  // The guard can tighten a bound, and the call's own limit then has the same label and another value.
  const isEchoed = ({ label, under }: Pick<Term, 'label' | 'under'>) =>
    under && changed.some((each) => !each.under && each.label === label)
  const toChange = ({ key, label, under, isSafeguard }: Term): Change => ({
    label: isEchoed({ label, under }) ? `${label}, as the call asks` : label,
    // "None" would read as "no limit".
    before: old.get(key)?.value ?? (key.startsWith('Send at most ') ? text('nothing sent') : undefined),
    after: current.get(key)?.value,
    remarks: isSafeguard && !current.has(key) ? [unguarded] : current.get(key)?.remarks,
  })
  function sidesOf({ key }: Term): string[] {
    const sides = [old.get(key), current.get(key)]
    // If both sides are unlimited, only their exact numbers tell them apart.
    const isBrief = sides.some((side) => !side?.brief)
    return sides.flatMap((side, at) => (side ? [stringify([at, (isBrief && side.brief) || side.value])] : []))
  }
  // Bounds are excused only if the calls are the same and a price has moved, so that the requester changed nothing.
  const isPriceMove =
    changed.some(({ market }) => market?.kind === 'simulated') && !changed.some(({ under }) => under !== undefined)
  const isDrift = ({ key, market }: Term) =>
    (isPriceMove || market?.kind === 'simulated') && isSlight(old.get(key), current.get(key))

  const isRoutine = ({ key, quiet, isSafeguard }: Term) => quiet || (isSafeguard && current.has(key))

  const readable = changed.filter((term) => !isRoutine(term) && !term.lastResort)
  const isHeadline = ({ under, echo }: Term) => !under && !echo
  const shown = new Set(readable.filter((term) => isHeadline(term) && !isDrift(term)).flatMap(sidesOf))
  const repeats = (term: Term) => !isHeadline(term) && sidesOf(term).every((side) => shown.has(side))
  // What a recipient is sure to get is told by its bound, and not again by the argument that sets it.
  const otherBounds = readable.filter((term) => term.market?.kind === 'bound' && !repeats(term))
  for (const side of otherBounds.flatMap(sidesOf)) shown.add(side)
  const distinct = readable.filter((term) => otherBounds.includes(term) || !repeats(term))

  const highlighted = distinct.filter((term) => !isDrift(term))
  const lost = after.some(({ isGain }) => isGain) ? [] : highlighted.filter(({ isGain }) => isGain)
  const rest = distinct.length > 0 ? highlighted : changed.filter(({ lastResort }) => lastResort)
  const changes = [...lossesOf(lost), ...rest.filter((term) => !lost.includes(term)).map(toChange)]
  return {
    changes: foldedChanges(weightiestFirst(changes)),
    quiet: [...distinct.filter(isDrift), ...changed.filter(isRoutine)].map(toChange),
  }
}

/** One change for each asset that the account was to receive, when it now receives none at all. */
function lossesOf(gains: Term[]): Change[] {
  return [...new Map(gains.map((gain) => [gain.asset, gain])).values()].map(({ value }) => ({
    label: 'You receive',
    before: value,
    after: text('nothing'),
    remarks: [{ text: 'Nothing comes back to your account', tone: 'danger' }],
  }))
}

/**
 * What to compare a card with, when the one before it was replaced unanswered. Each term is taken from the `first`
 * card, so that a further revision cannot erase a change. A term that is back at its first value is taken from the
 * `last` card, which the owner may have been reading.
 */
function baselineOf(first: Term[], last: Term[], current: Term[]): Term[] {
  const [firsts, currents] = [byKey(first), byKey(current)]
  const isAsFirst = ({ key }: Term) => firsts.get(key)?.identity === currents.get(key)?.identity
  return [...first.filter((term) => !isAsFirst(term)), ...last.filter(isAsFirst)]
}

function operationOf(terms: Term[]) {
  const assets = [...new Set(terms.flatMap(({ asset }) => asset ?? []))].sort()
  const steps = terms.filter(({ facet }) => facet === 'operation').map(({ identity }) => identity)
  return { assets, key: stringify([steps, assets]) }
}

/** A request that is made again within minutes has its times moved by as many, and not by this much. */
const maxSlideSeconds = 3600n

/** A time that is replaced by words, such as "None", or that replaces them, has moved far too. */
function hasMovedFar(was: bigint | undefined, is: bigint | undefined): boolean {
  if (was === undefined || is === undefined) return was !== is
  return is > was + maxSlideSeconds || was > is + maxSlideSeconds
}

/**
 * How a request stands to an earlier one that has another intent. It is a `retry` if it does the same with the same
 * assets, and a party or an amount has changed, or a time has moved far. A payment or an allowance is nothing but its
 * party and its amount, so one that changes both is unrelated. A `requote` moves only prices and times, and slightly.
 */
export function relationOf(earlier: Term[], terms: Term[]): 'repeat' | 'requote' | 'retry' | 'unrelated' {
  const [before, after] = [keyedByLabel(earlier), keyedByLabel(terms)]
  const { assets, key } = operationOf(after)
  if (operationOf(before).key !== key) return 'unrelated'
  const [old, current] = [byKey(before), byKey(after)]
  function isRequoted({ key }: Term): boolean {
    const [was, is] = [old.get(key)?.price, current.get(key)?.price]
    return was !== undefined && is !== undefined && distanceBps(is, was) <= maxDriftBps
  }
  const changed = changedTerms(before, after)
  const material = changed.filter((term) => term.facet && !isRequoted(term))
  // Echoes do not count: a new payee in one call of a batch also moves the total that each payee gets.
  const facets = new Set(material.filter(({ echo }) => !echo).map(({ facet }) => facet))
  if (material.length > 0) return facets.size <= 1 || assets.length > 1 ? 'retry' : 'unrelated'
  if (changed.some(({ key }) => hasMovedFar(old.get(key)?.time, current.get(key)?.time))) return 'retry'
  return changed.some((term) => isRequoted(term) || term.time !== undefined) ? 'requote' : 'repeat'
}
