import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import { nameOfAgent } from '../../lib/core/action/agent.ts'
import { searchable } from '../../lib/core/action/user-input.ts'
import type { BookEntry } from '../../lib/storage/schema.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Field } from '../ui/field.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { ImportBook } from './book-import.tsx'
import { ChainSelect, nameOfChain } from './chain-select.tsx'
import { FormDialog, PasswordDialog, RenameDialog } from './dialog.tsx'
import { Namesakes } from './namesakes.tsx'
import { AddressItem, DialogButton, Empty, Group, Section } from './section.tsx'

const maxShown = 100

function AddEntry({ chains, selected }: { chains: Chain[]; selected: number }) {
  const [name, setName] = useState('')
  const [address, setAddress] = useState('')
  const [chainId, setChainId] = useState(selected)
  const [isPayee, setIsPayee] = useState(false)
  async function send() {
    await callOwner('book.addTyped', { chain_id: chainId, address, name, ...(isPayee && { payments_only: true }) })
    return `${name.trim()} was added.`
  }
  return (
    <FormDialog title="Add an address" submit="Add" onSubmit={send}>
      <Field label="Name" value={name} onChange={setName} />
      <Field
        label="Address"
        hint="Take it from its owner, never from your history: thieves plant lookalikes there."
        value={address}
        onChange={setAddress}
      />
      <ChainSelect chains={chains} hint="The name counts on this chain only." value={chainId} onChange={setChainId} />
      <div className="checklist">
        <label>
          <input
            type="checkbox"
            checked={isPayee}
            onChange={({ currentTarget }) => setIsPayee(currentTarget.checked)}
          />
          For payments only, never calls or allowances
        </label>
      </div>
      <Namesakes added={[{ name, address, chain_id: chainId }]} />
    </FormDialog>
  )
}

function WidenEntry({ entry: { chain_id, address, name } }: { entry: BookEntry }) {
  async function send(password: string) {
    await callOwner('book.widen', { chain_id, address }, password)
    return `${name} is known for every use.`
  }
  return (
    <PasswordDialog
      title="Allow more than payments?"
      lead="Any site or agent could then also ask to call this address, or to give it an allowance. Someone whom you only pay needs neither."
      submit="Allow calls and allowances"
      onSubmit={send}
    >
      <Group>
        <AddressItem address={address} name={name} />
      </Group>
    </PasswordDialog>
  )
}

function EntryItem({ entry }: { entry: BookEntry }) {
  const { chain_id, address, name, payments_only, asked_by } = entry
  async function rename(typed: string) {
    await callOwner('book.rename', { chain_id, address, name: typed, was: name })
    return 'The address was renamed.'
  }
  async function remove() {
    await callOwner('book.remove', { chain_id, address })
    return `${name} was removed.`
  }
  const removal = (
    <FormDialog
      title="Remove this address?"
      lead="Cards will no longer name it."
      submit="Remove address"
      isDestructive
      onSubmit={remove}
    >
      <Group>
        <AddressItem address={address} name={name} />
      </Group>
    </FormDialog>
  )
  const actions = (
    <>
      {payments_only && (
        <DialogButton of={name} dialog={<WidenEntry entry={entry} />}>
          Allow more
        </DialogButton>
      )}
      <DialogButton of={name} dialog={<RenameDialog of={entry} onSubmit={rename} />}>
        Rename
      </DialogButton>
      <DialogButton of={name} dialog={removal}>
        Remove
      </DialogButton>
    </>
  )
  return (
    <AddressItem address={address} name={name} tag={payments_only && 'Payments only'} actions={actions}>
      {asked_by && (
        <p>
          Asked for by the agent <UntrustedText text={nameOfAgent(asked_by)} />
        </p>
      )}
    </AddressItem>
  )
}

function Entries({ entries, chains }: { entries: BookEntry[]; chains: Chain[] }) {
  const [search, setSearch] = useState('')
  if (entries.length === 0) {
    return (
      <Empty icon="book" title="Your address book is empty">
        Add the people and contracts that you deal with, and a stranger's address will stand out.
      </Empty>
    )
  }
  const wanted = searchable(search)
  const found = entries
    .filter(({ name, address }) => [name, address].some((text) => searchable(text).includes(wanted)))
    .sort((a, b) => a.name.localeCompare(b.name))
  const byChain = [...Map.groupBy(found.slice(0, maxShown), (entry) => entry.chain_id)].sort(([a], [b]) => a - b)
  return (
    <>
      <Field label="Search by name or address" type="search" value={search} onChange={setSearch} />
      {found.length === 0 && (
        <Empty icon="book" title="Nothing matches">
          Try a part of the name, or of the address.
        </Empty>
      )}
      {byChain.map(([id, listed]) => (
        <Group key={id} title={nameOfChain(chains, id)}>
          {listed.map((entry) => (
            <EntryItem key={entry.address} entry={entry} />
          ))}
        </Group>
      ))}
      {found.length > maxShown && (
        <p className="muted">
          These are the first {maxShown} of {found.length.toLocaleString('en')}. Search to find the others.
        </p>
      )}
    </>
  )
}

export function Book() {
  const book = useOwnerQuery('book.list', {})
  const chainList = useOwnerQuery('chains.list', {})
  return (
    <Section
      title="Address book"
      lead="Cards show these names, and your policy counts these addresses as known. No site can add to them."
      actions={
        chainList.state === 'ready' && (
          <>
            <DialogButton look="secondary" dialog={<ImportBook {...chainList.data} />}>
              Import CSV
            </DialogButton>
            <DialogButton look="primary" dialog={<AddEntry {...chainList.data} />}>
              Add an address
            </DialogButton>
          </>
        )
      }
    >
      <Loaded query={chainList}>
        {({ chains }) => <Loaded query={book}>{(entries) => <Entries entries={entries} chains={chains} />}</Loaded>}
      </Loaded>
    </Section>
  )
}
