import { useEffect, useRef, useState } from 'react'
import { createPortal } from 'react-dom'
import { DecisionButton } from '../../review/decision.tsx'
import { Notice } from '../../ui/notice.tsx'
import type { SigningProps } from '../props.ts'
import { AnimatedCode, type Pace } from './animated-code.tsx'
import { Scanner } from './scanner.tsx'
import { readSignature, type SignRequest, signatureCode, writeSignRequest } from './sign-request.ts'
import type { Resource } from './ur.ts'
import './qr.css'

type RequestCodeProps = { request: SignRequest; pace: Pace }

/** The worker sends the request again after any change in the wallet, which must not start the animation over. */
function RequestCode({ request, pace }: RequestCodeProps) {
  const [resource] = useState(() => writeSignRequest(request))
  return <AnimatedCode resource={resource} pace={pace} />
}

function PaceOptions({ pace, onChange }: { pace: Pace; onChange(pace: Pace): void }) {
  const option = (name: keyof Pace, label: string) => (
    <label>
      <input type="checkbox" checked={pace[name]} onChange={() => onChange({ ...pace, [name]: !pace[name] })} />
      {label}
    </label>
  )
  return (
    <div className="qr-options">
      <span>Hard to scan?</span>
      {option('isSlow', 'Slower')}
      {option('isCoarse', 'Larger squares')}
    </div>
  )
}

export function QrSigning({ request: due, deliver, footer }: SigningProps) {
  const { request, device, step, index, steps } = due
  const [pace, setPace] = useState<Pace>({ isSlow: false, isCoarse: false })
  // Each step has a request id of its own, so the next step begins at its code, with the camera off.
  const [scanningFor, setScanningFor] = useState<string>()
  const isScanning = scanningFor === request

  // The owner may have scrolled down to compare, and the button that changes this part is in the footer.
  const part = useRef<HTMLDivElement>(null)
  const shown = `${request} ${isScanning}`
  useEffect(() => {
    if (shown) part.current?.scrollIntoView({ block: 'nearest' })
  }, [shown])

  if (device.kind !== 'qr' || step.kind === 'authorization') {
    return (
      <Notice tone="danger" role="alert">
        A QR signer cannot sign an authorisation (EIP-7702), which this request needs. Reject it, and use an account of
        another kind.
      </Notice>
    )
  }

  function onRead(resource: Resource) {
    const answer = readSignature(resource)
    // Some devices do not repeat the id. The worker still accepts only a signature of this very step.
    return deliver(answer.request ?? request, answer.signature)
  }

  const scanThis =
    index > 0
      ? `Signed ${index} of ${steps}. Scan the next code with the device.`
      : 'Scan this code with the device, and sign there.'
  return (
    <div className="qr-signing" ref={part}>
      <p role="status">{isScanning ? 'Scan the code that the device shows after signing.' : scanThis}</p>
      {isScanning ? (
        <Scanner key={request} wanted={signatureCode} onRead={onRead} startWith="camera" />
      ) : (
        <>
          <RequestCode key={request} request={{ ...due, device, step }} pace={pace} />
          <PaceOptions pace={pace} onChange={setPace} />
        </>
      )}
      {footer &&
        createPortal(
          <DecisionButton
            look={isScanning ? 'secondary' : 'primary'}
            onPress={() => setScanningFor(isScanning ? undefined : request)}
          >
            {isScanning ? 'Back to the code' : 'Scan the signature'}
          </DecisionButton>,
          footer,
        )}
    </div>
  )
}
