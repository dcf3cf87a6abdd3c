import { createRequire } from 'node:module'
import { finished } from 'node:stream/promises'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { parse } from '../../action/parse.ts'
import { chainId, httpUrl } from '../../action/primitives.ts'
import { codes, RpcError } from '../../action/rpc-error.ts'
import { connectAgent } from '../bridge/client.ts'
import { exitCodes, type Run, readArgs, UsageError, warn } from '../command.ts'
import { createServer, type Rpc } from '../mcp/server.ts'

function readRpc(text: string): Rpc {
  const [, id, url = text] = /^\s*(\d+)=(.*)$/.exec(text) ?? []
  return { chainId: parse(chainId.optional(), id, '--rpc'), url: parse(httpUrl, url, '--rpc') }
}

export const run: Run = async (args) => {
  const { flags } = readArgs(args, [], { agent: { type: 'string' }, rpc: { type: 'string', multiple: true } })
  if (flags.agent === undefined) throw new UsageError('--agent is missing')
  const rpcs = (flags.rpc ?? []).map(readRpc)
  const { version } = createRequire(import.meta.url)('../../../../package.json')
  try {
    const agent = await connectAgent(flags.agent)
    const server = serveStdio(() => createServer(agent, version, rpcs))
    await finished(process.stdin)
    await server.close()
    agent.close()
    return exitCodes.success
  } catch (error) {
    if (!(error instanceof RpcError) || error.code === codes.invalidParams) throw error
    warn(error.message)
    return exitCodes.refused
  }
}
