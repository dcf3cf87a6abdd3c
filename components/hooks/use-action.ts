import { useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { RpcError } from '../../lib/core/action/rpc-error.ts'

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

/** Runs one task at a time for a button or a form. If `input` is given, an error is hidden once that text is edited. */
export function useAction(input?: string): Action {
  // State is updated only by the next render, and a second click can arrive before that.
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
      // Rendering at once removes a form that the task has closed, before another click can submit it again.
      flushSync(() => setBusy(false))
    }
  }

  return { run, busy, error: failure?.input === input ? failure?.message : undefined }
}
