import type { Policy as Document } from '../../lib/core/policy/document.ts'
import { writePolicyFile } from '../../lib/core/policy/file.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Damaged } from '../policy/damaged.tsx'
import { useDraft } from '../policy/draft.tsx'
import { Editor } from '../policy/editor.tsx'
import { History } from '../policy/history.tsx'
import { ImportPolicy } from '../policy/import.tsx'
import { type Propose, usePropose } from '../policy/save.tsx'
import { Button } from '../ui/button.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { download } from './download.ts'
import { useOverlay } from './overlay.tsx'
import { DialogButton, Section } from './section.tsx'
import '../policy/policy.css'

function Actions({ stored, propose }: { stored: Document; propose: Propose }) {
  const { close } = useOverlay()
  const save = () => close(`Downloading the saved policy as ${download('policy', 'json', [writePolicyFile(stored)])}.`)
  return (
    <>
      <DialogButton look="secondary" dialog={<History stored={stored} propose={propose} />}>
        History
      </DialogButton>
      <DialogButton look="secondary" dialog={<ImportPolicy propose={propose} />}>
        Import
      </DialogButton>
      <Button onClick={save}>Export</Button>
    </>
  )
}

export function Policy() {
  const query = useOwnerQuery('policy.get', {})
  const chainList = useOwnerQuery('chains.list', {})
  const [draft, setDraft] = useDraft()
  const propose = usePropose(draft, () => setDraft())
  const editor = (stored: Document) => (
    <Loaded query={chainList}>
      {(chains) => <Editor {...chains} stored={stored} draft={draft} onDraft={setDraft} propose={propose} />}
    </Loaded>
  )
  return (
    <Section
      title="Policy"
      lead="The rules that a request must meet before you are even asked. What breaks one is refused."
      actions={query.state === 'ready' && query.data.policy && <Actions stored={query.data.policy} propose={propose} />}
    >
      <Loaded query={query}>{({ policy }) => (policy ? editor(policy) : <Damaged propose={propose} />)}</Loaded>
    </Section>
  )
}
