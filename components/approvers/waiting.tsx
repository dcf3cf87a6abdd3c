import type { Row } from '../../lib/card/model.ts'
import { callOwner } from '../../lib/owner/client.ts'
import type { InboxItem } from '../../lib/review/inbox/view.ts'
import { useAction } from '../hooks/use-action.ts'
import { Opener } from '../settings/section.tsx'
import { Button } from '../ui/button.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { Foreign } from '../values/foreign.tsx'
import { Rows } from '../values/rows.tsx'
import { times } from '../values/times.ts'
import { AddApproval, Discard, Loosen, ShareRequest } from './dialogs.tsx'
import { progressOf, type Quorum } from './progress.ts'

const approverRows = ({ approvers }: Quorum): Row[] =>
  approvers.map(({ hasSigned, ...value }) => ({
    label: 'Approver',
    value,
    remarks: [hasSigned ? { text: 'signed', tone: 'good' } : { text: 'not yet', tone: 'plain' }],
  }))

export function Waiting({ item }: { item: InboxItem & { quorum: Quorum } }) {
  const { id, hash, title, rows, requester, chain, deadline, setback, isPolicyChange, quorum } = item
  const { run, busy, error } = useAction()
  const finish = isPolicyChange ? (
    <Opener look="primary" dialog={<Loosen id={id} />}>
      Apply
    </Opener>
  ) : (
    <Button look="primary" busy={busy} onClick={() => run(() => callOwner('inbox.open', { ids: [id] }))}>
      Review
    </Button>
  )
  return (
    <article className="group petition" data-proposal={hash}>
      <h2>
        <Foreign text={title} />
      </h2>
      <p className="muted">
        <Foreign
          text={`${requester === 'owner' ? 'You' : requester} · ${chain} · until ${times.withoutYear.format(deadline * 1000)}`}
        />
      </p>
      <Rows rows={[...rows, { label: 'Request hash', value: { type: 'hex', hex: hash } }]} />
      <h3>{progressOf(quorum)}</h3>
      <Rows rows={approverRows(quorum)} />
      {setback && (
        <Notice tone="caution">
          <Foreign text={`Not signed last time. ${setback}`} />
        </Notice>
      )}
      <ErrorNotice error={error} />
      <div className="actions">
        <Opener of={title} dialog={<Discard id={id} />}>
          Reject
        </Opener>
        <Opener look="secondary" dialog={<ShareRequest id={id} />}>
          Send the request
        </Opener>
        {quorum.missing === 0 ? (
          finish
        ) : (
          <Opener look="primary" dialog={<AddApproval id={id} />}>
            Add an approval
          </Opener>
        )}
      </div>
    </article>
  )
}
