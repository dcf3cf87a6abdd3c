import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { countOf, DecoderView, kindNames } from '../teaching/decoder-view.tsx'
import { Field } from '../ui/field.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { FormDialog } from './dialog.tsx'
import { LookUps } from './look-ups.tsx'
import { DialogButton, Empty, Group, Item, Section } from './section.tsx'
import { AddSignature, FromSourcify, ImportFiles } from './teach-dialogs.tsx'

type Listed = OwnerResult<'decoders.list'>['decoders'][number]

const maxShown = 20

function Removal({ name, rows, children }: { name: string; rows: Listed[]; children: string }) {
  async function remove() {
    await callOwner('decoders.remove', { ids: rows.map(({ id }) => id) })
    return `${name} was removed.`
  }
  const lead = 'What only this explains will be refused again.'
  const dialog = <FormDialog title={`Remove ${name}?`} lead={lead} submit="Remove it" isDestructive onSubmit={remove} />
  return (
    <DialogButton of={name} dialog={dialog}>
      {children}
    </DialogButton>
  )
}

function DecoderItem({ row }: { row: Listed }) {
  const { summary } = row
  const name = summary?.name ?? 'A damaged entry'
  const actions = (
    <Removal name={name} rows={[row]}>
      Remove
    </Removal>
  )
  return (
    <Item name={name} tag={summary && kindNames[summary.kind]} actions={actions}>
      {summary && <DecoderView summary={summary} />}
    </Item>
  )
}

function Decoders({ decoders }: { decoders: Listed[] }) {
  const [search, setSearch] = useState('')
  if (decoders.length === 0) {
    return (
      <Empty icon="terminal" title="You have taught nothing yet">
        Countersign already reads tokens, NFTs, the large exchanges and the ERC-7730 registry.
      </Empty>
    )
  }
  const wanted = search.trim().toLowerCase()
  const matches = ({ summary }: Listed) =>
    JSON.stringify(summary ?? '')
      .toLowerCase()
      .includes(wanted)
  const groups = [...Map.groupBy(decoders, ({ group }) => group)].filter(([, rows]) => rows.some(matches))
  return (
    <>
      <Field label="Search by name, address or function" type="search" value={search} onChange={setSearch} />
      {groups.length === 0 && (
        <Empty icon="terminal" title="Nothing matches">
          Try a part of the name, or of the address.
        </Empty>
      )}
      {groups.map(([group, rows]) => {
        const found = rows.filter(matches)
        const removeAll = (
          <Removal name={group} rows={rows}>
            Remove all
          </Removal>
        )
        return (
          <Group key={group} title={group && `${group} (${countOf(rows.length, 'file')})`} actions={removeAll}>
            {found.slice(0, maxShown).map((row) => (
              <DecoderItem key={row.id} row={row} />
            ))}
            {found.length > maxShown && (
              <li className="item muted">Search to find the other {found.length - maxShown}.</li>
            )}
          </Group>
        )
      })}
    </>
  )
}

export function Contracts() {
  const taught = useOwnerQuery('decoders.list', {})
  const chainList = useOwnerQuery('chains.list', {})
  return (
    <Section title="Contracts" lead="Countersign refuses what it cannot read. Teach it more here. No site can.">
      <Loaded query={chainList}>
        {(chains) => (
          <Loaded query={taught}>
            {({ decoders, sourcify }) => (
              <>
                <LookUps />
                <div className="teach-choices">
                  <DialogButton look="primary" dialog={<ImportFiles {...chains} />}>
                    Import files
                  </DialogButton>
                  <DialogButton look="secondary" dialog={<FromSourcify {...chains} server={sourcify} />}>
                    Look up on Sourcify
                  </DialogButton>
                  <DialogButton look="secondary" dialog={<AddSignature {...chains} />}>
                    Add a signature
                  </DialogButton>
                </div>
                <Decoders decoders={decoders} />
              </>
            )}
          </Loaded>
        )}
      </Loaded>
    </Section>
  )
}
