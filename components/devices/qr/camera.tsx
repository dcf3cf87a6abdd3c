import { useEffect, useEffectEvent, useRef, useState } from 'react'
import { browser } from 'wxt/browser'
import { Button } from '../../ui/button.tsx'
import { Notice } from '../../ui/notice.tsx'
import { textInPicture } from './pixels.ts'

const faults = {
  denied:
    "Countersign may not use the camera. Allow it in the browser's settings, and allow the browser in your system's privacy settings.",
  missing: 'No camera was found. Connect one.',
  busy: 'The camera would not start. Close any other program that is using it.',
  lost: 'The camera has stopped. Check its cable.',
}
type Fault = keyof typeof faults

function faultOf({ name }: Error): Fault {
  if (name === 'NotAllowedError' || name === 'SecurityError') return 'denied'
  return name === 'NotFoundError' || name === 'OverconstrainedError' ? 'missing' : 'busy'
}

/** A review window has no address bar, where the owner would otherwise undo a refusal. */
const openPermissions = () =>
  browser.tabs.create({ url: `chrome://settings/content/siteDetails?site=${encodeURIComponent(location.origin)}` })

const lookEveryMs = 60
const maxWidth = 960

type ViewfinderProps = { deviceId: string | undefined; onText(text: string): void }
type ViewfinderEvents = { onStarted(deviceId: string | undefined): void; onFault(fault: Fault): void }

/** Holds the camera for exactly as long as it is mounted. */
function Viewfinder({ deviceId, ...events }: ViewfinderProps & ViewfinderEvents) {
  const video = useRef<HTMLVideoElement>(null)
  const [isLive, setLive] = useState(false)
  const onText = useEffectEvent(events.onText)
  const onStarted = useEffectEvent(events.onStarted)
  const onFault = useEffectEvent(events.onFault)

  useEffect(() => {
    const element = video.current
    if (!element) return
    let isWanted = true
    let timer: ReturnType<typeof setTimeout> | undefined

    const look = () => {
      const { videoWidth: width, videoHeight: height } = element
      try {
        const text = width > 0 && textInPicture(element, width, height, Math.min(1, maxWidth / width))
        if (text) onText(text)
      } finally {
        timer = setTimeout(look, lookEveryMs)
      }
    }
    const opening = navigator.mediaDevices.getUserMedia({
      video: { width: { ideal: 1280 }, height: { ideal: 720 }, ...(deviceId && { deviceId: { exact: deviceId } }) },
    })
    opening.then(
      (stream) => {
        if (!isWanted) return
        const [track] = stream.getVideoTracks()
        track?.addEventListener('ended', () => onFault('lost'))
        element.srcObject = stream
        // With the `autoplay` attribute, Chromium would pause the picture whenever it is scrolled out of view.
        element.play().catch(() => isWanted && onFault('busy'))
        onStarted(track?.getSettings().deviceId)
        look()
      },
      (error) => isWanted && onFault(faultOf(error)),
    )
    return () => {
      isWanted = false
      clearTimeout(timer)
      // The browser may still be asking for permission, and the camera must be let go if that is then given.
      opening.then(
        (stream) => {
          for (const track of stream.getTracks()) track.stop()
        },
        () => undefined,
      )
    }
  }, [deviceId])

  return (
    <div className="qr-viewfinder">
      <video ref={video} muted playsInline aria-label="The camera's picture" onPlaying={() => setLive(true)} />
      {!isLive && <p>Starting the camera. Allow it if the browser asks.</p>}
    </div>
  )
}

type CameraProps = Pick<ViewfinderProps, 'onText'> & { isOn: boolean; onSwitch(isOn: boolean): void }

/** A camera that fails switches itself off and says why, so that the button that starts it also tries it again. */
export function Camera({ isOn, onSwitch, onText }: CameraProps) {
  const [fault, setFault] = useState<Fault>()
  const [chosen, setChosen] = useState<string>()
  const [another, setAnother] = useState<string>()

  /** With no `current`, the browser's default camera was asked for, which it lists first. */
  async function findAnother(current: string | undefined) {
    const devices = await navigator.mediaDevices.enumerateDevices()
    const ids = devices.filter(({ kind }) => kind === 'videoinput').map(({ deviceId }) => deviceId)
    setAnother(ids.length > 1 ? ids[(Math.max(0, ids.indexOf(current ?? '')) + 1) % ids.length] : undefined)
  }
  function started(deviceId: string | undefined) {
    setFault(undefined)
    findAnother(deviceId)
  }
  function failed(cause: Fault) {
    setFault(cause)
    findAnother(chosen)
    setChosen(undefined)
    onSwitch(false)
  }
  function change() {
    setChosen(another)
    onSwitch(true)
  }

  return (
    <>
      {isOn && <Viewfinder deviceId={chosen} onText={onText} onStarted={started} onFault={failed} />}
      {!isOn && fault && (
        <Notice tone="caution" role="alert">
          {faults[fault]} Then press “Use camera”. An image or the code's text works without one.
          {fault === 'denied' && (
            <div>
              <Button look="link" onClick={openPermissions}>
                Open the browser's settings
              </Button>
            </div>
          )}
        </Notice>
      )}
      {another && (isOn || fault) && (
        <Button look="link" onClick={change}>
          Use another camera
        </Button>
      )}
    </>
  )
}
