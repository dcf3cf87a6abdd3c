import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { download } from '../settings/download.ts'
import { useOverlay } from '../settings/overlay.tsx'
import { Empty, Group, Item, Opener, Section, Tile } from '../settings/section.tsx'
import { Button } from '../ui/button.tsx'
import { CopyButton } from '../ui/copy-button.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { times } from '../values/times.ts'
import { HexView } from '../values/value.tsx'
import { Cosign } from './dialogs.tsx'
import { Waiting } from './waiting.tsx'
import './approvers.css'

function Given() {
  const { close } = useOverlay()
  const query = useOwnerQuery('approvers.given', {})
  if (query.state !== 'ready' || query.data.length === 0) return null
  return (
    <Group title="Approvals that you gave. Send each back to who asked.">
      {query.data.map(({ id, title, account, deadline, text }) => {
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
            <HexView hex={account} />
          </Item>
        )
      })}
    </Group>
  )
}

export function Approvers() {
  const cosign = (
    <Opener look="secondary" dialog={<Cosign />}>
      Approve for someone else
    </Opener>
  )
  return (
    <Section
      title="Approvers"
      lead="Your policy can make a request wait for other people's signatures. Send them the request, and add what they send back. No server takes part."
      actions={cosign}
    >
      <Given />
      <Loaded query={useOwnerQuery('inbox.list', {})}>
        {(items) => {
          const waiting = items.flatMap(({ quorum, ...item }) => (quorum ? [{ ...item, quorum }] : []))
          if (waiting.length > 0) return waiting.map((item) => <Waiting key={item.id} item={item} />)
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
