import type { Hex } from 'viem'
import { type Json, toJson } from '../../core/action/json.ts'
import { parse, quote } from '../../core/action/parse.ts'
import { passkeyProofSchema } from '../../core/action/passkey.ts'
import { codes, invalidParams, RpcError } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'
import { isUnlocked, postponeLock, requirePasswordKey, verifyPassword } from '../../keys/lock.ts'
import { minutesToLock } from '../../storage/settings/preferences.ts'
import { connectionsChanged } from '../requester/connections.ts'
import type { Authority, Definition } from './message.ts'
import { accountMessages } from './messages/accounts.ts'
import { activityMessages } from './messages/activity.ts'
import { agentMessages } from './messages/agents.ts'
import { allowanceMessages } from './messages/allowances.ts'
import { assetMessages } from './messages/assets.ts'
import { bookMessages } from './messages/book.ts'
import { decoderMessages } from './messages/decoders.ts'
import { guardMessages } from './messages/guard.ts'
import { inboxMessages } from './messages/inbox.ts'
import { journalMessages } from './messages/journal.ts'
import { lookUpMessages } from './messages/look-ups.ts'
import { nftMessages } from './messages/nfts.ts'
import { overviewMessages } from './messages/overview.ts'
import { passkeyMessages } from './messages/passkeys.ts'
import { payeeMessages } from './messages/payees.ts'
import { policyMessages } from './messages/policy.ts'
import { priceMessages } from './messages/prices.ts'
import { queueMessages } from './messages/queue.ts'
import { settingsMessages } from './messages/settings.ts'
import { siteMessages } from './messages/sites.ts'
import { vaultMessages } from './messages/vault.ts'
import { runWithPasskey } from './passkey-gate.ts'

const messages = {
  ...queueMessages,
  ...inboxMessages,
  ...payeeMessages,
  ...guardMessages,
  ...decoderMessages,
  ...lookUpMessages,
  ...siteMessages,
  ...agentMessages,
  ...assetMessages,
  ...overviewMessages,
  ...priceMessages,
  ...allowanceMessages,
  ...activityMessages,
  ...nftMessages,
  ...vaultMessages,
  ...accountMessages,
  ...passkeyMessages,
  ...bookMessages,
  ...policyMessages,
  ...settingsMessages,
  ...journalMessages,
}

type Messages = typeof messages
export type OwnerMessage = keyof Messages
export type OwnerParams<Type extends OwnerMessage> = Parameters<Messages[Type]['run']>[0]
export type OwnerResult<Type extends OwnerMessage> = Json<Awaited<ReturnType<Messages[Type]['run']>>>

const definitions = new Map<string, Definition>(Object.entries(messages))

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
  await connectionsChanged()
}

/** The caller must have established that the sender is a page of the extension. */
export async function dispatch(input: unknown, mayCommand = true): Promise<unknown> {
  const { type, params, password, passkey } = parse(envelope, input, 'message')
  const definition = definitions.get(type)
  if (!definition) throw new RpcError(codes.unsupportedMethod, `There is no owner message ${quote(type)}.`)
  if (definition.isCommand && !mayCommand) throw invalidParams(`${type} is a command, and cannot be repeated.`)
  await requireAuthority(definition.authority, password)
  const run = (passkeyKey?: Hex) => definition.run(params, passkeyKey)
  const result = await ((await definition.isGuarded(params)) ? runWithPasskey({ type, params }, passkey, run) : run())
  if (definition.isCommand) await afterCommand().catch(console.error)
  return toJson(result ?? null)
}

export const dispatchQuery = (input: unknown) => dispatch(input, false)
