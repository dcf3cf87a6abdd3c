import { address } from '../../action/primitives.ts'
import { z } from '../../action/zod.ts'
import { policySchema } from '../../policy/document.ts'
import { listCoapprovals, requestCoapproval } from '../../review/coapproval.ts'
import { addApprovals, requestText } from '../../review/inbox/approvals.ts'
import { applyLoosening, fileLoosening } from '../../review/inbox/loosening.ts'
import { byId, command, guarded, nothing, query } from '../message.ts'

export const approverMessages = {
  'approvers.request': query('unlocked', byId, async ({ id }) => ({ text: await requestText(id) })),
  'approvers.add': command('unlocked', byId.extend({ text: z.string() }), ({ id, text }) => addApprovals(id, text)),
  'approvers.askToLoosen': command('unlocked', z.strictObject({ policy: policySchema }), async ({ policy }) => ({
    id: await fileLoosening(policy),
  })),
  'approvers.loosen': guarded('password', byId, ({ id }) => applyLoosening(id)),
  'approvers.cosign': command('unlocked', z.strictObject({ text: z.string(), account: address }), async (asked) => ({
    id: await requestCoapproval(asked.text, asked.account),
  })),
  'approvers.given': query('unlocked', nothing, listCoapprovals),
}
