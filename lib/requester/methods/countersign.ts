import type { Hex } from 'viem'
import { actionSchema, maxCalls } from '../../action/action.ts'
import { notesSchema } from '../../action/notes.ts'
import { address, bytes32, calldata, chainId, intentId, listOf, quoteId, uint256 } from '../../action/primitives.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { isSigned } from '../../action/states.ts'
import { z } from '../../action/zod.ts'
import { openSetting } from '../../review/case.ts'
import { cancel } from '../../review/endings.ts'
import { admit, chiefOf } from '../../review/intake.ts'
import { hashesOf, outcomeOf } from '../../review/outcome.ts'
import { prepare } from '../../review/prepare.ts'
import { read } from '../../store/database.ts'
import { isUndecided, mandateOf, type Review } from '../../store/review.ts'
import { isUnlocked } from '../../vault/lock.ts'
import { accountFor, type Caller, type Method, method } from '../caller.ts'
import { alreadySigned, reviewStatus } from '../status.ts'
import { agentContext } from './agents.ts'
import { cancelProposal, ownProposal, proposalMethods, proposalStatus, withdrawProposal } from './proposals.ts'

const choices = z.strictObject({ chain_id: chainId.optional(), account: address.optional() })

const preparation = choices.extend({
  calls: listOf(
    z.strictObject({ target: address, value: uint256.default(0n), calldata: calldata.default('0x') }),
    1,
    maxCalls,
  ),
  intent_id: intentId.optional(),
  quote_id: quoteId.optional(),
})

const submission = notesSchema.extend({
  action: actionSchema,
  review_hash: bytes32,
  version: z.literal([1, '1'], 'must be 1, the only version of the protocol').optional(),
})

function askerOf(caller: Caller, { chain_id, account, intent_id }: z.output<typeof choices> & { intent_id?: string }) {
  const { requester, request, chain } = caller
  return {
    requester,
    intentId: intent_id ?? request,
    chainId: chain_id ?? chain.id,
    account: accountFor(caller, account),
  }
}

async function ownReview(caller: Caller, hash: Hex): Promise<Review> {
  accountFor(caller)
  const found = chiefOf(
    await read((reader) => reader.objectStore('reviews').index('hash').getAll([caller.requester, hash])),
  )
  if (!found) throw invalidParams('params[0]: is not the hash of a review or a proposal of this requester')
  return found
}

export const countersignMethods: Record<string, Method> = {
  countersign_getContext: method(z.tuple([choices.optional()]), async (caller, [chosen = {}]) => {
    const { asker, stored, bench, rules } = openSetting(askerOf(caller, chosen))
    return {
      ...(await agentContext(caller, asker.chainId)),
      requester: asker.requester,
      account: asker.account,
      chain_id: (await bench()).network.chain.id,
      policy_version: await (await stored()).policyVersion,
      max_lifetime_seconds: (await rules()).max_lifetime_seconds,
      locked: !(await isUnlocked()),
    }
  }),

  countersign_prepare: method(z.tuple([preparation]), (caller, [{ calls, quote_id, ...chosen }]) =>
    prepare(askerOf(caller, chosen), { calls, quote_id }),
  ),

  countersign_submit: method(z.tuple([submission]), async (caller, [{ action, review_hash, version: _, ...notes }]) => {
    const subject = { kind: 'action' as const, action }
    const id = await admit({ ...askerOf(caller, action), request: caller.request, subject, hash: review_hash, notes })
    return { review_hash, transaction_hashes: hashesOf(await outcomeOf(id)) }
  }),

  countersign_getStatus: method(z.tuple([bytes32]), async (caller, [hash]) => {
    const proposal = await ownProposal(caller, hash)
    return proposal ? proposalStatus(proposal) : reviewStatus(await ownReview(caller, hash))
  }),

  countersign_cancel: method(z.tuple([bytes32]), async (caller, [hash]) => {
    const proposal = await ownProposal(caller, hash)
    if (proposal) return cancelProposal(caller, proposal)
    const review = await ownReview(caller, hash)
    // Otherwise its proposal would return to the inbox, and could be signed after all.
    const mandate = mandateOf(review)
    if (mandate) await withdrawProposal(mandate.id)
    else if (isUndecided(review)) await cancel(review, 'The requester cancelled it.')
    if (isSigned((await ownReview(caller, hash)).state)) throw alreadySigned()
  }),

  ...proposalMethods,
}
