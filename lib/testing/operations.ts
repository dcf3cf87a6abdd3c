import { basename, resolve } from 'node:path'
import type { ImportedDecoder } from '../core/decode/imported/decoder.ts'
import type { OwnerCall } from './owner.ts'

// The fixture's operations that need more than one owner message.

export type DecoderFiles = { abis?: string[]; descriptors?: string[] }

const isDescriptor = ({ kind }: ImportedDecoder) => kind === 'descriptor'

/** Reads every path before it imports any decoder, so that a bad path changes nothing. */
export async function importDecoders(call: OwnerCall, { abis = [], descriptors = [] }: DecoderFiles, password: string) {
  const paths = [...abis, ...descriptors]
  if (paths.length === 0) return
  // The import is dynamic, so that a test with no ABIs or descriptors does not wait for the decoders to load.
  const { decodersAt } = await import('../cli/decoder-files.ts')
  const imports = await Promise.all(paths.map(async (path) => ({ path, decoders: await decodersAt(path) })))
  // A descriptor replaces an earlier one of its name, so those that share a name are told apart by their paths.
  const names = imports.flatMap(({ decoders }) => decoders.filter(isDescriptor).map(({ name }) => name))
  const isShared = (decoder: ImportedDecoder) =>
    isDescriptor(decoder) && names.indexOf(decoder.name) !== names.lastIndexOf(decoder.name)
  for (const { path, decoders } of imports) {
    const nameOf = ({ name }: ImportedDecoder) =>
      (name === basename(path) ? resolve(path) : resolve(path, name)).slice(-256)
    const named = decoders.map((decoder) => (isShared(decoder) ? { ...decoder, name: nameOf(decoder) } : decoder))
    await call('decoders.add', { decoders: named, group: basename(path) }, password)
  }
}

export async function openProposal(call: OwnerCall, hash: string | undefined): Promise<void> {
  const wanted = (await call('inbox.list')).find((item) => !hash || item.hash === hash.toLowerCase())
  if (!wanted) throw new Error(hash ? `The proposal ${hash} is not in the inbox.` : 'The inbox is empty.')
  await call('inbox.open', { ids: [wanted.id] })
}

export async function exportJournal(call: OwnerCall, password: string): Promise<string> {
  let text = ''
  let after: number | undefined
  do {
    const { lines, next, checkpoint } = await call('journal.export', { after }, password)
    for (const line of lines.concat(checkpoint ?? [])) text += `${line}\n`
    after = next
  } while (after !== undefined)
  return text
}
