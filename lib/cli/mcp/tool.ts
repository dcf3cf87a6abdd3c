import { z } from '../../action/zod.ts'
import type { Builder, Client, Scope } from '../../sdk/index.ts'

/** All that a tool can reach: the agent's own methods, and a builder on the newest block. */
export type Desk = { client: Client; open(scope: Scope): Promise<Builder> }

export type Tool = {
  title: string
  description: string
  /** Whether it leaves the owner's inbox as it is. */
  isReadOnly: boolean
  input: z.ZodObject
  run(desk: Desk, args: never, signal: AbortSignal): Promise<object>
}

/** An unknown argument is refused, so that a model never believes that one was heeded. */
export function tool<Shape extends z.ZodRawShape>(
  about: Omit<Tool, 'input' | 'run'>,
  shape: Shape,
  run: (desk: Desk, args: z.output<z.ZodObject<Shape, z.core.$strict>>, signal: AbortSignal) => Promise<object>,
): Tool {
  return { ...about, input: z.strictObject(shape), run }
}
