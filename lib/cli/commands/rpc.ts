import { once } from 'node:events'
import { parse } from '../../action/parse.ts'
import { chainId, uint16 } from '../../action/primitives.ts'
import { asAgent } from '../as-agent.ts'
import type { AgentConnection } from '../bridge/client.ts'
import { serveEndpoint } from '../bridge/endpoint.ts'
import { codeOf } from '../bridge/sockets.ts'
import { type Run, readArgs, UsageError } from '../command.ts'

const text = { type: 'string' } as const

const switchTo = (agent: AgentConnection, chainId: unknown) =>
  agent.request({ method: 'wallet_switchEthereumChain', params: [{ chainId }] })

/** Otherwise the URL would come to mean another chain when the grant changes. */
function keptToFirstChain(agent: AgentConnection): AgentConnection {
  let isFixed = false
  async function request(...asked: Parameters<AgentConnection['request']>) {
    if (!isFixed) await switchTo(agent, await agent.request({ method: 'eth_chainId' }))
    isFixed = true
    return agent.request(...asked)
  }
  return { ...agent, request }
}

async function serveUntilStopped(agent: AgentConnection, port: number): Promise<void> {
  const { url, stop } = await serveEndpoint(agent, port).catch((error) => {
    throw codeOf(error) === 'EADDRINUSE' ? new Error(`Port ${port} is in use. Leave out --port for a free one.`) : error
  })
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')])
  console.log(url)
  console.error('Whoever has this URL can put requests before you as this agent. Stop it with Ctrl-C.')
  await stopped
  stop()
  // Time for the wallet to cancel the reviews that nobody waits for any more.
  setTimeout(agent.close, 2000).unref()
}

export const run: Run = async (args) => {
  const { flags } = readArgs(args, [], { agent: text, port: text, chain: text })
  if (flags.agent === undefined) throw new UsageError('--agent is missing')
  const port = parse(uint16, flags.port ?? 0, '--port')
  const chain = parse(chainId.optional(), flags.chain, '--chain')
  return asAgent(flags.agent, async (agent) => {
    if (chain) await switchTo(agent, chain)
    await serveUntilStopped(chain ? agent : keptToFirstChain(agent), port)
  })
}
