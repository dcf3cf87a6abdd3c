import { keccak256, stringToBytes } from 'viem'
import { stringify } from '../action/json.ts'
import { folded, type Item, itemsOf, listValue, maxUnfolded, rangeLabel } from './lists.ts'
import type { Change, Term, Value } from './model.ts'

// The arguments of a long request are stored as lists, and compared one by one all the same.

/** The identity that terms.ts gives an argument that is only text or bytes. */
function identityOf({ label, value }: Item, place: string): string | undefined {
  const name = label.slice(place.length)
  if (value.type === 'hex') return stringify([name, { type: 'bytes', hex: value.hex }])
  return value.type === 'text' || value.type === 'foreign' ? stringify([name, value]) : undefined
}

/** `terms` are the arguments of one call or message. Only those that `unfoldedTerms` can restore are folded. */
export function foldedTerms(terms: Term[], place: string): Term[] {
  const isPlain = (term: Term) => term.identity === identityOf(term, place)
  return folded(terms, isPlain, (stretch): Term => {
    const [{ key = '', under } = {}, value] = [stretch[0], listValue(stretch)]
    return {
      key,
      under,
      place,
      label: rangeLabel(stretch),
      identity: keccak256(stringToBytes(stringify(value))),
      value,
    }
  })
}

/** Their keys are not their own, which does no harm, because the diff pairs arguments by label. */
export function unfoldedTerms(terms: Term[]): Term[] {
  return terms.flatMap((term): Term | Term[] => {
    const { key, under, value, place = '' } = term
    if (value.type !== 'list') return term
    return itemsOf(value).map((item) => ({ ...item, key, under, identity: identityOf(item, place) ?? '' }))
  })
}

/** Stands in a list for the side that a change lacks, so that the two lists keep in step. */
const absent: Value = { type: 'text', text: '' }

const isAbsent = (value: Value | undefined) => value?.type === 'text' && value.text === ''

const isPlainValue = (value: Value | undefined) =>
  value?.type !== 'address' && value?.type !== 'amount' && !isAbsent(value)

const isPlainChange = ({ before, after, remarks }: Change) => !remarks && isPlainValue(before) && isPlainValue(after)

/** In a long diff, changed parties and amounts come first, so that a requester cannot bury them in other changes. */
export function weightiestFirst(changes: Change[]): Change[] {
  if (changes.length <= maxUnfolded) return changes
  return [...changes.filter((change) => !isPlainChange(change)), ...changes.filter(isPlainChange)]
}

/** A changed party or amount always has an entry of its own. */
export function foldedChanges(changes: Change[]): Change[] {
  return folded(changes, isPlainChange, (stretch): Change => {
    const listOf = (side: 'before' | 'after') =>
      listValue(stretch.map(({ label, [side]: value = absent }) => ({ label, value })))
    return { label: rangeLabel(stretch), before: listOf('before'), after: listOf('after') }
  })
}

export function unfoldedChanges(changes: Change[]): Change[] {
  const present = (value: Value | undefined) => (isAbsent(value) ? undefined : value)
  return changes.flatMap((change): Change | Change[] => {
    if (change.before?.type !== 'list' || change.after?.type !== 'list') return change
    const after = itemsOf(change.after)
    return itemsOf(change.before).map(({ label, value }, at) => ({
      label,
      before: present(value),
      after: present(after[at]?.value),
    }))
  })
}
