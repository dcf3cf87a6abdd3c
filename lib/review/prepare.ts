import { hashAction } from '../action/hash.ts'
import { outcomes } from '../action/refusal.ts'
import type { Draft } from '../bind/draft.ts'
import { append } from '../journal/journal.ts'
import { bindDraft } from './binding.ts'
import { type Asker, openSetting } from './case.ts'
import { journalled, toRefusal } from './faults.ts'
import { countRefusal, requireRoom } from './limits.ts'

/** Binds calls for a requester to submit. It promises nothing: the submission passes every check. */
export async function prepare(asker: Asker, draft: Draft) {
  const { requester, intentId: intent_id, chainId: chain_id, account } = asker
  requireRoom(requester, 0)
  try {
    const action = await bindDraft(openSetting(asker), draft)
    return { action, review_hash: hashAction(action) }
  } catch (error) {
    const refusal = toRefusal(error)
    countRefusal(requester)
    const entry = {
      requester,
      intent_id,
      chain_id,
      account,
      draft,
      outcome: outcomes[refusal.reason],
      ...refusal.toJSON(),
    }
    await journalled((writer) => append(writer, { event: 'prepare_refused', ...entry }))
    throw refusal
  }
}
