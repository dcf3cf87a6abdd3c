import type { ReactNode } from 'react'
import { browser } from 'wxt/browser'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Outline, QueueView, Screen } from '../../lib/api/owner/screen.ts'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { Heading, Hero } from '../ui/heading.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Rows } from '../values/rows.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { UnlockForm } from '../vault/unlock-form.tsx'
import { Decision, DecisionButton } from './decision.tsx'
import { Frame } from './frame.tsx'
import { QueuePager } from './pager.tsx'

// The screens for a request that has no card yet. The owner can reject the request here, but cannot approve it.

function PendingScreen({ view, children }: { view: QueueView; children: ReactNode }) {
  return (
    <Frame
      data-screen={view.screen.kind}
      requester={view.requester}
      pager={<QueuePager view={view} />}
      footer={<Decision id={view.id} />}
    >
      <div className="stack pending-screen">{children}</div>
    </Frame>
  )
}

export function Unlock({ view }: { view: QueueView }) {
  return (
    <PendingScreen view={view}>
      <Hero symbol="mark" title="Unlock to see this request">
        Unlocking approves nothing. You will see what is asked first.
      </Hero>
      <UnlockForm />
    </PendingScreen>
  )
}

export function Checking({ view }: { view: QueueView }) {
  return (
    <PendingScreen view={view}>
      <Hero symbol="spinner" title="Checking this request">
        Countersign works out for itself what it would do.
      </Hero>
    </PendingScreen>
  )
}

export function NoWallet({ view }: { view: QueueView }) {
  return (
    <PendingScreen view={view}>
      <Hero symbol="mark" title="There is no wallet to use yet">
        Finish setting up Countersign before you answer this request.
      </Hero>
      <Button look="primary" onClick={() => browser.runtime.openOptionsPage()}>
        Set up Countersign
      </Button>
    </PendingScreen>
  )
}

type OutlineProps = Outline & { caption: string; children?: ReactNode }

function OutlinePanel({ caption, title, rows, children }: OutlineProps) {
  return (
    <section className="panel earlier" aria-label={caption}>
      <h2>
        <span className="muted">{caption}: </span>
        <UntrustedText text={title} />
      </h2>
      <Rows rows={rows} />
      {children}
    </section>
  )
}

function Waiting({
  view,
  title,
  lead,
  children,
}: {
  view: QueueView
  title: string
  lead: string
  children: ReactNode
}) {
  const next = 'next' in view.screen && view.screen.next
  return (
    <PendingScreen view={view}>
      <Heading>{title}</Heading>
      <p className="muted">
        {lead} {view.requester === 'owner' && 'Closing this window does not discard it.'}
      </p>
      {next && <OutlinePanel caption="This request" {...next} />}
      {children}
    </PendingScreen>
  )
}

export function WaitingForEarlier({ view, screen }: { view: QueueView; screen: Extract<Screen, { kind: 'waiting' }> }) {
  const { review, isUnanswered, isWatched, title, rows, hash } = screen
  const { run, error } = useAction()
  const press = (type: 'activity.cancel' | 'activity.speedUp' | 'queue.show') => () =>
    run(() => callOwner(type, { id: review }))
  return (
    <Waiting
      view={view}
      title={isUnanswered ? 'An earlier request needs your answer' : 'Waiting for an earlier transaction'}
      lead={`This request gets its card once the earlier one is ${isUnanswered ? 'rejected or mined' : 'mined'}.`}
    >
      <OutlinePanel
        caption="Earlier"
        title={title}
        rows={hash ? [...rows, { label: 'Transaction', value: { type: 'hex', hex: hash } }] : rows}
      >
        <ErrorNotice error={error} />
        {isUnanswered && <Button onClick={press('queue.show')}>Show it</Button>}
        {hash && !isWatched && (
          <div className="button-row">
            <DecisionButton onPress={press('activity.cancel')}>Cancel it</DecisionButton>
            <DecisionButton look="primary" onPress={press('activity.speedUp')}>
              Speed it up
            </DecisionButton>
          </div>
        )}
      </OutlinePanel>
    </Waiting>
  )
}

export function WaitingForPooled({ view, screen }: { view: QueueView; screen: Extract<Screen, { kind: 'pooled' }> }) {
  const { run, error } = useAction()
  return (
    <Waiting
      view={view}
      title="Waiting for another wallet's transaction"
      lead="This request gets its card once that one is mined."
    >
      <OutlinePanel
        caption="Earlier"
        title="Sent from another wallet"
        rows={[{ label: 'Nonce', value: { type: 'text', text: String(screen.nonce) } }]}
      >
        <p className="muted">
          An RPC says that it is pending.{' '}
          {screen.isWatched
            ? 'This account is watch-only, so you can only see the card of a request that would replace it.'
            : 'If this request replaces it, that one is never carried out.'}
        </p>
        <ErrorNotice error={error} />
        <DecisionButton onPress={() => run(() => callOwner('review.displace', { id: view.id }))}>
          {screen.isWatched ? 'Show that card' : 'Replace it with this request'}
        </DecisionButton>
      </OutlinePanel>
    </Waiting>
  )
}
