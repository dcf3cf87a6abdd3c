import { notesSchema } from '../../../core/action/notes.ts'
import { address, chainId, hashedText, intentId, uint256 } from '../../../core/action/primitives.ts'
import { parseAddress } from '../../../core/action/user-input.ts'
import { z } from '../../../core/action/zod.ts'
import { listPayeeRequests, requestPayee } from '../../../inbox/payees/ask.ts'
import { authorizePayment } from '../../../signing/authorization.ts'
import { displayName } from '../../../storage/settings/book.ts'
import { type Method, method, scopeOf } from '../caller.ts'

/** The name goes on to stand on cards as the owner's own, so it must look like what it is. */
const payeeName = z
  .string()
  .transform((name) => name.replace(/\s+/g, ' '))
  .pipe(displayName)
  .refine((name) => !/[\p{Cc}\p{Bidi_Control}]/u.test(name), 'must not hold control or text-direction characters')

const payeeParams = z.strictObject({
  name: payeeName,
  address: z.string(),
  note: z.string().trim().max(500, 'must be at most 500 characters').optional(),
  chain_id: chainId.optional(),
})

const authorizationParams = notesSchema.extend({
  intent_id: intentId,
  chain_id: chainId.optional(),
  account: address.optional(),
  token: address,
  domain: z.strictObject({ name: hashedText(256), version: hashedText(256) }),
  to: address,
  amount: uint256,
  valid_seconds: z.int().min(1).max(3600, 'must be at most 3600'),
})

/** Only an agent has these. */
export const payeeMethods: Record<string, Method> = {
  countersign_requestPayee: method(z.tuple([payeeParams]), ({ requester, chain }, [asked]) =>
    requestPayee({
      requester,
      chainId: asked.chain_id ?? chain.id,
      address: parseAddress(asked.address),
      name: asked.name,
      note: asked.note || undefined,
    }),
  ),

  countersign_listPayeeRequests: method(z.tuple([]), ({ requester }) => listPayeeRequests(requester)),

  countersign_authorizePayment: method(z.tuple([authorizationParams]), (caller, [asked]) => {
    const { intent_id, chain_id, account, token, domain, to, amount, valid_seconds, ...notes } = asked
    const scope = scopeOf(caller, { account, chainId: chain_id, intentId: intent_id })
    return authorizePayment(scope, { token, domain, to, amount, validSeconds: valid_seconds }, notes)
  }),
}
