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

/** An error is about the `input` that its task was given, and goes when that is edited. */
export function useAction(input?: string): Action {
  // State lags by a render, and two events can arrive within one.
  const running = useRef(false)
  const [busy, setBusy] = useState(false)
  const [failure, setFailure] = useState<{ message: string; input: string | undefined }>()

  async function run(task: () => Promise<unknown>) {
    if (running.current) return false
    running.current = true
    setBusy(true)
    setFailure(undefined)
    try {
      await task()
      return true
    } catch (cause) {
      setFailure({ message: describeError(cause), input })
      return false
    } finally {
      running.current = false
      setBusy(false)
    }
  }

  return { run, busy, error: failure?.input === input ? failure?.message : undefined }
}
