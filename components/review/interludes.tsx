import type { ComponentChildren } from 'preact'
import { browser } from 'wxt/browser'
import { callOwner } from '../../lib/owner/client.ts'
import type { QueueView, Screen } from '../../lib/prompts/screen.ts'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { Hero } from '../ui/heading.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Foreign } from '../values/foreign.tsx'
import { Rows } from '../values/rows.tsx'
import { UnlockForm } from '../vault/unlock-form.tsx'
import { Decision, DecisionButton } from './decision.tsx'
import { Frame } from './frame.tsx'
import { QueuePager } from './pager.tsx'

// What the window shows while a request cannot be drawn yet. Each can be rejected, and none approved.

function Interlude({ view, children }: { view: QueueView; children: ComponentChildren }) {
  return (
    <Frame
      data-screen={view.screen.kind}
      requester={view.requester}
      pager={<QueuePager view={view} />}
      footer={<Decision id={view.id} />}
    >
      <div className="stack interlude">{children}</div>
    </Frame>
  )
}

export function Unlock({ view }: { view: QueueView }) {
  return (
    <Interlude view={view}>
      <Hero symbol="mark" title="Unlock to see this request">
        Unlocking approves nothing. You will see what is asked first.
      </Hero>
      <UnlockForm />
    </Interlude>
  )
}

export function Checking({ view }: { view: QueueView }) {
  return (
    <Interlude view={view}>
      <Hero symbol="spinner" title="Checking this request">
        Countersign works out for itself what it would do.
      </Hero>
    </Interlude>
  )
}

export function NoWallet({ view }: { view: QueueView }) {
  return (
    <Interlude view={view}>
      <Hero symbol="mark" title="There is no wallet to use yet">
        Finish setting up Countersign before you answer this request.
      </Hero>
      <Button look="primary" onClick={() => browser.runtime.openOptionsPage()}>
        Set up Countersign
      </Button>
    </Interlude>
  )
}

export function Waiting({ view, screen }: { view: QueueView; screen: Extract<Screen, { kind: 'waiting' }> }) {
  const { review, title, rows, hash } = screen
  const { run, error } = useAction()
  return (
    <Interlude view={view}>
      <Hero symbol="clock" title="Waiting for an earlier transaction">
        This request comes next, once the one below is mined.
      </Hero>
      <section className="panel earlier" aria-labelledby="earlier-title">
        <h2 id="earlier-title">
          <Foreign text={title} />
        </h2>
        <Rows rows={hash ? [...rows, { label: 'Transaction', value: { type: 'hex', hex: hash } }] : rows} />
        <ErrorNotice error={error} />
        {hash && (
          <div className="button-row">
            <DecisionButton onPress={() => run(() => callOwner('activity.cancel', { id: review }))}>
              Cancel it
            </DecisionButton>
            <DecisionButton look="primary" onPress={() => run(() => callOwner('activity.speedUp', { id: review }))}>
              Speed it up
            </DecisionButton>
          </div>
        )}
      </section>
    </Interlude>
  )
}
