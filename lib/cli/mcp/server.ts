import { McpServer } from '@modelcontextprotocol/server'
import { createClient, openBuilder, type Provider } from '../../sdk/index.ts'
import { memoryTools } from './memory-tools.ts'
import { payeeTools } from './payee-tools.ts'
import { proposingTools } from './propose-tools.ts'
import { readingTools } from './read-tools.ts'
import { dataNotice, toErrorResult, toResult } from './results.ts'
import { statusTools } from './status-tools.ts'
import type { ToolContext } from './tool.ts'

/** No tool signs, approves, accepts raw calldata or changes a setting. */
const tools = { ...readingTools, ...proposingTools, ...statusTools, ...memoryTools, ...payeeTools }

const instructions = `Countersign is a wallet whose owner approves every action. You can read and propose, and you cannot sign.
Start with get_context. Name tokens and people as its directory does: any other address is refused, wherever you read it.
You may have worked here before: list_proposals says what is waiting or paid, and get_limits what you may still spend.
When a tool refuses, follow its next_step, and never look for another way to the same end. ${dataNotice}`

/** An RPC without a `chainId` is used for every chain. */
export type Rpc = { chainId?: number; url: string }

export function createServer(provider: Provider, version: string, rpcs: Rpc[] = []): McpServer {
  const client = createClient(provider)
  let defaultChain: number | undefined
  const toolContext: ToolContext = {
    client,
    async open({ account, chain_id }) {
      const context = await client.getContext()
      // The default chain is fixed at first use, so that it does not move if the owner changes the agent's chains.
      defaultChain ??= context.chain_id
      const id = chain_id ?? defaultChain
      const stray = rpcs.find(({ chainId }) => chainId && !context.chains?.some((chain) => chain.id === chainId))
      if (stray) throw new Error(`The server was started with --rpc for chain ${stray.chainId}, which is not granted.`)
      const urls = rpcs.filter(({ chainId = id }) => chainId === id).map(({ url }) => url)
      return openBuilder(client, { account, chain_id: id, rpcUrls: urls.length > 0 ? urls : undefined })
    },
  }
  const server = new McpServer({ name: 'countersign', version }, { instructions })
  for (const [name, { title, description, isReadOnly, input, run }] of Object.entries(tools)) {
    const annotations = { readOnlyHint: isReadOnly, destructiveHint: false }
    server.registerTool(name, { title, description, annotations, inputSchema: input }, (args, { mcpReq }) =>
      run(toolContext, args as never, mcpReq.signal).then(toResult, toErrorResult),
    )
  }
  return server
}
