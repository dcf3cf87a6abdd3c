import { useRef, useState } from 'react'
import { bytesToHex } from 'viem'
import { invalidParams } from '../../../lib/core/action/rpc-error.ts'
import { describeError } from '../../hooks/use-action.ts'
import { textInImage } from './pixels.ts'
import { frameReader, framesIn, type Progress, type Resource, type Wanted } from './ur.ts'

export type ScanOptions = {
  wanted: Wanted
  /** Takes a whole UR, and throws to refuse it. */
  onRead(resource: Resource): unknown
}

const maxImages = 250

/** Gathers frames from the camera, images and text alike, so that one source can finish what another began. */
export function useScan({ wanted, onRead }: ScanOptions) {
  const [read] = useState(() => frameReader(wanted))
  const [progress, setProgress] = useState<Progress>()
  const [error, setError] = useState<string>()
  const [isBusy, setBusy] = useState(false)
  const [wasRefused, setRefused] = useState(false)
  /** A camera sees one code many times a second, and each must be judged only once. */
  const seen = useRef({ frame: '', resources: new Set<string>() })
  const turn = useRef({ last: Promise.resolve(), waiting: 0 })

  async function submit(resource: Resource) {
    seen.current.resources.add(bytesToHex(resource.cbor))
    setProgress(undefined)
    setError(undefined)
    setRefused(false)
    try {
      await onRead(resource)
    } catch (cause) {
      setRefused(true)
      throw cause
    }
  }

  /** Reads frames until a UR is accepted. A fault in one does not stop the rest, and a refusal outranks other faults. */
  async function take(frames: (() => string | Promise<string>)[]) {
    const refused = new Set<string>()
    let fault: unknown
    for (const frame of frames) {
      try {
        const result = read(await frame())
        if (!('cbor' in result)) {
          if (refused.size === 0) setProgress(result)
        } else if (!refused.has(bytesToHex(result.cbor))) {
          refused.add(bytesToHex(result.cbor))
          fault = undefined
          return await submit(result)
        }
      } catch (cause) {
        fault ??= cause
      }
    }
    if (fault) throw fault
  }

  function inTurn(task: () => Promise<unknown>) {
    turn.current.waiting++
    setBusy(true)
    turn.current.last = turn.current.last.then(async () => {
      setError(undefined)
      await task().catch((cause) => setError(describeError(cause)))
      setBusy(--turn.current.waiting > 0)
    })
  }

  function fromCamera(frame: string) {
    if (turn.current.waiting > 0 || frame === seen.current.frame) return
    seen.current.frame = frame
    try {
      const result = read(frame)
      if (!('cbor' in result)) {
        setProgress(result)
        if (!wasRefused) setError(undefined)
      } else if (!seen.current.resources.has(bytesToHex(result.cbor))) inTurn(() => submit(result))
    } catch (cause) {
      setError(describeError(cause))
    }
  }

  return {
    progress,
    error,
    isBusy,
    wasRefused,
    fromCamera,
    fromText: (text: string) => inTurn(async () => take(framesIn(text).map((frame) => () => frame))),
    fromImages: (files: File[]) =>
      inTurn(async () => {
        if (files.length > maxImages) throw invalidParams(`Choose at most ${maxImages} images at a time.`)
        await take(files.map((file) => () => textInImage(file)))
      }),
    /** Lets the camera offer a refused code once more, as when the worker was interrupted before it could judge it. */
    retry() {
      seen.current = { frame: '', resources: new Set() }
      setError(undefined)
      setRefused(false)
    },
  }
}
