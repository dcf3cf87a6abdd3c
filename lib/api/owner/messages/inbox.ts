import { parse } from '../../../core/action/parse.ts'
import { address, listOf } from '../../../core/action/primitives.ts'
import { invalidParams } from '../../../core/action/rpc-error.ts'
import { z } from '../../../core/action/zod.ts'
import { policySchema } from '../../../core/policy/document.ts'
import { addApprovals, requestText } from '../../../inbox/approvals.ts'
import { listCoapprovals, requestCoapproval } from '../../../inbox/coapprovals.ts'
import { openProposals, rejectProposal } from '../../../inbox/open.ts'
import { applyPolicyChange, proposePolicyChange } from '../../../inbox/policy-changes.ts'
import { inboxView } from '../../../inbox/view.ts'
import { listNotices } from '../../../signing/queue/notices.ts'
import { addNewToBook, displayName } from '../../../storage/settings/book.ts'
import { byId, command, guarded, noParams, query } from '../message.ts'

/** The address is read from the stored refusal, so that a page cannot substitute another. */
async function addPayee({ requester, id, name }: { requester: string; id: string; name: string }): Promise<void> {
  const { payee } = (await listNotices(requester)).find((notice) => notice.id === id) ?? {}
  if (!payee) throw invalidParams('This refusal names no payee that could be added.')
  await addNewToBook({ chain_id: payee.chainId, address: payee.address, name: parse(displayName, name, 'Name') })
}

export const inboxMessages = {
  'inbox.list': query('unlocked', noParams, inboxView),
  'inbox.open': command('unlocked', z.strictObject({ ids: listOf(z.string(), 1, 1000) }), ({ ids }) =>
    openProposals(ids),
  ),
  'inbox.reject': command('unlocked', byId, ({ id }) => rejectProposal(id)),
  'refusals.addPayee': guarded('password', byId.extend({ requester: z.string(), name: z.string() }), addPayee),

  'approvers.request': query('unlocked', byId, async ({ id }) => ({ text: await requestText(id) })),
  'approvers.add': command('unlocked', byId.extend({ text: z.string() }), ({ id, text }) => addApprovals(id, text)),
  'approvers.askToLoosen': command('unlocked', z.strictObject({ policy: policySchema }), async ({ policy }) => ({
    id: await proposePolicyChange(policy),
  })),
  'approvers.loosen': guarded('password', byId, ({ id }) => applyPolicyChange(id)),
  'approvers.cosign': command('unlocked', z.strictObject({ text: z.string(), account: address }), async (asked) => ({
    id: await requestCoapproval(asked.text, asked.account),
  })),
  'approvers.given': query('unlocked', noParams, listCoapprovals),
}
