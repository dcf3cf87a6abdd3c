import type { Notes } from '../action/notes.ts'
import { append } from '../journal/journal.ts'
import { journalled } from './faults.ts'
import { countBytes, countRefusal, noteCutOff, requireRoom } from './limits.ts'

/** Journals what a requester says that its own builder refused. It counts as a refusal, so that it cannot flood. */
export async function report(requester: string, claimed_reason: string, notes: Notes): Promise<void> {
  try {
    await journalled(async (writer) => {
      await requireRoom(writer, requester, 0)
      await countBytes(writer, requester, await append(writer, { event: 'reported', requester, claimed_reason, notes }))
      await countRefusal(writer, requester)
    })
  } catch (error) {
    await noteCutOff(requester, error)
    throw error
  }
}
