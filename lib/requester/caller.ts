import type { Address } from 'viem'
import { parse } from '../action/parse.ts'
import { codes, RpcError } from '../action/rpc-error.ts'
import type { z } from '../action/zod.ts'
import { admit } from '../review/intake.ts'
import { outcomeOf } from '../review/outcome.ts'
import type { Connection } from '../settings/sites.ts'
import type { Subject } from '../store/review.ts'

/** One call of a requester. `requester` is what the browser reported or a credential proved, and `request` is unique to the call. */
export type Caller = Connection & { requester: string; request: string }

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
    const standing = chains ? 'granted to this agent' : 'connected to this site'
    throw new RpcError(codes.unauthorized, `The account ${named} is not ${standing}.`)
  }
  return named ?? current
}

type Choices = { account?: Address; chainId?: number; intentId?: string }

/** Has the wallet bind and review a subject, and waits for its signature. */
export async function review(caller: Caller, subject: Subject, { account, chainId, intentId }: Choices = {}) {
  const { requester, request, chain } = caller
  const asker = {
    requester,
    intentId: intentId ?? request,
    chainId: chainId ?? chain.id,
    account: accountFor(caller, account),
  }
  return outcomeOf(await admit({ ...asker, request, subject }))
}
