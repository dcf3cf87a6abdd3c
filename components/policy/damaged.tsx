import { defaultPolicy } from '../../lib/core/policy/edits.ts'
import { useAction } from '../hooks/use-action.ts'
import { DialogButton, Group, Item, Tile } from '../settings/section.tsx'
import { Button } from '../ui/button.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { History } from './history.tsx'
import { ImportPolicy } from './import.tsx'
import type { Propose } from './save.tsx'

export function Damaged({ propose }: { propose: Propose }) {
  const { run, busy, error } = useAction()
  const history = (
    <DialogButton look="primary" dialog={<History stored={null} propose={propose} />}>
      Choose a version
    </DialogButton>
  )
  const file = (
    <DialogButton look="secondary" dialog={<ImportPolicy propose={propose} />}>
      Choose a file
    </DialogButton>
  )
  const defaults = (
    <Button busy={busy} onClick={() => run(() => propose('Start from the defaults?', defaultPolicy))}>
      Use the defaults
    </Button>
  )
  return (
    <>
      <Notice tone="danger" role="alert">
        Your policy cannot be read, so nothing is signed. Restore one, with your password.
      </Notice>
      <Group>
        <Item picture={<Tile icon="clock" />} name="From the history" actions={history}>
          <p>The newest version is the one that you last saved.</p>
        </Item>
        <Item picture={<Tile icon="in" />} name="From a file" actions={file}>
          <p>A policy that you exported.</p>
        </Item>
        <Item picture={<Tile icon="shield" />} name="From the defaults" actions={defaults}>
          <p>They may allow more than your policy did.</p>
        </Item>
      </Group>
      <ErrorNotice error={error} />
    </>
  )
}
