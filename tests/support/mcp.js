import { Client } from '@modelcontextprotocol/client'

/** The official client. `call` gives a tool's answer as the model would read it, with `isError` beside it. */
export async function connectMcp(transport) {
  const client = new Client({ name: 'tests', version: '1' })
  await client.connect(transport)
  async function call(name, args = {}) {
    const { content, isError } = await client.callTool({ name, arguments: args })
    const [{ text }] = content
    return { isError, ...(text.startsWith('{') ? JSON.parse(text) : { text }) }
  }
  return { client, call }
}

/** How to start `countersign mcp` for an agent of this bridge. */
export function mcpCommand({ command: [command, main], env }, agent, ...flags) {
  return { command, args: [main, 'mcp', '--agent', agent, ...flags], env }
}
