import { parse } from '../../action/parse.ts'
import { policyChangeSchema } from '../../action/policy-change.ts'
import { maxProposalSeconds } from '../../action/proposal.ts'
import { Refusal } from '../../action/refusal.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { changeRows, looseningTitle } from '../../card/coapproval.ts'
import { recordProposal } from '../../journal/proposals.ts'
import { type Policy, withoutSecrets } from '../../policy/document.ts'
import { hashPetition, policyText } from '../../policy/petition.ts'
import { genuine } from '../../policy/signatures.ts'
import { commit } from '../../settings/commit.ts'
import { demandsToReplace, lastPolicy, putPolicy } from '../../settings/policy.ts'
import { changesBetween } from '../../settings/policy-assets.ts'
import { selectedAccount, selectedChain } from '../../settings/preferences.ts'
import { nowSeconds } from '../../store/clock.ts'
import { type Reader, read, write } from '../../store/database.ts'
import { journalled } from '../faults.ts'
import { requireInboxRoom } from '../limits.ts'
import { owner } from '../standing.ts'
import { endProposal, lapseOf, putAway, stillLive } from './endings.ts'
import { putInInbox } from './filing.ts'
import { listLive } from './progress.ts'

// A policy that loosens `approvers` waits in the inbox until those approvers have signed the change.

export async function fileLoosening(policy: Policy): Promise<string> {
  const [before, chain, account, demands] = await read((reader) =>
    Promise.all([lastPolicy(reader), selectedChain(reader), selectedAccount(reader), demandsToReplace(reader, policy)]),
  )
  if (demands.length === 0) throw invalidParams('This change needs no approvers. Save it as usual.')
  const terms = { intent_id: crypto.randomUUID(), chain_id: chain.id, account: account?.address }
  const texts = { before: policyText(before), after: policyText(policy) }
  const change = parse(
    policyChangeSchema,
    { ...terms, ...texts, deadline: nowSeconds() + maxProposalSeconds },
    'policy',
  )
  const rows = changeRows(await changesBetween(withoutSecrets(before), withoutSecrets(policy)))
  return journalled(async (writer) => {
    await requireInboxRoom(writer, owner, (await listLive(writer)).filter(({ filed }) => !filed.stake).length)
    const filing = { petition: { change }, policy, notes: {}, summary: { title: looseningTitle, rows } }
    return (await putInInbox(writer, filing)).id
  }, 'strict')
}

async function changeIn(reader: Reader, id: string) {
  const { petition, policy } = (await reader.objectStore('enclosures').get(id)) ?? {}
  if (!petition || !('change' in petition) || !policy) return undefined
  const isCurrent = petition.change.before === policyText(await lastPolicy(reader))
  return { ...petition, policy, holds: isCurrent && petition.change.after === policyText(policy) }
}

/** Approvers sign a change from one policy, so any other change voids it. */
export async function voidOvertakenLoosenings(): Promise<void> {
  for (const { filed } of await read(listLive)) {
    if (filed.stake || (await read((reader) => changeIn(reader, filed.id)))?.holds) continue
    const cause = new Refusal('POLICY_CHANGED', 'The policy that it would have replaced has changed.')
    await write((writer) => endProposal(writer, filed.id, cause))
  }
}

export async function applyLoosening(id: string): Promise<void> {
  const gone = invalidParams('This change is no longer waiting. Make it again.')
  const { policy } = (await read((reader) => changeIn(reader, id))) ?? {}
  if (!policy) throw gone
  await commit({ event: 'policy_set', policy: withoutSecrets(policy) }, async (writer) => {
    const [live, asked] = [await stillLive(writer, id), await changeIn(writer, id)]
    if (!live || !asked?.holds || asked.change.after !== policyText(policy) || lapseOf(asked.change)) throw gone
    const { filed } = live
    await putPolicy(writer, policy, genuine(hashPetition({ change: asked.change }), filed.approvals))
    const applied = { ...filed, state: 'applied' as const }
    await recordProposal(writer, applied, 'transition', { from: filed.state })
    await putAway(writer, applied)
    return 'all'
  })
}
