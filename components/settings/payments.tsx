import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { inBookOrder, type PaymentRow, paymentsCsv } from '../../lib/portfolio/payments-csv.ts'
import { useAction } from '../hooks/use-action.ts'
import { counted } from '../popup/reach-note.tsx'
import { Button } from '../ui/button.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { download } from './download.ts'
import { Group, Item, Section, Tile } from './section.tsx'

type Exported = { name?: string; rows: PaymentRow[]; pending: number }

async function exportPayments(): Promise<Exported> {
  const pages = [await callOwner('payments.export', {})]
  for (let after = pages[0]?.next; after !== undefined; after = pages.at(-1)?.next) {
    pages.push(await callOwner('payments.export', { after }))
  }
  const rows = inBookOrder(pages.flatMap((page) => page.rows))
  const pending = pages.reduce((total, page) => total + page.pending, 0)
  return { name: download('payments', 'csv', [paymentsCsv(rows)]), rows, pending }
}

function Outcome({ name, rows, pending }: Exported) {
  const incomplete = rows.filter(({ status }) => status === 'unknown' || status === 'archived').length
  return (
    <>
      <Notice tone="good">
        Downloading {name}, with{' '}
        {rows.length === 0 ? 'no rows: nothing has been paid yet' : counted(rows.length, 'row')}.
      </Notice>
      {pending > 0 && (
        <Notice tone="caution">
          {counted(pending, 'signed request')} {pending === 1 ? 'is' : 'are'} still pending. The file has only what was
          mined, so export again afterwards.
        </Notice>
      )}
      {incomplete > 0 && (
        <Notice tone="caution">
          The wallet lacks the amounts of {counted(incomplete, 'row')}. The column “remark” says where to find them.
        </Notice>
      )}
    </>
  )
}

export function Payments() {
  const { run, busy, error } = useAction()
  const [exported, setExported] = useState<Exported>()
  async function save() {
    setExported(undefined)
    setExported(await exportPayments())
  }
  const button = (
    <Button look="primary" busy={busy} onClick={() => run(save)}>
      Export payments
    </Button>
  )
  return (
    <Section title="Payments" lead="A CSV file for your books, of all accounts and chains." actions={button}>
      <div className="stack" role="status">
        {exported && <Outcome {...exported} />}
      </div>
      <ErrorNotice error={error} />
      <Group>
        <Item picture={<Tile icon="out" />} name="One row for each movement">
          <p>
            Each has its time, chain, requester, reference, payee, asset, amount and transaction. Amounts are exactly
            those that were mined, and a swap has a row for what left and one for what arrived.
          </p>
        </Item>
        <Item picture={<Tile icon="dollar" />} name="Each fee once">
          <p>It is on its transaction's first row, also where that only approved a token, or reverted.</p>
        </Item>
        <Item picture={<Tile icon="info" />} name="Only what this wallet signed">
          <p>
            Payments from others, and what another wallet sent from the same account, are not in the file. An x402
            payment is listed as signed, because its payee settles it.
          </p>
        </Item>
      </Group>
    </Section>
  )
}
