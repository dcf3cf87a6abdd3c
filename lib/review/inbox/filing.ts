import type { Notes } from '../../action/notes.ts'
import { recordProposal } from '../../journal/proposals.ts'
import type { Details } from '../../journal/transitions.ts'
import type { Policy } from '../../policy/document.ts'
import { rulesFor } from '../../policy/document.ts'
import { hashPetition, type Petition, particularsOf } from '../../policy/petition.ts'
import { type Demand, demandsToSign, type Stake } from '../../policy/safeguards.ts'
import { demandsToReplace, loadPolicy } from '../../settings/policy.ts'
import { now } from '../../store/clock.ts'
import type { Reader, Writer } from '../../store/database.ts'
import type { Filed, Summary } from '../../store/filed.ts'

type Filing = { petition: Petition; notes: Notes; summary: Summary; details?: Details } & (
  | { stake: Stake; policy?: undefined }
  | { stake?: undefined; policy: Policy }
)

/** Who must sign it under the policy as it is now. */
export async function demandsOf(reader: Reader, { id, requester, account, stake }: Filed): Promise<Demand[]> {
  if (stake) return demandsToSign(rulesFor(await loadPolicy(reader), requester), account, stake)
  const { policy } = (await reader.objectStore('enclosures').get(id)) ?? {}
  return policy ? demandsToReplace(reader, policy) : []
}

/** Stores it, and moves it on to `awaiting_approvers` if any are wanted. */
export async function noteDemands(writer: Writer, filed: Filed): Promise<Filed> {
  const demands = await demandsOf(writer, filed)
  if (filed.state !== 'queued' || demands.length === 0) {
    await writer.objectStore('proposals').put(filed)
    return filed
  }
  const awaiting: Filed = { ...filed, state: 'awaiting_approvers' }
  await recordProposal(writer, awaiting, 'transition', { from: filed.state, demands })
  return awaiting
}

export async function putInInbox(writer: Writer, { petition, notes, summary, stake, policy, details }: Filing) {
  const particulars = particularsOf(petition)
  const { chainId: chain_id, account, deadline } = particulars
  const id = crypto.randomUUID()
  const terms = { ...particulars, hash: hashPetition(petition), summary, stake, due: deadline }
  const filed: Filed = { ...terms, version: 1, id, state: 'queued', approvals: [], createdAt: now() }
  await writer.objectStore('enclosures').put({ version: 1, id, petition, notes, policy })
  await recordProposal(writer, filed, 'transition', { chain_id, account, ...petition, notes, summary, ...details })
  return noteDemands(writer, filed)
}
