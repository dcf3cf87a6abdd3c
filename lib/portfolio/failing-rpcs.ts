import type { Chain } from '../chain/rpc/chain.ts'
import { failureOf } from '../chain/rpc/health.ts'
import { hostWithoutKeys } from '../core/action/redact.ts'

/** `line` counts from 1 in the chain's list of RPCs. Neither `host` nor `cause` holds an API key. */
export type FailingRpc = { line: number; host: string; cause: string }

/** Operations that run at once all meet the same hiccup, so a failure must also have lasted this long. */
const minFailureMs = 10_000

export function failingRpcs({ rpcUrls }: Chain): FailingRpc[] {
  return rpcUrls.flatMap((url, index) => {
    const failure = failureOf(url)
    if (!failure || Date.now() - failure.since < minFailureMs) return []
    return [{ line: index + 1, host: hostWithoutKeys(url), cause: failure.cause }]
  })
}
