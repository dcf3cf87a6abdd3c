import type { Notes } from '../core/action/notes.ts'
import type { Client } from './client.ts'
import { RefusalError, withRefusalType } from './errors.ts'

/** Reports a builder's refusal to the wallet's journal, and rethrows the refusal even if the report fails. */
export async function reportingRefusals<Result>(
  client: Client,
  work: () => Promise<Result>,
  notes: Pick<Notes, 'instruction' | 'explanation'> = {},
): Promise<Result> {
  try {
    return await work()
  } catch (thrown) {
    const error = withRefusalType(thrown)
    if (error instanceof RefusalError && error.by === 'builder') {
      const reason = `${error.reason}: ${error.message}`.slice(0, 2000)
      const [report] = await Promise.allSettled([client.report({ ...notes, reason })])
      error.reported = report.status === 'fulfilled'
    }
    throw error
  }
}
