import type { Run } from './command.ts'

export type Command = { name: string; args: string; summary: string; load: () => Promise<{ run: Run }> }

/** Each is loaded only when it runs, so that none pays for another's imports. */
export const commands: Command[] = [
  {
    name: 'path',
    args: '',
    summary: 'Print the folder of the unpacked extension.',
    load: () => import('./commands/path.ts'),
  },
  {
    name: 'hash',
    args: 'FILE',
    summary: 'Print the hash of an action or a proposal, or check that of { action, review_hash }.',
    load: () => import('./commands/hash.ts'),
  },
  {
    name: 'explain',
    args: 'FILE [--json]',
    summary: 'Decode a call { chainId, to, data, value?, from? }, typed data, or a list of those, offline.',
    load: () => import('./commands/explain.ts'),
  },
  {
    name: 'verify',
    args: 'FILE [--fingerprint HEX]',
    summary: 'Check an exported journal, and print the fingerprint of the key that signed it.',
    load: () => import('./commands/verify.ts'),
  },
]
