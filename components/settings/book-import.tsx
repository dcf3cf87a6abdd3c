import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import { Notice } from '../ui/notice.tsx'
import { mapByIndex } from '../values/map-by-index.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { HexView } from '../values/value.tsx'
import { ChainSelect, nameOfChain } from './chain-select.tsx'
import { FormDialog } from './dialog.tsx'
import { Namesakes } from './namesakes.tsx'
import { useChosenFile } from './use-chosen-file.tsx'
import './book-import.css'

type Preview = OwnerResult<'book.preview'>

const maxShown = 200
const maxProblems = 10

const addresses = (count: number) => `${count.toLocaleString('en')} ${count === 1 ? 'address' : 'addresses'}`

function Problems({ problems }: { problems: string[] }) {
  return (
    <Notice tone="danger" role="alert">
      <p>Nothing was imported. Correct the file, then choose it again.</p>
      <ul className="import-problems">
        {mapByIndex(problems.slice(0, maxProblems), (problem) => (
          <li>
            <UntrustedText text={problem} />
          </li>
        ))}
      </ul>
      {problems.length > maxProblems && <p>And {(problems.length - maxProblems).toLocaleString('en')} more.</p>}
    </Notice>
  )
}

function Confirm({ preview, chains, onBack }: { preview: Preview; chains: Chain[]; onBack: () => void }) {
  const { rows, notes } = preview
  const added = rows.filter(({ heldAs }) => heldAs === undefined)
  const renamed = rows.filter(({ heldAs, entry }) => heldAs !== undefined && heldAs !== entry.name)
  const narrowed = rows.filter(
    ({ heldAs, isHeldPayee, entry }) => heldAs === entry.name && entry.payments_only && !isHeldPayee,
  )
  const changed = [...renamed, ...narrowed, ...added]
  const counts = {
    new: added.length,
    renamed: renamed.length,
    'limited to payments': narrowed.length,
    'already in the book': rows.length - changed.length,
  }
  const summary = Object.entries(counts).flatMap(([what, count]) =>
    count ? [`${count.toLocaleString('en')} ${what}`] : [],
  )

  async function send() {
    if (changed.length === 0) return 'The book has all of these already.'
    await callOwner('book.add', { entries: changed.map(({ entry, heldAs = null }) => ({ ...entry, was: heldAs })) })
    return `Imported ${addresses(changed.length)}.`
  }

  return (
    <FormDialog
      title={changed.length > 0 ? `Import ${addresses(changed.length)}?` : 'Nothing new to import'}
      lead={`${summary.join(', ')}. Your policy counts every address in the book as known.`}
      submit={changed.length > 0 ? 'Import' : 'Done'}
      onSubmit={send}
      onBack={onBack}
    >
      {changed.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
        <ul className="import-rows" aria-label="Addresses to import" tabIndex={0}>
          {changed
            .slice(0, maxShown)
            .map(({ entry: { chain_id, address, name, payments_only }, heldAs, isHeldPayee }) => (
              <li key={`${chain_id} ${address}`}>
                <p>
                  <strong>
                    <UntrustedText text={name} />
                  </strong>{' '}
                  <span className="item-tag">
                    <UntrustedText text={nameOfChain(chains, chain_id)} />
                  </span>{' '}
                  {(payments_only || isHeldPayee) && <span className="item-tag">Payments only</span>}
                </p>
                <HexView hex={address} />
                {heldAs && heldAs !== name && (
                  <p className="import-rename">
                    Replaces the name <UntrustedText text={heldAs} />
                  </p>
                )}
              </li>
            ))}
        </ul>
      )}
      {changed.length > maxShown && <p className="muted">Only the first {maxShown} are shown.</p>}
      <Namesakes added={changed.map(({ entry }) => entry)} />
      {mapByIndex(notes, (note) => (
        <p className="muted">
          <UntrustedText text={note} />
        </p>
      ))}
    </FormDialog>
  )
}

export function ImportBook({ chains, selected }: { chains: Chain[]; selected: number }) {
  const file = useChosenFile('CSV file', 'Save it as CSV UTF-8. At most 10,000 addresses and 2 MB.', 'a CSV file')
  const [chainId, setChainId] = useState(selected)
  const [preview, setPreview] = useState<Preview>()

  async function read() {
    setPreview(undefined)
    setPreview(await callOwner('book.preview', { text: await file.read(), chainId }))
    return undefined
  }

  if (preview?.problems.length === 0)
    return <Confirm preview={preview} chains={chains} onBack={() => setPreview(undefined)} />
  return (
    <FormDialog
      title="Import addresses"
      lead="From a spreadsheet with the columns Name, Address and, if you like, Chain. You see them before they are added."
      submit="Next"
      onSubmit={read}
    >
      {file.field}
      <ChainSelect
        chains={chains}
        hint="Used only if the file has no column for the chain."
        value={chainId}
        onChange={setChainId}
      />
      {preview && <Problems problems={preview.problems} />}
    </FormDialog>
  )
}
