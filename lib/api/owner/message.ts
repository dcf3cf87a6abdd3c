import type { Hex } from 'viem'
import { parse } from '../../core/action/parse.ts'
import { z } from '../../core/action/zod.ts'

/** What the sender must prove, beyond being a page of the extension. */
export type Authority = 'none' | 'unlocked' | 'password'

export type Definition<Params = unknown, Result = unknown> = {
  authority: Authority
  /** A command is an action by the owner, so it postpones the auto-lock. A query may be rerun after every change. */
  isCommand: boolean
  /** Whether the message also needs a passkey, if the wallet has one enrolled. */
  isGuarded(params: Params): Promise<boolean>
  run(params: Params, passkeyKey?: Hex): Promise<Result>
}

const messageFactory =
  (isCommand: boolean, isGuarded = false) =>
  <Schema extends z.ZodType, Result>(
    authority: Authority,
    schema: Schema,
    handle: (params: z.output<Schema>, passkeyKey?: Hex) => Result | Promise<Result>,
    onlyIf: (params: z.output<Schema>) => boolean | Promise<boolean> = () => true,
  ): Definition<z.input<Schema>, Result> => ({
    authority,
    isCommand,
    isGuarded: async (params) => isGuarded && onlyIf(parse(schema, params, 'params')),
    run: async (params, passkeyKey) => handle(parse(schema, params, 'params'), passkeyKey),
  })

export const query = messageFactory(false)
export const command = messageFactory(true)
/** Defines a command that needs a passkey, because it could weaken the wallet or reveal a secret. */
export const guarded = messageFactory(true, true)

export const noParams = z.strictObject({})
export const byId = z.strictObject({ id: z.string() })
