import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { QueueView } from '../../lib/api/owner/screen.ts'
import { firstViewOf } from '../../lib/core/card/first-view.ts'
import type { Card } from '../../lib/core/card/model.ts'
import { CardDetails } from '../review/card-details.tsx'
import { CardRows } from '../review/card-rows.tsx'
import { Countdown } from '../review/countdown.tsx'
import { Decision } from '../review/decision.tsx'
import { FeeBar } from '../review/fee-bar.tsx'
import { FlowBox } from '../review/flow-box.tsx'
import { ChainName, Frame } from '../review/frame.tsx'
import { QueuePager } from '../review/pager.tsx'
import { useWarnings } from '../review/use-warnings.ts'
import { useValuation } from '../review/valuation.ts'
import { Heading } from '../ui/heading.tsx'
import { Rows, Warnings } from '../values/rows.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { DeviceDigests } from './digests.tsx'
import { signing } from './lazy.ts'
import { LoadingDevice } from './loading.tsx'
import { deviceNames, type SigningProps } from './props.ts'

type DeviceScreenProps = { view: QueueView; card: Card; request: SigningProps['request'] }

/** An approved request on its way to a device. This window only carries it: the worker judges what comes back. */
export function DeviceScreen({ view, card, request }: DeviceScreenProps) {
  const { id } = view
  const { device, index, steps, fields, digests } = request
  const [footer, setFooter] = useState<HTMLElement | null>(null)
  const first = firstViewOf(card)
  const valuation = useValuation(card)
  const warnings = useWarnings(card, valuation.warnings)
  const Signing = signing[device.kind]
  return (
    <Frame
      data-screen="device"
      data-id={id}
      data-review-hash={card.reviewHash}
      requester={card.requester}
      context={
        <>
          <ChainName {...card} /> · <Countdown expiresAt={card.expiresAt} />
        </>
      }
      pager={<QueuePager view={view} />}
      footer={
        <Decision id={id}>
          {/* This fills the place where Approve was, so that a second click on it cannot land on Reject. */}
          <div className="device-action" ref={setFooter} />
        </Decision>
      }
    >
      <div>
        <Heading>Sign on your {deviceNames[device.kind]}</Heading>
        <p className="muted">
          <UntrustedText text={card.title} />
          {steps > 1 && ` · signature ${index + 1} of ${steps}`}
        </p>
      </div>
      <LoadingDevice>
        <Signing
          request={request}
          footer={footer}
          deliver={(answered, signature) => callOwner('review.deviceSigned', { id, request: answered, signature })}
        />
      </LoadingDevice>
      <DeviceDigests kind={device.kind} steps={[[...fields, ...digests]]} />
      <section className="device-approved" aria-label="What you approved">
        <h2>What you approved</h2>
        <Warnings warnings={warnings} />
        <Rows rows={[first.venue, first.steps].filter((row) => row !== undefined)} hidesNamed />
        <FlowBox blocks={first.blocks} valuation={valuation} />
        {first.fee && <FeeBar fee={first.fee} valuation={valuation} />}
        <CardRows view={first} feeds={valuation.feeds} />
        <CardDetails card={card} details={first.details} />
      </section>
    </Frame>
  )
}
