import { useEffect, useEffectEvent, useSyncExternalStore } from 'react'
import { codes, RpcError } from '../../../lib/core/action/rpc-error.ts'
import { describeError } from '../../hooks/use-action.ts'
import type { SigningProps } from '../props.ts'
import { carry, type Stage } from './carry.ts'
import { LedgerFailure, type Reason } from './failures.ts'

// A Ledger goes on showing a request when the owner turns to another card or locks the wallet. So the attempt outlives
// its screen, and the owner comes back to its outcome, and not to the same question a second time.

export type Failure = { reason?: Reason; message: string }
type Attempt = { stage: Stage; failure?: Failure }

/** By request id. */
const attempts = new Map<string, Attempt>()
const changes = new EventTarget()

function subscribe(onChange: () => void) {
  changes.addEventListener('change', onChange)
  return () => changes.removeEventListener('change', onChange)
}

function update(id: string, attempt: Attempt | undefined): void {
  if (attempt) attempts.set(id, attempt)
  else attempts.delete(id)
  changes.dispatchEvent(new Event('change'))
}

const isLedgerFree = () => [...attempts.values()].every(({ stage, failure }) => failure || stage === 'delivering')

function start(props: SigningProps): void {
  const id = props.request.request
  update(id, { stage: 'finding' })
  carry(props, (stage) => update(id, { stage })).catch((error) => {
    // A locked wallet takes no signature. `carry` has kept it, and delivers it when the request is next on screen.
    if (error instanceof RpcError && error.code === codes.unauthorized) return void attempts.delete(id)
    update(id, {
      stage: 'finding',
      failure: error instanceof LedgerFailure ? error : { message: describeError(error) },
    })
  })
}

/** A Ledger does one thing at a time, so there is no `attempt` while it has another request. */
export function useAttempt(props: SigningProps) {
  const id = props.request.request
  const attempt = useSyncExternalStore(subscribe, () => attempts.get(id))
  const isFree = useSyncExternalStore(subscribe, isLedgerFree)
  const begin = useEffectEvent(() => start(props))
  const dueId = isFree && !attempt ? id : undefined
  useEffect(() => {
    if (dueId && !attempts.has(dueId)) begin()
  }, [dueId])
  return { attempt, isWaiting: !isFree && !attempt, retry: () => update(id, undefined) }
}
