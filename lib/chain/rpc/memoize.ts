import { stringify } from '../../core/action/json.ts'

/** Caches a function's results by the JSON of its arguments, or of the part of them that `keyOf` picks. */
export function memoize<Args extends unknown[], Result>(
  compute: (...args: Args) => Result,
  keyOf = (...args: Args): unknown => args,
) {
  const results = new Map<string, Result>()
  return (...args: Args): Result => {
    const key = stringify(keyOf(...args))
    const result = results.get(key) ?? compute(...args)
    results.set(key, result)
    return result
  }
}
