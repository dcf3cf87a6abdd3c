import type { Hex } from 'viem'
import { parse } from '../action/parse.ts'
import { z } from '../action/zod.ts'

/** What the sender must prove, beyond being a page of the extension. */
export type Authority = 'none' | 'unlocked' | 'password'

export type Definition<Params = unknown, Result = unknown> = {
  authority: Authority
  /** A command is the owner's own doing, and postpones the auto-lock. A query is repeated at each change. */
  isCommand: boolean
  /** Whether it needs a passkey as well, in a wallet that has one. */
  isGuarded(params: Params): Promise<boolean>
  run(params: Params, passkeyKey?: Hex): Promise<Result>
}

const definer =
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

export const query = definer(false)
export const command = definer(true)
/** A command that could weaken the wallet or give a secret away. */
export const guarded = definer(true, true)

export const nothing = z.strictObject({})
export const byId = z.strictObject({ id: z.string() })
