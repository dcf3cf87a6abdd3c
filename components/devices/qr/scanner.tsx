import { useEffect, useEffectEvent, useRef, useState } from 'react'
import { Button } from '../../ui/button.tsx'
import { TextArea } from '../../ui/field.tsx'
import { Notice } from '../../ui/notice.tsx'
import { UntrustedText } from '../../values/untrusted-text.tsx'
import { bringIntoView } from './bring-into-view.ts'
import { Camera } from './camera.tsx'
import { type ScanOptions, useScan } from './use-scan.ts'
import './qr.css'

/** Takes what is pasted or dropped anywhere on the page. Text that is meant for a field is left to that field. */
function useTransfers(onImages: (files: File[]) => void, onText: (text: string) => void) {
  const take = useEffectEvent((event: Event, data: DataTransfer | null) => {
    const [files, text] = [[...(data?.files ?? [])], data?.getData('text/plain')]
    const isForField = event.target instanceof Element && event.target.matches('input, textarea')
    if (files.length === 0 && (isForField || !text)) return
    event.preventDefault()
    if (files.length > 0) onImages(files)
    else if (text) onText(text)
  })
  useEffect(() => {
    const mounted = new AbortController()
    const { signal } = mounted
    document.addEventListener('paste', (event) => take(event, event.clipboardData), { signal })
    document.addEventListener('drop', (event) => take(event, event.dataTransfer), { signal })
    document.addEventListener('dragover', (event) => event.preventDefault(), { signal })
    return () => mounted.abort()
  }, [])
}

type Source = 'camera' | 'text' | undefined

/** Reads a device's code from the camera, from images or from text. The camera is on only while it is the source. */
export function Scanner({ startWith, ...options }: ScanOptions & { startWith?: Source }) {
  const [source, setSource] = useState(startWith)
  const [text, setText] = useState('')
  const chooser = useRef<HTMLInputElement>(null)
  const scan = useScan(options)
  const { progress, error, isBusy } = scan
  useTransfers(scan.fromImages, scan.fromText)

  const toggle = (own: Source) => setSource(source === own ? undefined : own)
  const count = progress && `Read ${progress.read} of ${progress.parts} parts.`
  const hint = source === 'camera' ? '' : 'You can also paste or drop an image of the code here.'

  return (
    <div className="qr-scanner">
      {error && (
        <Notice tone="danger" role="alert" ref={bringIntoView}>
          <UntrustedText text={error} />
          {scan.wasRefused && source === 'camera' && (
            <div>
              <Button look="link" onClick={scan.retry}>
                Scan again
              </Button>
            </div>
          )}
        </Notice>
      )}
      {source !== 'text' && (
        <Camera
          isOn={source === 'camera'}
          onSwitch={(isOn) => setSource(isOn ? 'camera' : undefined)}
          onText={scan.fromCamera}
        />
      )}
      <div className="qr-progress">
        {progress && <progress value={progress.read} max={progress.parts} aria-label="Parts read" />}
        <p role="status">
          {isBusy
            ? 'Checking…'
            : count
              ? `${count} ${source === 'camera' ? 'Hold still.' : 'Add the other frames.'}`
              : hint}
        </p>
      </div>
      <div className="qr-sources">
        <Button look={startWith || source ? 'secondary' : 'primary'} onClick={() => toggle('camera')}>
          {source === 'camera' ? 'Stop camera' : 'Use camera'}
        </Button>
        <Button onClick={() => chooser.current?.click()}>Choose images</Button>
        <Button aria-expanded={source === 'text'} onClick={() => toggle('text')}>
          Paste text
        </Button>
      </div>
      <input
        ref={chooser}
        hidden
        type="file"
        accept="image/*"
        multiple
        onChange={({ currentTarget: input }) => {
          if (input.files?.length) scan.fromImages([...input.files])
          // The browser fires no change event if the same file is chosen again, unless the field is emptied first.
          input.value = ''
        }}
      />
      {source === 'text' && (
        <>
          <TextArea
            label="The code's text"
            hint="It begins with “UR:”. Paste all the frames of an animated code, in any order."
            rows={4}
            value={text}
            onChange={setText}
          />
          <Button look="primary" busy={isBusy} onClick={() => isBusy || scan.fromText(text)}>
            Read text
          </Button>
        </>
      )}
    </div>
  )
}
