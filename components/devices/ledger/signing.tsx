import { useEffect, useEffectEvent } from 'react'
import { browser } from 'wxt/browser'
import { Button } from '../../ui/button.tsx'
import { ErrorNotice } from '../../ui/notice.tsx'
import type { SigningProps } from '../props.ts'
import { type Failure, useAttempt } from './attempts.ts'
import type { Stage } from './carry.ts'
import { chosenChannel } from './hid.ts'
import { openingWords, Progress } from './progress.tsx'

const stageWords: Record<Stage, string> = {
  finding: 'Looking for your Ledger…',
  opening: openingWords,
  asking: 'Check and sign it on your Ledger.',
  delivering: 'Signed. Checking the signature…',
}

const waitingWords =
  'The Ledger still shows an earlier request. Answer it there, and reject it if you rejected it here. This one follows while its card is on screen.'

/** Chromium shows its list of devices beside the toolbar, and the review window has none. */
const openChooser = () => window.open('/ledger.html', '_blank', 'noopener')

function FailureView({ reason, message, onRetry }: Failure & { onRetry(): void }) {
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

export function LedgerSigning(props: SigningProps) {
  const { attempt, isWaiting, retry } = useAttempt(props)
  const { stage = 'finding', failure } = attempt ?? {}
  return (
    <div className="ledger" data-ledger={failure ? 'failed' : stage}>
      <Progress words={failure ? undefined : isWaiting ? waitingWords : stageWords[stage]} />
      {failure && <FailureView reason={failure.reason} message={failure.message} onRetry={retry} />}
    </div>
  )
}
