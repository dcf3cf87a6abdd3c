import { useMemo, useState } from 'react'
import { askPasskey } from '../../lib/api/owner/authenticator.ts'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { QueueView, Screen } from '../../lib/api/owner/screen.ts'
import { firstViewOf } from '../../lib/core/card/first-view.ts'
import { DeviceDigests } from '../devices/digests.tsx'
import { KindTag } from '../devices/kind-tag.tsx'
import { useAction } from '../hooks/use-action.ts'
import { useHasPassed } from '../hooks/use-seconds-left.ts'
import { Heading } from '../ui/heading.tsx'
import { Warnings } from '../values/rows.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { CardDetails } from './card-details.tsx'
import { StaleNotice, WatchOnlyNotice } from './card-notices.tsx'
import { CardRows, Steps, Venue } from './card-rows.tsx'
import { Countdown } from './countdown.tsx'
import { ConfirmButton, Decision, DecisionButton } from './decision.tsx'
import { DiffBox, RoutineChanges } from './diff-box.tsx'
import { AllowanceEditor, type Editor, FeeEditor } from './edits.tsx'
import { FeeBar, NoFeeBar } from './fee-bar.tsx'
import { FlowBox } from './flow-box.tsx'
import { ChainName, Frame } from './frame.tsx'
import { GuardOffer } from './guard-offer.tsx'
import { QueuePager } from './pager.tsx'
import { useSeen } from './use-seen.ts'
import { useWarnings } from './use-warnings.ts'
import { useValuation } from './valuation.ts'

/** Its parent keys it by the review hash, so that nothing ticked or typed carries over to another card. */
export function ReviewCard({ view, screen }: { view: QueueView; screen: Extract<Screen, { kind: 'review' }> }) {
  const { id } = view
  const { card, diff, status, stale, passkeys } = screen
  const { fee, allowances, guard } = card.edits
  const [acknowledged, setAcknowledged] = useState(false)
  const [editor, setEditor] = useState<Editor>()
  const deciding = useAction()
  const editingFee = useAction()
  const editingAllowance = useAction()
  const guarding = useAction()
  const expired = useHasPassed(card.expiresAt)

  const first = useMemo(() => firstViewOf(card), [card])
  const valuation = useValuation(card)
  const warnings = useWarnings(card, valuation.warnings)

  const boxEnd = useSeen()
  const isDangerous = warnings.some(({ tone }) => tone === 'danger')
  const isOpen = status === 'open'
  const isWatched = card.signer?.kind === 'watch'
  const device = card.signer?.kind === 'watch' ? undefined : card.signer
  const hasChanges = diff.changes.length > 0
  const editorProps = (which: Editor) => ({
    id,
    action: which === 'fee' ? editingFee : editingAllowance,
    open: editor === which,
    setOpen: (open: boolean) => setEditor(open ? which : undefined),
  })

  async function approve() {
    const proofs = passkeys ? [await askPasskey(card.reviewHash, passkeys)] : []
    await callOwner('review.approve', { review_hash: card.reviewHash, proofs })
  }

  function whyDisabled() {
    if (status === 'stale' || isWatched) return undefined
    if (status === 'signing') return device ? 'Checking once more…' : 'Checking once more, then signing…'
    if (expired) return 'This review has expired.'
    if (passkeys && deciding.busy) return 'Waiting for your passkey…'
    if (editingFee.busy || editingAllowance.busy || guarding.busy) return 'Preparing the new card…'
    // An allowance that has been typed but not applied would not be signed, which the owner might not expect.
    if (typeof editor === 'number') return 'Apply or cancel the new allowance first.'
    // Whatever the order of the lines, a requester could pad them until the one that matters is out of sight.
    if (boxEnd.isSeen === false) return 'Scroll down to see all that this does.'
    if (hasChanges && !acknowledged) return 'Confirm in the list of changes that you have read them.'
    return undefined
  }
  const hint = whyDisabled()
  const diffBox = hasChanges && (
    <DiffBox
      {...diff}
      acknowledged={isWatched ? undefined : acknowledged}
      onAcknowledge={isOpen ? setAcknowledged : undefined}
    />
  )

  return (
    <Frame
      data-card={card.kind}
      data-id={id}
      data-review-hash={card.reviewHash}
      data-status={status}
      data-danger={isDangerous ? '' : undefined}
      data-reason={stale?.reason}
      data-signer={card.signer?.kind}
      requester={card.requester}
      context={
        <>
          <ChainName {...card} /> · {status === 'stale' ? 'no longer valid' : <Countdown expiresAt={card.expiresAt} />}{' '}
          {card.signer && <KindTag kind={card.signer.kind} />}
        </>
      }
      pager={<QueuePager view={view} />}
      footer={
        <Decision id={id} error={deciding.error} hint={hint} isDangerous={isDangerous && status !== 'stale'}>
          {status === 'stale' ? (
            <DecisionButton
              look="primary"
              busy={deciding.busy}
              onPress={() => deciding.run(() => callOwner('review.again', { id }))}
              data-again
            >
              Review again
            </DecisionButton>
          ) : isWatched ? null : (
            <ConfirmButton
              subject={[screen, warnings]}
              action={deciding}
              confirm={approve}
              disabled={hint !== undefined || !boxEnd.isSeen}
              busy={status === 'signing'}
              isDangerous={isDangerous}
            >
              {passkeys ? 'Approve with passkey' : device ? 'Approve, then sign' : 'Approve'}
            </ConfirmButton>
          )}
        </Decision>
      }
      pinned={
        <>
          {first.fee ? (
            <FeeBar fee={first.fee} valuation={valuation}>
              {isOpen && fee && <FeeEditor {...editorProps('fee')} fee={fee} valuation={valuation} />}
            </FeeBar>
          ) : (
            card.kind === 'message' && <NoFeeBar />
          )}
          {stale ? <StaleNotice signer={card.signer} {...stale} /> : isWatched && <WatchOnlyNotice />}
        </>
      }
    >
      <div className="card-title">
        <Heading>
          <UntrustedText text={card.title} />
        </Heading>
        {first.venue && <Venue row={first.venue} />}
      </div>
      {first.steps && <Steps row={first.steps} />}
      <Warnings warnings={warnings} />
      <FlowBox blocks={first.blocks} valuation={valuation}>
        {isOpen &&
          allowances.map((allowance) => (
            <AllowanceEditor
              key={allowance.call}
              {...editorProps(allowance.call)}
              allowance={allowance}
              oneOfMany={allowances.length > 1}
            />
          ))}
      </FlowBox>
      <div className="box-end" ref={boxEnd.marker} data-box-end />
      {diffBox}
      <CardRows view={first} feeds={valuation.feeds} />
      {isOpen && guard && <GuardOffer id={id} action={guarding} />}
      {device && status !== 'stale' && <DeviceDigests {...device} />}
      <CardDetails card={card} details={first.details}>
        {!hasChanges && <RoutineChanges changes={diff.quiet} />}
      </CardDetails>
    </Frame>
  )
}
