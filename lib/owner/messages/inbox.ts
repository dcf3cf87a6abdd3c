import { parse } from '../../action/parse.ts'
import { listOf } from '../../action/primitives.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'
import { listNotices } from '../../prompts/notices.ts'
import { openProposals, rejectProposal } from '../../review/inbox/open.ts'
import { inboxView } from '../../review/inbox/view.ts'
import { addNewToBook, displayName } from '../../settings/book.ts'
import { byId, command, guarded, nothing, query } from '../message.ts'

/** The address is the one that the stored refusal names, and never one that a window sends. */
async function addPayee({ requester, id, name }: { requester: string; id: string; name: string }): Promise<void> {
  const { payee } = (await listNotices(requester)).find((notice) => notice.id === id) ?? {}
  if (!payee) throw invalidParams('This refusal names no payee that could be added.')
  await addNewToBook({ chain_id: payee.chainId, address: payee.address, name: parse(displayName, name, 'Name') })
}

export const inboxMessages = {
  'inbox.list': query('unlocked', nothing, inboxView),
  'inbox.open': command('unlocked', z.strictObject({ ids: listOf(z.string(), 1, 1000) }), ({ ids }) =>
    openProposals(ids),
  ),
  'inbox.reject': command('unlocked', byId, ({ id }) => rejectProposal(id)),
  'refusals.addPayee': guarded('password', byId.extend({ requester: z.string(), name: z.string() }), addPayee),
}
