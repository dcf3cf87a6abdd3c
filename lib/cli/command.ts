import { createRequire } from 'node:module'
import { type ParseArgsConfig, parseArgs } from 'node:util'
import { visible } from './terminal.ts'

export const exitCodes = { success: 0, refused: 1, badInput: 2 } as const
export type ExitCode = (typeof exitCodes)[keyof typeof exitCodes]

/** What each file in commands/ exports. Whatever it throws is printed, and the exit code is then 2. */
export type Run = (args: string[]) => Promise<ExitCode>

/** A mistake in the command line, which is answered with the command's usage. */
export class UsageError extends Error {}

/** The path is relative to dist/node/cli, where this file runs. */
export const packageVersion = (): string => createRequire(import.meta.url)('../../../package.json').version

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error))

/** Escapes the message, because it may quote file names or contents that hold terminal control characters. */
export function warn(message: string): void {
  console.error(`countersign: ${visible(message)}`)
}

/** Prints why a command was refused or a check failed, and returns the exit code for that. */
export function refuse(message: string): ExitCode {
  warn(message)
  return exitCodes.refused
}

type FlagTypes = NonNullable<ParseArgsConfig['options']>
type Flags<Options extends FlagTypes> = ReturnType<typeof parseArgs<{ options: Options }>>['values']

/**
 * Parses a command line that must have exactly the operands in `names`, and no flags other than `options`.
 * With `takesMore`, further operands are allowed.
 */
export function readArgs<const Names extends string[], const Options extends FlagTypes>(
  args: string[],
  names: Names,
  options: Options = {} as Options,
  { takesMore = false } = {},
): { flags: Flags<Options>; operands: { [Index in keyof Names]: string } } {
  try {
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true })
    if (positionals.length < names.length) throw new Error(`${names[positionals.length]} is missing`)
    if (positionals.length > names.length && !takesMore)
      throw new Error(`"${positionals[names.length]}" is one argument too many`)
    return { flags: values, operands: positionals as { [Index in keyof Names]: string } }
  } catch (error) {
    throw new UsageError(messageOf(error))
  }
}
