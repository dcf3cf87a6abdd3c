import type { Hex } from 'viem'
import { type Json, toJson } from '../action/json.ts'
import { parse, quote } from '../action/parse.ts'
import { passkeyProofSchema } from '../action/passkey.ts'
import { codes, invalidParams, RpcError } from '../action/rpc-error.ts'
import { z } from '../action/zod.ts'
import { minutesToLock } from '../settings/preferences.ts'
import { isUnlocked, postponeLock, requirePasswordKey, verifyPassword } from '../vault/lock.ts'
import type { Authority, Definition } from './message.ts'
import type { messages } from './messages/table.ts'
import { windowMessages } from './messages/window.ts'

type Messages = typeof messages & typeof windowMessages
export type OwnerMessage = keyof Messages
export type OwnerParams<Type extends OwnerMessage> = Parameters<Messages[Type]['run']>[0]
export type OwnerResult<Type extends OwnerMessage> = Json<Awaited<ReturnType<Messages[Type]['run']>>>

const named = (table: Record<string, Definition>, type: string) =>
  Object.hasOwn(table, type) ? table[type] : undefined

const envelope = z.strictObject({
  type: z.string(),
  params: z.unknown().default({}),
  password: z.string().optional(),
  passkey: passkeyProofSchema.optional(),
})

/** The password proves more than being unlocked does, so it is accepted for either. */
async function requireAuthority(authority: Authority, password: string | undefined): Promise<void> {
  if (authority === 'none' || (authority === 'unlocked' && (await isUnlocked()))) return
  if (password !== undefined) await verifyPassword(password)
  else if (authority === 'unlocked') await requirePasswordKey()
  else throw new RpcError(codes.unauthorized, 'This needs your password.')
}

/** The command has taken effect, so a failure here must not be reported as the command's own. */
async function afterCommand(): Promise<void> {
  await postponeLock(await minutesToLock())
  await (await import('../requester/connections.ts')).connectionsChanged()
}

/** The caller must have established that the sender is a page of the extension. */
export async function dispatch(input: unknown, mayCommand = true): Promise<unknown> {
  const { type, params, password, passkey } = parse(envelope, input, 'message')
  const definition = named(windowMessages, type) ?? named((await import('./messages/table.ts')).messages, type)
  if (!definition) throw new RpcError(codes.unsupportedMethod, `There is no owner message ${quote(type)}.`)
  if (definition.isCommand && !mayCommand) throw invalidParams(`${type} is a command, and cannot be repeated.`)
  await requireAuthority(definition.authority, password)
  const run = (passkeyKey?: Hex) => definition.run(params, passkeyKey)
  const result = (await definition.isGuarded(params))
    ? await (await import('./passkey-gate.ts')).behindPasskey({ type, params }, passkey, run)
    : await run()
  if (definition.isCommand) await afterCommand().catch(console.error)
  return toJson(result ?? null)
}

export const dispatchQuery = (input: unknown) => dispatch(input, false)
