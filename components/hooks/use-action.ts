import { useRef, useState } from 'preact/hooks'
import { RpcError } from '../../lib/action/rpc-error.ts'

export type Action = {
  /** Resolves to whether the task succeeded. A call made while another runs does nothing. */
  run: (task: () => Promise<unknown>) => Promise<boolean>
  busy: boolean
  error: string | undefined
}

export function describeError(error: unknown): string {
  if (error instanceof RpcError) return error.message
  console.error(error)
  return 'Countersign was interrupted before it could answer. Check what it shows now, then try again.'
}

export function useAction(): Action {
  // State lags by a render, and two events can arrive within one.
  const running = useRef(false)
  const [busy, setBusy] = useState(false)
  const [error, setError] = useState<string>()

  async function run(task: () => Promise<unknown>) {
    if (running.current) return false
    running.current = true
    setBusy(true)
    setError(undefined)
    try {
      await task()
      return true
    } catch (cause) {
      setError(describeError(cause))
      return false
    } finally {
      running.current = false
      setBusy(false)
    }
  }

  return { run, busy, error }
}
