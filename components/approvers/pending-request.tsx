import { callOwner } from '../../lib/api/owner/client.ts'
import type { Row } from '../../lib/core/card/model.ts'
import type { InboxItem } from '../../lib/inbox/view.ts'
import { useAction } from '../hooks/use-action.ts'
import { DialogButton } from '../settings/section.tsx'
import { Button } from '../ui/button.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { Rows } from '../values/rows.tsx'
import { times } from '../values/times.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { AddApproval, ApplyPolicyChange, RejectRequest, ShareRequest } from './dialogs.tsx'
import { progressOf, type Quorum } from './progress.ts'

const approverRows = ({ approvers }: Quorum): Row[] =>
  approvers.map(({ hasSigned, ...value }) => ({
    label: 'Approver',
    value,
    remarks: [hasSigned ? { text: 'signed', tone: 'good' } : { text: 'not yet', tone: 'plain' }],
  }))

export function PendingRequest({ item }: { item: InboxItem & { quorum: Quorum } }) {
  const { id, hash, title, rows, requester, chain, deadline, setback, isPolicyChange, quorum } = item
  const { run, busy, error } = useAction()
  const finish = isPolicyChange ? (
    <DialogButton look="primary" dialog={<ApplyPolicyChange id={id} />}>
      Apply
    </DialogButton>
  ) : (
    <Button look="primary" busy={busy} onClick={() => run(() => callOwner('inbox.open', { ids: [id] }))}>
      Review
    </Button>
  )
  return (
    <article className="group pending-request" data-proposal={hash}>
      <h2>
        <UntrustedText text={title} />
      </h2>
      <p className="muted">
        <UntrustedText
          text={`${requester === 'owner' ? 'You' : requester} · ${chain} · until ${times.withoutYear.format(deadline * 1000)}`}
        />
      </p>
      <Rows rows={[...rows, { label: 'Request hash', value: { type: 'hex', hex: hash } }]} />
      <h3>{progressOf(quorum)}</h3>
      <Rows rows={approverRows(quorum)} />
      {setback && (
        <Notice tone="caution">
          <UntrustedText text={`It did not go through last time. ${setback}`} />
        </Notice>
      )}
      <ErrorNotice error={error} />
      <div className="actions">
        <DialogButton of={title} dialog={<RejectRequest id={id} />}>
          Reject
        </DialogButton>
        <DialogButton look="secondary" dialog={<ShareRequest id={id} />}>
          Send the request
        </DialogButton>
        {quorum.missing === 0 ? (
          finish
        ) : (
          <DialogButton look="primary" dialog={<AddApproval id={id} />}>
            Add an approval
          </DialogButton>
        )}
      </div>
    </article>
  )
}
