/** A fault in one journal line. Its message is worded to follow a prefix such as "line 12: ". */
export class Fault extends Error {}

export function ensure(condition: unknown, fault: string): asserts condition {
  if (!condition) throw new Fault(fault)
}
