import { invalidParams } from './rpc-error.ts'

export const maxRequestBytes = 1024 * 1024

export function requireRequestSize(json: string): void {
  if (new TextEncoder().encode(json).length > maxRequestBytes) throw invalidParams('params: must be at most 1 MiB')
}
