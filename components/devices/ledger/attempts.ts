import { useCallback, useSyncExternalStore } from 'react'
import { codes, RpcError } from '../../../lib/core/action/rpc-error.ts'
import { describeError } from '../../hooks/use-action.ts'
import type { SigningProps } from '../props.ts'
import { carry, type Stage } from './carry.ts'
import { LedgerFailure, type Reason } from './failures.ts'

// A Ledger goes on showing a request when the owner turns to another card or locks the wallet. So the attempt outlives
// its screen, and the owner comes back to its outcome, and not to the same question a second time.

export type Failure = { reason?: Reason; message: string }
export type Attempt = { stage: Stage; failure?: Failure }

/** By request id. */
const attempts = new Map<string, Attempt>()
const changes = new EventTarget()
let running: { id: string; stopping: AbortController } | undefined

function update(id: string, attempt: Attempt): void {
  attempts.set(id, attempt)
  changes.dispatchEvent(new Event('change'))
}

/** A Ledger does one thing at a time, so this ends the attempt that is running. */
export function startAttempt(props: SigningProps): void {
  if (running) attempts.delete(running.id)
  running?.stopping.abort()
  const own = { id: props.request.request, stopping: new AbortController() }
  const { id, stopping } = own
  running = own
  update(id, { stage: 'finding' })
  carry(props, stopping.signal, (stage) => stopping.signal.aborted || update(id, { stage }))
    .catch((error) => {
      if (stopping.signal.aborted) return
      // A locked wallet takes no signature. `carry` has kept it, and the next attempt delivers it.
      if (error instanceof RpcError && error.code === codes.unauthorized) attempts.delete(id)
      else
        update(id, {
          stage: 'finding',
          failure: error instanceof LedgerFailure ? error : { message: describeError(error) },
        })
    })
    .finally(() => {
      if (running === own) running = undefined
    })
}

export const hasAttempt = (id: string) => attempts.has(id)

export function useAttempt(id: string): Attempt | undefined {
  const subscribe = useCallback((onChange: () => void) => {
    changes.addEventListener('change', onChange)
    return () => changes.removeEventListener('change', onChange)
  }, [])
  return useSyncExternalStore(subscribe, () => attempts.get(id))
}
