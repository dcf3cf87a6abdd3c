import { invalidParams } from './rpc-error.ts'
import type { z } from './zod.ts'

/** Quotes, escapes and shortens untrusted text, so that it can stand inside one of the wallet's sentences. */
export function quote(text: string, limit = 80): string {
  return JSON.stringify(text.length > limit ? `${text.slice(0, limit)}…` : text)
}

function explainIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') return `has the unknown key ${quote(issue.keys[0] ?? '')}`
  if (issue.input === undefined) return 'is missing'
  return undefined
}

function formatPath(root: string, path: PropertyKey[]): string {
  const steps = path.map((key) => {
    if (typeof key === 'number') return `[${key}]`
    return /^\w{1,64}$/.test(String(key)) ? `.${String(key)}` : `[${quote(String(key))}]`
  })
  return root + steps.join('')
}

/** Parses input, or throws -32602 with the path of the first bad field. */
export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown, root: string): z.output<Schema> {
  const result = schema.safeParse(input, { error: explainIssue })
  if (result.success) return result.data
  const { issues } = result.error
  // A misspelt key is reported both as unknown and as missing. The first report is the more helpful.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]
  throw invalidParams(`${formatPath(root, issue?.path ?? [])}: ${issue?.message}`)
}

export const maxRequestBytes = 1024 * 1024

export function requireRequestSize(json: string): void {
  if (new TextEncoder().encode(json).length > maxRequestBytes) throw invalidParams('params: must be at most 1 MiB')
}
