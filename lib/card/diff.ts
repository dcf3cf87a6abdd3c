import { stringify } from '../action/json.ts'
import type { Change, Diff, Remark, Value } from './model.ts'

/** One thing that a card commits to. `identity` is its exact value, whatever names or units it is shown in. */
export type Term = {
  key: string
  label: string
  identity: string
  value: Value
  /** Set on an unlimited argument: how a bound of that amount reads, without the number. */
  brief?: Value
  remarks?: Remark[]
  quiet?: boolean
  /** Set on an argument: the key of its method. Arguments of two different methods are not compared. */
  under?: string
  /** A simulated amount, which often just repeats its bound. */
  echo?: boolean
  /** A hash, which is highlighted only when nothing more readable has changed. */
  lastResort?: boolean
}

export const noDiff: Diff = { changes: [], quiet: [] }

const byKey = (terms: Term[]) => new Map(terms.map((term) => [term.key, term]))

export function diffTerms(before: Term[], after: Term[]): Diff {
  const [old, current] = [byKey(before), byKey(after)]
  const hasChanged = (key: string) => old.get(key)?.identity !== current.get(key)?.identity
  const changed = [...after, ...before.filter(({ key }) => !current.has(key))].filter(
    ({ key, under }) => hasChanged(key) && !(under && hasChanged(under)),
  )
  const toChange = ({ key, label }: Term): Change => ({
    label,
    before: old.get(key)?.value,
    after: current.get(key)?.value,
    remarks: current.get(key)?.remarks,
  })
  function shiftOf({ key }: Term): string {
    const sides = [old.get(key), current.get(key)]
    // Only the numbers tell two unlimited amounts apart.
    const isBrief = sides.some((side) => !side?.brief)
    return stringify(sides.map((side) => (isBrief && side?.brief) || side?.value))
  }
  const readable = changed.filter(({ quiet, lastResort }) => !quiet && !lastResort)
  // What only repeats the line of a recipient or a bound would make the diff longer and no clearer.
  const isHeadline = ({ under, echo }: Term) => !under && !echo
  const headlines = new Set(readable.filter(isHeadline).map(shiftOf))
  const highlighted = readable.filter((term) => isHeadline(term) || !headlines.has(shiftOf(term)))
  return {
    changes: (highlighted.length > 0 ? highlighted : changed.filter(({ lastResort }) => lastResort)).map(toChange),
    quiet: changed.filter(({ quiet }) => quiet).map(toChange),
  }
}
