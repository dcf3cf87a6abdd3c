import type { Draft } from '../chain/bind/draft.ts'
import { hashAction } from '../core/action/hash.ts'
import type { Notes } from '../core/action/notes.ts'
import type { Refusal } from '../core/action/refusal.ts'
import { read } from '../storage/database.ts'
import { journalRefusal, notingCutOff, requireRoom } from '../storage/flood-limits.ts'
import type { Trace } from '../storage/journal/entry.ts'
import type { RequestScope } from '../storage/review.ts'
import { type Details, refusalDetails, writeOrRefuse } from '../storage/review-transitions.ts'
import { bindDraft } from './binding.ts'
import { openReviewContext } from './context.ts'
import { toRefusal } from './facts.ts'
import { rememberTerms } from './guard/terms.ts'
import { rememberTime } from './simulation-time.ts'

/** Journals the refusal of a request that never became a review, with what had been learnt of it. */
export function journalEarlyRefusal(event: string, scope: RequestScope, refusal: Refusal, details: Details) {
  const { requester, intentId: intent_id, chainId: chain_id, account } = scope
  return writeOrRefuse(async (writer) => {
    const why = await refusalDetails(writer, chain_id, refusal.toJSON())
    await journalRefusal(writer, { event, requester, intent_id, chain_id, account, ...details, ...why })
  })
}

/** Binds calls for a requester to submit. It promises nothing, since the submission passes every check. */
export function prepare(scope: RequestScope, draft: Draft) {
  return notingCutOff(scope.requester, async () => {
    await read((reader) => requireRoom(reader, scope.requester, 0))
    const trace: Trace = {}
    try {
      const { action, head, guard } = await bindDraft(await openReviewContext(scope, trace), draft)
      await rememberTime(action, head)
      if (guard) await rememberTerms(guard)
      return { action, review_hash: hashAction(action) }
    } catch (error) {
      const refusal = toRefusal(error)
      await journalEarlyRefusal('prepare_refused', scope, refusal, { draft, ...trace })
      throw refusal
    }
  })
}

/** Journals what a requester says that its own builder refused. It counts as a refusal, so that it cannot flood. */
export function report(requester: string, claimed_reason: string, notes: Notes): Promise<void> {
  const entry = { event: 'reported', requester, claimed_reason, notes }
  return notingCutOff(requester, () => writeOrRefuse((writer) => journalRefusal(writer, entry)))
}
