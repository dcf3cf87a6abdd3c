import { parse } from '../core/action/parse.ts'
import { maxProposalSeconds, policyChangeSchema } from '../core/action/proposal.ts'
import { Refusal } from '../core/action/refusal.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { changeRows, looseningTitle } from '../core/card/coapproval.ts'
import { hashApprovalRequest, policyText } from '../core/policy/approval-request.ts'
import { type Policy, withoutSecrets } from '../core/policy/document.ts'
import { verifiedApprovals } from '../core/policy/safeguards.ts'
import { nowSeconds } from '../platform/clock.ts'
import { type Reader, read, write } from '../storage/database.ts'
import { requireInboxRoom } from '../storage/flood-limits.ts'
import { deadlinePassed, getLiveProposal, getProposalBody, listLive } from '../storage/proposal-progress.ts'
import { archiveProposal, endProposal, putInInbox, recordProposal } from '../storage/proposal-transitions.ts'
import { owner } from '../storage/review.ts'
import { writeOrRefuse } from '../storage/review-transitions.ts'
import { commit } from '../storage/settings/commit.ts'
import { lastPolicy, putPolicy, quorumsToReplace } from '../storage/settings/policy.ts'
import { changesBetween } from '../storage/settings/policy-assets.ts'
import { selectedAccount, selectedChain } from '../storage/settings/preferences.ts'
import { isWatched, listAccounts } from '../storage/vault.ts'

// A policy that loosens `approvers` waits in the inbox until those approvers have signed the change.

/** Approvers know the wallet by this account, so it is a watched one only if the wallet has no other. */
async function accountToName(reader: Reader) {
  const [selected, accounts] = await Promise.all([selectedAccount(reader), listAccounts(reader)])
  return [selected, ...accounts].find((each) => each && !isWatched(each)) ?? selected
}

export async function proposePolicyChange(policy: Policy): Promise<string> {
  const [before, chain, account, quorums] = await read((reader) =>
    Promise.all([lastPolicy(reader), selectedChain(reader), accountToName(reader), quorumsToReplace(reader, policy)]),
  )
  if (quorums.length === 0) throw invalidParams('This change needs no approvers. Save it as usual.')
  const terms = { intent_id: crypto.randomUUID(), chain_id: chain.id, account: account?.address }
  const texts = { before: policyText(before), after: policyText(policy) }
  const change = parse(
    policyChangeSchema,
    { ...terms, ...texts, deadline: nowSeconds() + maxProposalSeconds },
    'policy',
  )
  const rows = changeRows(await changesBetween(withoutSecrets(before), withoutSecrets(policy)))
  return writeOrRefuse(async (writer) => {
    await requireInboxRoom(writer, owner, (await listLive(writer)).filter(({ proposal }) => !proposal.stake).length)
    const entry = { request: { change }, policy, notes: {}, summary: { title: looseningTitle, rows } }
    return (await putInInbox(writer, entry)).id
  }, 'strict')
}

async function changeIn(reader: Reader, id: string) {
  const { petition: request, policy } = (await getProposalBody(reader, id)) ?? {}
  if (!request || !('change' in request) || !policy) return undefined
  const isCurrent = request.change.before === policyText(await lastPolicy(reader))
  return { ...request, policy, isValid: isCurrent && request.change.after === policyText(policy) }
}

/** Approvers sign a change from one particular policy, so it ends if that policy is changed in any other way. */
export async function endOutdatedPolicyChanges(): Promise<void> {
  for (const { proposal } of await read(listLive)) {
    if (proposal.stake || (await read((reader) => changeIn(reader, proposal.id)))?.isValid) continue
    const cause = new Refusal('POLICY_CHANGED', 'The policy that it would have replaced has changed.')
    await write((writer) => endProposal(writer, proposal.id, cause))
  }
}

export async function applyPolicyChange(id: string): Promise<void> {
  const gone = invalidParams('This change is no longer waiting. Make it again.')
  const { policy } = (await read((reader) => changeIn(reader, id))) ?? {}
  if (!policy) throw gone
  await commit({ event: 'policy_set', policy: withoutSecrets(policy) }, async (writer) => {
    const [live, asked] = [await getLiveProposal(writer, id), await changeIn(writer, id)]
    if (!live || !asked?.isValid || asked.change.after !== policyText(policy) || deadlinePassed(asked.change))
      throw gone
    const { proposal } = live
    await putPolicy(
      writer,
      policy,
      verifiedApprovals(hashApprovalRequest({ change: asked.change }), proposal.approvals),
    )
    const applied = { ...proposal, state: 'applied' as const }
    await recordProposal(writer, applied, 'transition', { from: proposal.state })
    await archiveProposal(writer, applied)
    return 'all'
  })
}
