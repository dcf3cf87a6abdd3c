import type { Writer } from '../store/database.ts'
import type { Filed } from '../store/filed.ts'
import { append } from './journal.ts'
import type { Details } from './transitions.ts'

/** Journals something that happened to a proposal, and stores it as it then is. */
export async function recordProposal(writer: Writer, filed: Filed, event: string, details: Details = {}) {
  const { id, requester, intentId, hash, state } = filed
  const about = { review: id, kind: 'proposal', requester, intent_id: intentId, proposal_hash: hash }
  await writer.objectStore('proposals').put(filed)
  await append(writer, { event, ...about, ...(event === 'transition' && { state }), ...details })
}
