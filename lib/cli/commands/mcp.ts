import { finished } from 'node:stream/promises'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { parse } from '../../core/action/parse.ts'
import { chainId, httpUrl } from '../../core/action/primitives.ts'
import { asAgent } from '../as-agent.ts'
import { packageVersion, type Run, readArgs, UsageError } from '../command.ts'
import { createServer, type Rpc } from '../mcp/server.ts'

function readRpc(text: string): Rpc {
  const [, id, url = text] = /^\s*(\d+)=(.*)$/.exec(text) ?? []
  return { chainId: parse(chainId.optional(), id, '--rpc'), url: parse(httpUrl, url, '--rpc') }
}

export const run: Run = async (args) => {
  const { flags } = readArgs(args, [], { agent: { type: 'string' }, rpc: { type: 'string', multiple: true } })
  if (flags.agent === undefined) throw new UsageError('--agent is missing')
  const rpcs = (flags.rpc ?? []).map(readRpc)
  return asAgent(flags.agent, async (agent) => {
    const server = serveStdio(() => createServer(agent, packageVersion(), rpcs))
    await finished(process.stdin)
    await server.close()
    agent.close()
  })
}
