import { type ReactNode, useState } from 'react'
import type { RefusalCard } from '../../lib/core/card/model.ts'
import { titleOfRule } from '../../lib/core/card/refusal-card.ts'
import type { RefusalNotice } from '../../lib/signing/queue/notices.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { LookUpOffer } from '../teaching/look-up-offer.tsx'
import { TeachRefused } from '../teaching/teach-refused.tsx'
import { Button } from '../ui/button.tsx'
import { Heading, Hero } from '../ui/heading.tsx'
import { Icon } from '../ui/icon.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Rows } from '../values/rows.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { AddAddresses } from './add-addresses.tsx'
import { ReviewHash } from './card-details.tsx'
import { FlowBox } from './flow-box.tsx'
import { ChainName, Frame } from './frame.tsx'
import { MakeException } from './make-exception.tsx'
import { Pager } from './pager.tsx'

const verdicts = {
  BLOCK: { tone: 'danger', icon: 'block', words: 'Blocked. This request was not signed.' },
  EXPIRE: { tone: 'caution', icon: 'clock', words: 'Expired. This request was not signed.' },
  MINED: { tone: 'danger', icon: 'alert', words: 'Mined outside the approved bounds.' },
  FAILED: { tone: 'danger', icon: 'alert', words: 'Approved, but not carried out.' },
  UNSURE: { tone: 'caution', icon: 'alert', words: 'Approved, but not seen to be mined.' },
  LATE: { tone: 'caution', icon: 'alert', words: 'Mined after all.' },
} as const

/** A device may have signed before the request ended, so these say only what the wallet did. */
const afterDevice: Partial<Record<keyof typeof verdicts, string>> = {
  BLOCK: 'Blocked. No signature left this wallet.',
  EXPIRE: 'Expired. No signature left this wallet.',
}

function Asked({ title, blocks, chainId }: NonNullable<RefusalCard['asked']> & { chainId?: number }) {
  return (
    <div className="asked">
      <h2>
        <span className="muted">What was asked: </span>
        <UntrustedText text={title} />
      </h2>
      <FlowBox blocks={blocks} valuation={{ chainId, priceOf: () => undefined }} />
    </div>
  )
}

export function RefusalView({
  notice: { id, card, unread, addresses, exception },
  pager,
}: {
  notice: RefusalNotice
  pager: ReactNode
}) {
  const { tone, icon, words } = verdicts[card.outcome]
  const advice = (
    <section className="panel" aria-labelledby="way-out">
      <h2 id="way-out">What you can do</h2>
      <p>
        <UntrustedText text={card.wayOut} />
      </p>
    </section>
  )
  const teaching = unread && <TeachRefused unread={unread} />
  return (
    <Frame
      data-card="refusal"
      data-id={id}
      data-reason={card.reason}
      data-review-hash={card.reviewHash}
      requester={card.requester}
      context={<ChainName {...card} />}
      pager={pager}
      footer={
        <div className="button-row">
          <Button onClick={() => window.close()} data-reject>
            Close
          </Button>
        </div>
      }
    >
      <div className="stack refusal">
        <p className={`verdict tone-${tone}`}>
          <Icon name={icon} />
          {(card.mayBeSigned && afterDevice[card.outcome]) || words}
        </p>
        <Heading>
          <UntrustedText text={card.title} />
        </Heading>
        <p className="cause">
          <UntrustedText text={card.cause} />
        </p>
        <Rows rows={card.rows} />
        {unread && 'lookUp' in unread && unread.lookUp === 'needsConsent' ? (
          <LookUpOffer advice={advice}>{teaching}</LookUpOffer>
        ) : (
          <>
            {advice}
            {teaching}
          </>
        )}
        {card.asked && <Asked {...card.asked} chainId={card.chainId} />}
        {exception && <MakeException id={id} requester={card.requester} />}
        {addresses && <AddAddresses id={id} requester={card.requester} offer={addresses} />}
      </div>
      <p className="refusal-code">
        <span>Reason</span> <code>{card.reason}</code>
      </p>
      {card.rule && (
        <p className="refusal-code" data-rule={card.rule}>
          <span>Rule</span> <span>{titleOfRule(card.rule)}</span>
        </p>
      )}
      {card.reviewHash && <ReviewHash hash={card.reviewHash} />}
    </Frame>
  )
}

function Refusals({ notices }: { notices: RefusalNotice[] }) {
  const [pagedTo, setPagedTo] = useState<string>()
  const ids = notices.map(({ id }) => id)
  const notice = notices.find(({ id }) => id === pagedTo) ?? notices[0]
  if (!notice) {
    return (
      <main className="window-empty">
        <Hero symbol="mark" title="No refusals to show" />
      </main>
    )
  }
  // The first page always shows the newest refusal. On any other page, a new refusal does not change what is shown.
  const show = (id: string) => setPagedTo(id === ids[0] ? undefined : id)
  const pager = <Pager noun="refusal" ids={ids} current={notice.id} show={show} />
  return <RefusalView key={notice.id} notice={notice} pager={pager} />
}

export function RefusalWindow({ requester }: { requester: string }) {
  const query = useOwnerQuery('refusals.list', { requester })
  return <Loaded query={query}>{(notices) => <Refusals notices={notices} />}</Loaded>
}
