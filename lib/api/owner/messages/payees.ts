import { parse } from '../../../core/action/parse.ts'
import { address, chainId } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { acceptPayee, rejectPayee } from '../../../inbox/payees/answer.ts'
import { payeeRequestsView } from '../../../inbox/payees/view.ts'
import { displayName } from '../../../storage/settings/book.ts'
import { byId, command, guarded, noParams, query } from '../message.ts'

export const payeeMessages = {
  'payees.list': query('unlocked', noParams, payeeRequestsView),
  'payees.accept': guarded('password', byId.extend({ chainId, address, name: z.string() }), (accepted) =>
    acceptPayee({ ...accepted, name: parse(displayName, accepted.name, 'Name') }),
  ),
  'payees.reject': command('unlocked', byId, ({ id }) => rejectPayee(id)),
}
