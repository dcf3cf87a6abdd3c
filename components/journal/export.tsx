import { callOwner } from '../../lib/api/owner/client.ts'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { download } from '../settings/download.ts'
import { useOverlay } from '../settings/overlay.tsx'
import { Item, Tile } from '../settings/section.tsx'
import { Button } from '../ui/button.tsx'
import { CopyButton } from '../ui/copy-button.tsx'
import { ErrorNotice } from '../ui/notice.tsx'

type PageReader = (after: number | undefined) => Promise<{ text: string; next?: number }>

async function readPages(readPage: PageReader): Promise<string[]> {
  const parts: string[] = []
  let after: number | undefined
  do {
    const { text, next } = await readPage(after)
    parts.push(text)
    after = next
  } while (after !== undefined)
  return parts
}

/** The parts of an export, or with `through` those of an archive that stops at that entry. */
export function readJournal(through?: number): Promise<string[]> {
  return readPages(async (after) => {
    const { lines, next, checkpoint } = await callOwner('journal.export', { after, through })
    return { text: `${lines.concat(checkpoint ?? []).join('\n')}\n`, next }
  })
}

const readers = { jsonl: readJournal, csv: () => readPages((after) => callOwner('journal.exportCsv', { after })) }

function useExport(format: keyof typeof readers) {
  const { close } = useOverlay()
  const { run, busy, error } = useAction()
  async function save() {
    close(`Downloading ${download('journal', format, await readers[format]())}.`)
  }
  return { error, button: { busy, onClick: () => run(save) } }
}

export function ExportButtons() {
  const [csv, jsonl] = [useExport('csv'), useExport('jsonl')]
  return (
    <>
      <Button {...csv.button}>Export CSV</Button>
      <Button look="primary" {...jsonl.button}>
        Export journal
      </Button>
      <div className="toast">
        <ErrorNotice error={jsonl.error ?? csv.error} />
      </div>
    </>
  )
}

export function Fingerprint() {
  const key = useOwnerQuery('journal.key', {})
  if (key.state === 'loading') return null
  const fingerprint = key.state === 'ready' ? key.data.fingerprint : undefined
  return (
    <Item
      picture={<Tile icon="grant" />}
      name="Fingerprint of this wallet's journal key"
      actions={fingerprint && <CopyButton text={fingerprint}>Copy</CopyButton>}
    >
      {key.state === 'failed' ? <p>{key.error}</p> : <code className="fingerprint">{fingerprint}</code>}
      <p>
        <code>countersign verify</code> checks an exported journal, and must print this fingerprint. An export names
        your addresses and sites, but holds no key.
      </p>
    </Item>
  )
}
