import { address, listOf } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { policySchema } from '../../../core/policy/document.ts'
import { addApprovals, requestText } from '../../../inbox/approvals.ts'
import { listCoapprovals, requestCoapproval } from '../../../inbox/coapprovals.ts'
import { openProposals, rejectProposal } from '../../../inbox/open.ts'
import { inboxTotals } from '../../../inbox/outline.ts'
import { applyPolicyChange, proposePolicyChange } from '../../../inbox/policy-changes.ts'
import { inboxView } from '../../../inbox/view.ts'
import { byId, command, guarded, noParams, query } from '../message.ts'

export const inboxMessages = {
  'inbox.list': query('unlocked', noParams, inboxView),
  'inbox.totals': query('unlocked', noParams, inboxTotals),
  'inbox.open': command('unlocked', z.strictObject({ ids: listOf(z.string(), 1, 1000) }), ({ ids }) =>
    openProposals(ids),
  ),
  'inbox.reject': command('unlocked', byId, ({ id }) => rejectProposal(id)),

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
