import { basename } from 'node:path'
import type { OwnerCall } from './owner.ts'

// What takes more than one of the owner's messages.

export type Teaching = { abis?: string[]; descriptors?: string[] }

/** Every path is read before anything is taught, so a bad one changes nothing. */
export async function teach(call: OwnerCall, { abis = [], descriptors = [] }: Teaching, password: string) {
  const paths = [...abis, ...descriptors]
  if (paths.length === 0) return
  // Imported here, so that a test that teaches nothing does not wait for the decoders to load.
  const { lessonsAt } = await import('../cli/lesson-files.ts')
  const imports = await Promise.all(
    paths.map(async (path) => ({ lessons: await lessonsAt(path), group: basename(path) })),
  )
  for (const each of imports) await call('lessons.add', each, password)
}

export async function openProposal(call: OwnerCall, hash: string | undefined): Promise<void> {
  const wanted = (await call('inbox.list')).find((item) => !hash || item.hash === hash.toLowerCase())
  if (!wanted) throw new Error(hash ? `The proposal ${hash} is not in the inbox.` : 'The inbox is empty.')
  await call('inbox.open', { ids: [wanted.id] })
}

export async function switchAccount(call: OwnerCall, index: number): Promise<void> {
  const { address } = await call('accounts.derive', { index })
  await call('accounts.select', { address })
  for (const { origin, accounts } of await call('sites.list')) {
    await call('sites.connect', { origin, accounts: [...new Set([address, ...accounts])] })
  }
}

export async function exportJournal(call: OwnerCall, password: string): Promise<string> {
  let text = ''
  let after: number | undefined
  do {
    const { lines, next, checkpoint } = await call('journal.export', { after }, password)
    text += lines
      .concat(checkpoint ?? [])
      .map((line) => `${line}\n`)
      .join('')
    after = next
  } while (after !== undefined)
  return text
}
