import { useEffect, useEffectEvent, useState } from 'react'
import { browser } from 'wxt/browser'
import { describeError } from '../../hooks/use-action.ts'
import { Button } from '../../ui/button.tsx'
import { ErrorNotice } from '../../ui/notice.tsx'
import type { SigningProps } from '../props.ts'
import { carry, type Stage } from './carry.ts'
import { LedgerFailure, type Reason } from './failures.ts'
import { chosenChannel } from './hid.ts'
import { openingWords, Progress } from './progress.tsx'

const stageWords: Record<Stage, string> = {
  finding: 'Looking for your Ledger…',
  opening: openingWords,
  asking: 'Check and sign it on your Ledger.',
  delivering: 'Signed. Checking the signature…',
}

/** Chromium shows its list of devices beside the toolbar, and the review window has none. */
const openChooser = () => window.open('/ledger.html', '_blank', 'noopener')

function Failure({ reason, message, onRetry }: { reason?: Reason; message: string; onRetry(): void }) {
  const canChoose = reason === 'absent' || reason === 'otherDevice'
  const onChosen = useEffectEvent(() => {
    void browser.windows.update(browser.windows.WINDOW_ID_CURRENT, { focused: true })
    onRetry()
  })
  useEffect(() => {
    const channel = new BroadcastChannel(chosenChannel)
    channel.onmessage = () => onChosen()
    return () => channel.close()
  }, [])

  return (
    <>
      <ErrorNotice error={message} />
      {reason !== 'domainOnly' && reason !== 'tooLong' && (
        <div className="button-row">
          {canChoose && <Button onClick={openChooser}>Choose a Ledger</Button>}
          <Button look="primary" autoFocus onClick={onRetry}>
            Try again
          </Button>
        </div>
      )}
    </>
  )
}

/** One try at one step. It starts when it appears, and ends when it leaves the screen. */
function Attempt({ onRetry, ...props }: SigningProps & { onRetry(): void }) {
  const [stage, setStage] = useState<Stage>('finding')
  const [failure, setFailure] = useState<{ reason?: Reason; message: string }>()
  const start = useEffectEvent((signal: AbortSignal) =>
    carry(props, signal, setStage).catch((error) => {
      if (signal.aborted) return
      setFailure(error instanceof LedgerFailure ? error : { message: describeError(error) })
    }),
  )
  useEffect(() => {
    const leaving = new AbortController()
    void start(leaving.signal)
    return () => leaving.abort()
  }, [])

  return (
    <div className="ledger" data-ledger={failure ? 'failed' : stage}>
      <Progress words={failure ? undefined : stageWords[stage]} />
      {failure && <Failure reason={failure.reason} message={failure.message} onRetry={onRetry} />}
    </div>
  )
}

export function LedgerSigning(props: SigningProps) {
  const [tries, setTries] = useState(0)
  return <Attempt key={`${props.request.request} ${tries}`} {...props} onRetry={() => setTries(tries + 1)} />
}
