import { useEffect, useMemo, useState } from 'react'
import { encode } from 'uqr'
import { bringIntoView } from './bring-into-view.ts'
import { framesOf, type Resource } from './ur.ts'
import './qr.css'

/** The second of each pair is for a camera that cannot keep up. */
const frameMs = { usual: 200, slow: 600 }
const frameBytes = { usual: 200, small: 70 }

export type Pace = { isSlow: boolean; isCoarse: boolean }

/** The standard asks for a quiet zone of four modules. Lost frames are healed, so the least error correction will do. */
function QrCode({ text }: { text: string }) {
  const { size, data } = encode(text, { ecc: 'L', border: 4 })
  const modules = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : '')))
  return (
    <svg
      ref={bringIntoView}
      className="qr-code"
      viewBox={`0 0 ${size} ${size}`}
      role="img"
      aria-label="QR code of the request"
    >
      <path d={modules.join('')} />
    </svg>
  )
}

type AnimatedCodeProps = { resource: Resource; pace: Pace }

/** Each frame is made when it is due, so that a large request is shown as promptly as a small one. */
export function AnimatedCode({ resource, pace: { isSlow, isCoarse } }: AnimatedCodeProps) {
  const [bytes, ms] = [isCoarse ? frameBytes.small : frameBytes.usual, isSlow ? frameMs.slow : frameMs.usual]
  const frames = useMemo(() => framesOf(resource, bytes), [resource, bytes])
  const [text, setText] = useState<string>()

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined
    function advance() {
      setText(frames.next())
      if (frames.parts > 1) timer = setTimeout(advance, ms)
    }
    advance()
    return () => clearTimeout(timer)
  }, [frames, ms])

  const seconds = Math.ceil((frames.parts * ms) / 1000)
  return (
    <>
      {text ? <QrCode text={text} /> : <div className="qr-code" />}
      {seconds > 10 && (
        <p className="qr-note">
          This request has {frames.parts.toLocaleString('en')} frames, and takes at least{' '}
          {seconds < 120 ? `${seconds} seconds` : `${Math.floor(seconds / 60)} minutes`} to scan.
        </p>
      )}
    </>
  )
}
