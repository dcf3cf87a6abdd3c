/** What is wrong with one line, worded to follow "line 12: ". */
export class Fault extends Error {}

export function demand(condition: unknown, otherwise: string): asserts condition {
  if (!condition) throw new Fault(otherwise)
}
