import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { hostOf, whatServerLearns } from '../teaching/look-up-words.ts'
import { Button } from '../ui/button.tsx'
import { Field } from '../ui/field.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { FormDialog } from './dialog.tsx'
import { DialogButton, Group, Item, Tile } from './section.tsx'
import { useToast } from './toast.tsx'

function ChangeServer({ server }: { server: string }) {
  const [url, setUrl] = useState(server)
  async function save() {
    await callOwner('decoders.setSourcify', { url })
    return 'The server was saved.'
  }
  return (
    <FormDialog
      title="Change the Sourcify server"
      lead="Cards will use the names that it gives, so choose one that you trust."
      submit="Save"
      onSubmit={save}
    >
      <Field
        label="Sourcify server"
        hint="With a server of your own, nothing goes to the public one, https://sourcify.dev/server."
        value={url}
        onChange={setUrl}
      />
    </FormDialog>
  )
}

function LookUpItems({ isAllowed = false, server }: { isAllowed?: boolean; server: string }) {
  const { run, busy, error } = useAction()
  const showToast = useToast()
  async function clear() {
    await callOwner('lookUps.clear', {})
    showToast({ text: 'The cached answers were cleared.', tone: 'good' })
  }
  const toggle = (
    <Button busy={busy} onClick={() => run(() => callOwner('lookUps.set', { isAllowed: !isAllowed }))}>
      {isAllowed ? 'Turn look-ups off' : 'Turn look-ups on'}
    </Button>
  )
  const serverActions = (
    <>
      <DialogButton dialog={<ChangeServer server={server} />}>Change server</DialogButton>
      <Button look="link" onClick={() => run(clear)}>
        Clear cache
      </Button>
    </>
  )
  return (
    <Group>
      <Item
        picture={<Tile icon="globe" />}
        name="Look unknown contracts up"
        tag={isAllowed ? 'On' : 'Off'}
        actions={toggle}
      >
        <p>{whatServerLearns}</p>
        <ErrorNotice error={error} />
      </Item>
      <Item picture={<Tile icon="layers" />} name="Server" actions={serverActions}>
        <p>
          <UntrustedText text={hostOf(server)} />
        </p>
      </Item>
    </Group>
  )
}

export const LookUps = () => (
  <Loaded query={useOwnerQuery('lookUps.get', {})}>{(settings) => <LookUpItems {...settings} />}</Loaded>
)
