import { Refusal } from '../action/refusal.ts'
import { RpcError } from '../action/rpc-error.ts'
import { Overtaken } from '../journal/transitions.ts'
import { type Manner, type Writer, write } from '../store/database.ts'

/** A write that a review depends on. If the database fails it, the review cannot go on. */
export async function journalled<Result>(
  work: (writer: Writer) => Promise<Result>,
  manner: Manner = 'relaxed',
): Promise<Result> {
  try {
    return await write(work, manner)
  } catch (error) {
    if (error instanceof Refusal || error instanceof RpcError || error instanceof Overtaken) throw error
    console.error(error)
    throw new Refusal('JOURNAL_UNAVAILABLE', 'The journal cannot be written, and nothing is signed without a record.')
  }
}

/** Whatever goes wrong in a review ends it. */
export function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error
  // Only a stored setting that cannot be read throws this.
  if (error instanceof RpcError) return new Refusal('POLICY_UNAVAILABLE', error.message)
  console.error(error)
  return new Refusal('SIMULATION_UNAVAILABLE', 'Countersign met an unexpected error while it checked this request.')
}
