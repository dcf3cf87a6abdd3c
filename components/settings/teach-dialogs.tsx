import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import { invalidParams } from '../../lib/action/rpc-error.ts'
import { parseAddress } from '../../lib/action/typed.ts'
import type { Chain } from '../../lib/chain/chain.ts'
import { checkExtent, isWorthReading, lessonsIn } from '../../lib/decode/lessons/files.ts'
import type { Contract, Lesson } from '../../lib/decode/lessons/lesson.ts'
import { summaryOf } from '../../lib/decode/lessons/summary.ts'
import { callOwner } from '../../lib/owner/client.ts'
import { counted, kindNames, LessonView } from '../teaching/lesson-view.tsx'
import { Disclosure } from '../ui/disclosure.tsx'
import { Field } from '../ui/field.tsx'
import { Notice } from '../ui/notice.tsx'
import { each } from '../values/each.tsx'
import { Foreign } from '../values/foreign.tsx'
import { FileField, readChosen } from '../vault/file-field.tsx'
import { ChainSelect } from './chain-select.tsx'
import { FormDialog } from './dialog.tsx'
import { Group, Item } from './section.tsx'

type ChainList = { chains: Chain[]; selected: number }
type Found = { lessons: Lesson[]; group: string }

const maxPreviewed = 5

function Preview({ found, onBack }: { found: Found; onBack(): void }) {
  const { lessons } = found
  async function add() {
    await callOwner('lessons.add', found)
    return `${lessons.length === 1 ? lessons[0]?.name : counted(lessons.length, 'file')} ${lessons.length === 1 ? 'was' : 'were'} added.`
  }
  return (
    <FormDialog title="Teach Countersign this?" submit="Teach it" onSubmit={add} onBack={onBack}>
      <Notice tone="caution">Cards will use these words. Add only what you got from a source that you trust.</Notice>
      <Group>
        {each(lessons.slice(0, maxPreviewed), (lesson) => (
          <Item name={lesson.name} tag={kindNames[lesson.kind]}>
            <LessonView summary={summaryOf(lesson)} />
          </Item>
        ))}
      </Group>
      {lessons.length > maxPreviewed && (
        <Disclosure summary={`And ${counted(lessons.length - maxPreviewed, 'more file')}`}>
          <p className="muted">
            <Foreign
              text={lessons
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

type TeachDialogProps = { title: string; lead: string; find(): Promise<Found>; children: ComponentChildren }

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

async function lessonsOf(files: File[]): Promise<Lesson[]> {
  // The folder's own name is left out, so that a folder called cache can be chosen on purpose.
  const named = files.map((file) => ({
    file,
    size: file.size,
    path: file.webkitRelativePath.replace(/^[^/]*\//, '') || file.name,
  }))
  const wanted = named.filter(({ file, path }) => !file.webkitRelativePath || isWorthReading(path))
  checkExtent(wanted)
  return lessonsIn(
    await Promise.all(wanted.map(async ({ file, path }) => ({ path, text: await readChosen(file, 'a file') }))),
  )
}

export function ImportFiles(chainList: ChainList) {
  const [files, setFiles] = useState<File[]>([])
  // Each field is keyed by the other's uses, so that choosing in one empties the other.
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
    const lessons = await lessonsOf(files)
    const group = files[0]?.webkitRelativePath.split('/')[0] ?? ''
    if (!contract.isGiven) return { lessons, group }
    const [abi] = lessons
    if (abi?.kind !== 'abi' || lessons.length > 1)
      throw invalidParams('An address goes with exactly one ABI. A descriptor names its own.')
    return { lessons: [{ ...abi, contracts: [contract.read()] }], group: '' }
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
    const { lesson } = await callOwner('lessons.previewSignature', { contract: contract.read(), signature })
    return { lessons: [lesson], group: '' }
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
    if (url !== server) await callOwner('lessons.setSourcify', { url })
    return { lessons: [(await callOwner('lessons.previewSourcify', asked)).lesson], group: '' }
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
