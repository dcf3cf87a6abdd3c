import type { Address } from 'viem'
import { parse } from '../../core/action/parse.ts'
import { codes, RpcError } from '../../core/action/rpc-error.ts'
import type { z } from '../../core/action/zod.ts'
import { admit } from '../../signing/intake.ts'
import { outcomeOf } from '../../signing/outcome.ts'
import type { Page } from '../../signing/queue/questions.ts'
import type { Subject } from '../../storage/review.ts'
import type { Connection } from '../../storage/settings/sites.ts'

/** `requester` is the origin that the browser reported, or an authenticated agent. `callId` is this call's key. */
export type Caller = Connection & { requester: string; callId: string; page?: Page }

export type Method = (caller: Caller, params: unknown) => Promise<unknown>

export function method<Schema extends z.ZodType>(
  schema: Schema,
  handle: (caller: Caller, params: z.output<Schema>) => unknown,
): Method {
  return async (caller, params) => handle(caller, parse(schema, params, 'params'))
}

/** The account that a request may use: the one that it names, or the site's current one. */
export function accountFor({ accounts, chains }: Caller, named?: Address): Address {
  const [current] = accounts
  if (!current) throw new RpcError(codes.unauthorized, 'This site is not connected. Call eth_requestAccounts first.')
  if (named && !accounts.includes(named)) {
    const relation = chains ? 'granted to this agent' : 'connected to this site'
    throw new RpcError(codes.unauthorized, `The account ${named} is not ${relation}.`)
  }
  return named ?? current
}

type ScopeOverrides = { account?: Address; chainId?: number; intentId?: string }

/** Whatever a request does not name defaults to the caller's current account and chain, and to an intent of its own. */
export function scopeOf(caller: Caller, { account, chainId, intentId }: ScopeOverrides = {}) {
  return {
    requester: caller.requester,
    intentId: intentId ?? caller.callId,
    chainId: chainId ?? caller.chain.id,
    account: accountFor(caller, account),
  }
}

/** Queues a review of the subject, and resolves once it has been signed. */
export async function requestReview(caller: Caller, subject: Subject, overrides?: ScopeOverrides) {
  return outcomeOf(await admit({ ...scopeOf(caller, overrides), callId: caller.callId, subject }))
}
