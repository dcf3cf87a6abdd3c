import { callOwner } from '../../lib/api/owner/client.ts'
import type { QueueView } from '../../lib/api/owner/screen.ts'
import type { Card } from '../../lib/core/card/model.ts'
import { Countdown } from '../review/countdown.tsx'
import { Decision } from '../review/decision.tsx'
import { Frame } from '../review/frame.tsx'
import { QueuePager } from '../review/pager.tsx'
import { Heading } from '../ui/heading.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { DeviceDigests } from './digests.tsx'
import { signing } from './lazy.ts'
import { LoadingDevice } from './loading.tsx'
import { deviceNames, type SigningProps } from './props.ts'

type DeviceScreenProps = { view: QueueView; card: Card; request: SigningProps['request'] }

/** An approved request on its way to a device. This window only carries it: the worker judges what comes back. */
export function DeviceScreen({ view, card, request }: DeviceScreenProps) {
  const { id } = view
  const { device, index, steps, digests } = request
  const Signing = signing[device.kind]
  return (
    <Frame
      data-screen="device"
      data-id={id}
      data-review-hash={card.reviewHash}
      requester={card.requester}
      context={
        <>
          <UntrustedText text={card.chain} /> · <Countdown expiresAt={card.expiresAt} />
        </>
      }
      pager={<QueuePager view={view} />}
      footer={
        <Decision id={id}>
          {/* This fills the place where Approve was, so that a second click on it cannot land on Reject. */}
          <p className="device-waiting">Approved. Waiting for the device.</p>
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
          deliver={(answered, signature) => callOwner('review.deviceSigned', { id, request: answered, signature })}
        />
      </LoadingDevice>
      <DeviceDigests kind={device.kind} steps={[digests]} />
    </Frame>
  )
}
