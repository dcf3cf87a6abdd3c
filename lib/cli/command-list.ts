import type { Run } from './command.ts'

export type Command = { name: string; args: string; summary: string; load: () => Promise<{ run: Run }> }

/** A command's module is loaded only when it runs, so that no command waits for another's imports. */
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
    args: '[ARCHIVE...] FILE [--fingerprint HEX]',
    summary: 'Check an exported journal, with any archives before it, and print the fingerprint of its key.',
    load: () => import('./commands/verify.ts'),
  },
  {
    name: 'bridge',
    args: 'install|uninstall|doctor [--profile DIR] [--extension-id ID]',
    summary: 'Register the native messaging host, through which agents reach the wallet, with your browsers.',
    load: () => import('./commands/bridge.ts'),
  },
  {
    name: 'pair',
    args: 'NAME',
    summary: 'Ask the owner to admit an agent, and store its credential.',
    load: () => import('./commands/pair.ts'),
  },
  {
    name: 'doctor',
    args: '[--profile DIR] | --rpc URL [--rpc URL]... [--json]',
    summary:
      "Check the bridge and each paired agent. With --rpc, try a chain's RPCs and say what the wallet can do there.",
    load: () => import('./commands/doctor.ts'),
  },
  {
    name: 'mcp',
    args: '--agent NAME [--rpc [CHAIN_ID=]URL]...',
    summary: 'Serve MCP on standard input and output, with tools that read and propose, and none that signs.',
    load: () => import('./commands/mcp.ts'),
  },
  {
    name: 'rpc',
    args: '--agent NAME [--port N] [--chain ID]',
    summary: 'Serve JSON-RPC on loopback, for tools that send through the wallet. Prints its secret URL.',
    load: () => import('./commands/rpc.ts'),
  },
]
