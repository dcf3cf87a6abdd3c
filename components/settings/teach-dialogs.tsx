import { type ReactNode, useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import { invalidParams } from '../../lib/core/action/rpc-error.ts'
import { parseAddress } from '../../lib/core/action/user-input.ts'
import type { Contract, ImportedDecoder } from '../../lib/core/decode/imported/decoder.ts'
import { checkExtent, decodersIn, isWorthReading } from '../../lib/core/decode/imported/files.ts'
import { summaryOf } from '../../lib/core/decode/imported/summary.ts'
import { countOf, DecoderView, kindNames } from '../teaching/decoder-view.tsx'
import { Disclosure } from '../ui/disclosure.tsx'
import { Field } from '../ui/field.tsx'
import { Notice } from '../ui/notice.tsx'
import { mapByIndex } from '../values/map-by-index.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { FileField, readChosenFile } from '../vault/file-field.tsx'
import { ChainSelect } from './chain-select.tsx'
import { FormDialog } from './dialog.tsx'
import { Group, Item } from './section.tsx'

type ChainList = { chains: Chain[]; selected: number }
type Found = { decoders: ImportedDecoder[]; group: string }

const maxPreviewed = 5

function Preview({ found, onBack }: { found: Found; onBack(): void }) {
  const { decoders } = found
  async function add() {
    await callOwner('decoders.add', found)
    return `${decoders.length === 1 ? decoders[0]?.name : countOf(decoders.length, 'file')} ${decoders.length === 1 ? 'was' : 'were'} added.`
  }
  return (
    <FormDialog title="Teach Countersign this?" submit="Teach it" onSubmit={add} onBack={onBack}>
      <Notice tone="caution">Cards will use these words. Add only what you got from a source that you trust.</Notice>
      <Group>
        {mapByIndex(decoders.slice(0, maxPreviewed), (decoder) => (
          <Item name={decoder.name} tag={kindNames[decoder.kind]}>
            <DecoderView summary={summaryOf(decoder)} />
          </Item>
        ))}
      </Group>
      {decoders.length > maxPreviewed && (
        <Disclosure summary={`And ${countOf(decoders.length - maxPreviewed, 'more file')}`}>
          <p className="muted">
            <UntrustedText
              text={decoders
                .slice(maxPreviewed)
                .map(({ name }) => name)
                .join(', ')}
            />
          </p>
        </Disclosure>
      )}
    </FormDialog>
  )
}

type TeachDialogProps = { title: string; lead: string; find(): Promise<Found>; children: ReactNode }

/** Nothing is stored until the preview is confirmed. */
function TeachDialog({ find, ...dialog }: TeachDialogProps) {
  const [found, setFound] = useState<Found>()
  if (found) return <Preview found={found} onBack={() => setFound(undefined)} />
  return <FormDialog {...dialog} submit="Preview" onSubmit={async () => void setFound(await find())} />
}

function useContractFields({ chains, selected }: ChainList, hint: string) {
  const [typed, setTyped] = useState('')
  const [chainId, setChainId] = useState(selected)
  const fields = (
    <>
      <Field label="Contract address" hint={hint} value={typed} onChange={setTyped} />
      <ChainSelect chains={chains} value={chainId} onChange={setChainId} />
    </>
  )
  return { fields, isGiven: typed.trim() !== '', read: (): Contract => ({ chainId, address: parseAddress(typed) }) }
}

async function decodersInFiles(files: File[]): Promise<ImportedDecoder[]> {
  // Folders with names such as "cache" are skipped. The chosen folder's own name is cut off, so that it never is.
  const named = files.map((file) => ({
    file,
    size: file.size,
    path: file.webkitRelativePath.replace(/^[^/]*\//, '') || file.name,
  }))
  const wanted = named.filter(({ file, path }) => !file.webkitRelativePath || isWorthReading(path))
  checkExtent(wanted)
  return decodersIn(
    await Promise.all(wanted.map(async ({ file, path }) => ({ path, text: await readChosenFile(file, 'a file') }))),
  )
}

export function ImportFiles(chainList: ChainList) {
  const [files, setFiles] = useState<File[]>([])
  // Each picker's key counts the uses of the other, so choosing in one remounts the other and empties it.
  const [uses, setUses] = useState({ files: 0, folder: 0 })
  const chooseIn = (field: keyof typeof uses) => (_: unknown, all: File[]) => {
    setFiles(all)
    setUses({ ...uses, [field]: uses[field] + 1 })
  }
  const contract = useContractFields(
    chainList,
    'For one ABI. Without an address, ABIs apply on development chains only.',
  )
  async function find() {
    if (files.length === 0) throw invalidParams('Choose a file or a folder.')
    const decoders = await decodersInFiles(files)
    const group = files[0]?.webkitRelativePath.split('/')[0] ?? ''
    if (!contract.isGiven) return { decoders, group }
    const [abi] = decoders
    if (abi?.kind !== 'abi' || decoders.length > 1)
      throw invalidParams('An address goes with exactly one ABI. A descriptor names its own.')
    return { decoders: [{ ...abi, contracts: [contract.read()] }], group: '' }
  }
  return (
    <TeachDialog title="Import descriptors or ABIs" lead="The files are read here, and sent nowhere." find={find}>
      <FileField
        key={`files ${uses.folder}`}
        label="Files"
        hint="ERC-7730 descriptors, with what they include, or ABIs."
        many="files"
        onChange={chooseIn('files')}
      />
      <FileField
        key={`folder ${uses.files}`}
        label="Or a folder"
        hint="A registry, Foundry's out or Hardhat's artifacts."
        many="folder"
        onChange={chooseIn('folder')}
      />
      {contract.fields}
    </TeachDialog>
  )
}

export function AddSignature(chainList: ChainList) {
  const [signature, setSignature] = useState('')
  const contract = useContractFields(chainList, 'The signature applies to this contract only.')
  async function find() {
    const { decoder } = await callOwner('decoders.previewSignature', { contract: contract.read(), signature })
    return { decoders: [decoder], group: '' }
  }
  return (
    <TeachDialog
      title="Add a function signature"
      lead="Take it from the contract's source, never from the site that asks."
      find={find}
    >
      <Field
        label="Function signature"
        hint="Such as stake(address to, uint256 amount)"
        value={signature}
        onChange={setSignature}
      />
      {contract.fields}
    </TeachDialog>
  )
}

export function FromSourcify({ server, ...chainList }: ChainList & { server: string }) {
  const [url, setUrl] = useState(server)
  const contract = useContractFields(chainList, 'A proxy is followed to its implementations.')
  async function find() {
    const asked = { contract: contract.read() }
    if (url !== server) await callOwner('decoders.setSourcify', { url })
    return { decoders: [(await callOwner('decoders.previewSourcify', asked)).decoder], group: '' }
  }
  return (
    <TeachDialog
      title="Look a contract up on Sourcify"
      lead="The server learns which contract you ask about."
      find={find}
    >
      {contract.fields}
      <Field label="Sourcify server" value={url} onChange={setUrl} />
    </TeachDialog>
  )
}
