import { hashAction } from '../action/hash.ts'
import type { Refusal } from '../action/refusal.ts'
import type { Draft } from '../bind/draft.ts'
import { append } from '../journal/journal.ts'
import { read, type Writer } from '../store/database.ts'
import { bindDraft } from './binding.ts'
import { openSetting, type Setting } from './case.ts'
import { refusalEntry } from './endings.ts'
import { journalled, toRefusal } from './faults.ts'
import { countBytes, countRefusal, noteCutOff, requireRoom } from './limits.ts'
import type { Asker } from './standing.ts'

async function recordRefusal(writer: Writer, { asker, trace }: Setting, draft: Draft, refusal: Refusal) {
  const { requester, intentId: intent_id, chainId: chain_id, account } = asker
  // Requests made together all found room when they came in.
  await requireRoom(writer, requester, 0)
  const entry = { requester, intent_id, chain_id, account, draft, ...trace }
  const why = await refusalEntry(writer, chain_id, refusal.toJSON())
  await countBytes(writer, requester, await append(writer, { event: 'prepare_refused', ...entry, ...why }))
  await countRefusal(writer, requester)
}

async function bindOrRefuse(setting: Setting, draft: Draft) {
  try {
    const action = await bindDraft(setting, draft)
    return { action, review_hash: hashAction(action) }
  } catch (error) {
    const refusal = toRefusal(error)
    await journalled((writer) => recordRefusal(writer, setting, draft, refusal))
    throw refusal
  }
}

/** Binds calls for a requester to submit. It promises nothing: the submission passes every check. */
export async function prepare(asker: Asker, draft: Draft) {
  try {
    await read((reader) => requireRoom(reader, asker.requester, 0))
    return await bindOrRefuse(openSetting(asker), draft)
  } catch (error) {
    await noteCutOff(asker.requester, error)
    throw error
  }
}
