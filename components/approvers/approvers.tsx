import type { Row } from '../../lib/core/card/model.ts'
import { withRoles } from '../../lib/core/card/stored-rows.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { download } from '../settings/download.ts'
import { useOverlay } from '../settings/overlay.tsx'
import { DialogButton, Empty, Group, Item, Section, Tile } from '../settings/section.tsx'
import { Button } from '../ui/button.tsx'
import { CopyButton } from '../ui/copy-button.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Rows } from '../values/rows.tsx'
import { times } from '../values/times.ts'
import { Cosign } from './dialogs.tsx'
import { PendingRequest } from './pending-request.tsx'
import './approvers.css'

/** The amounts and who gets them. A change of policy has neither, and its rows are the rules that change. */
function agreedRows(stored: Row[]): Row[] {
  const rows = withRoles(stored)
  const payment = rows.filter(({ flow, role }) => flow || role === 'recipient' || role === 'spender')
  const agreed =
    payment.length > 0 ? payment : rows.filter(({ role, value }) => role === 'contract' || value.type === 'foreign')
  // Remarks such as "first time" were true when the card was shown.
  return agreed.map(({ label, value }) => ({ label, value }))
}

function GivenApprovals() {
  const { close } = useOverlay()
  const query = useOwnerQuery('approvers.given', {})
  if (query.state !== 'ready' || query.data.length === 0) return null
  return (
    <Group title="Approvals that you gave. Send each back to who asked.">
      {query.data.map(({ id, title, rows, account, deadline, text }) => {
        const actions = (
          <>
            <CopyButton text={text}>Copy approval</CopyButton>
            <Button look="link" onClick={() => close(`Downloading ${download('approval', 'json', [text])}.`)}>
              Download
            </Button>
          </>
        )
        return (
          <Item
            key={id}
            picture={<Tile icon="check" />}
            name={title}
            tag={`until ${times.withoutYear.format(deadline * 1000)}`}
            actions={actions}
          >
            <Rows
              rows={[...agreedRows(rows), { label: 'Their account', value: { type: 'address', address: account } }]}
            />
          </Item>
        )
      })}
    </Group>
  )
}

export function Approvers() {
  const cosign = (
    <DialogButton look="secondary" dialog={<Cosign />}>
      Approve for someone else
    </DialogButton>
  )
  return (
    <Section
      title="Approvers"
      lead="Your policy can make a request wait for other people's signatures. Send them the request, and add what they send back. No server takes part."
      actions={cosign}
    >
      <GivenApprovals />
      <Loaded query={useOwnerQuery('inbox.list', {})}>
        {(items) => {
          const waiting = items.flatMap(({ quorum, ...item }) => (quorum ? [{ ...item, quorum }] : []))
          if (waiting.length > 0) return waiting.map((item) => <PendingRequest key={item.id} item={item} />)
          return (
            <Empty icon="person" title="Nothing waits for approvers">
              Name them in Policy, under Second approvers.
            </Empty>
          )
        }}
      </Loaded>
    </Section>
  )
}
