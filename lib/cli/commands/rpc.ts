import { once } from 'node:events'
import { parse } from '../../core/action/parse.ts'
import { chainId, uint16 } from '../../core/action/primitives.ts'
import { asAgent } from '../as-agent.ts'
import type { AgentConnection } from '../bridge/client.ts'
import { serveEndpoint } from '../bridge/endpoint.ts'
import { codeOf } from '../bridge/sockets.ts'
import { type Run, readArgs, UsageError } from '../command.ts'

const text = { type: 'string' } as const

const switchTo = (agent: AgentConnection, chainId: unknown) =>
  agent.request({ method: 'wallet_switchEthereumChain', params: [{ chainId }] })

/** Pins the chain at the first request, so that the URL stays on it if the owner later changes the agent's chains. */
function pinnedToFirstChain(agent: AgentConnection): AgentConnection {
  let isPinned = false
  async function request(...args: Parameters<AgentConnection['request']>) {
    if (!isPinned) await switchTo(agent, await agent.request({ method: 'eth_chainId' }))
    isPinned = true
    return agent.request(...args)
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
  // The delay lets the wallet cancel the reviews of the connections that were just closed.
  setTimeout(agent.close, 2000).unref()
}

export const run: Run = async (args) => {
  const { flags } = readArgs(args, [], { agent: text, port: text, chain: text })
  if (flags.agent === undefined) throw new UsageError('--agent is missing')
  const port = parse(uint16, flags.port ?? 0, '--port')
  const chain = parse(chainId.optional(), flags.chain, '--chain')
  return asAgent(flags.agent, async (agent) => {
    if (chain) await switchTo(agent, chain)
    await serveUntilStopped(chain ? agent : pinnedToFirstChain(agent), port)
  })
}
