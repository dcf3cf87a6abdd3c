import { parse } from '../action/parse.ts'
import { z } from '../action/zod.ts'

/** What the sender must prove, beyond being a page of the extension. */
export type Authority = 'none' | 'unlocked' | 'password'

export type Definition<Params = unknown, Result = unknown> = {
  authority: Authority
  /** A command is the owner's own doing, and postpones the auto-lock. A page repeats its queries by itself. */
  isCommand: boolean
  run(params: Params): Promise<Result>
}

const definer =
  (isCommand: boolean) =>
  <Schema extends z.ZodType, Result>(
    authority: Authority,
    schema: Schema,
    handle: (params: z.output<Schema>) => Result | Promise<Result>,
  ): Definition<z.input<Schema>, Result> => ({
    authority,
    isCommand,
    run: async (params) => handle(parse(schema, params, 'params')),
  })

export const query = definer(false)
export const command = definer(true)

export const nothing = z.strictObject({})
export const byId = z.strictObject({ id: z.string() })
