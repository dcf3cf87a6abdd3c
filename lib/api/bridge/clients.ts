import { stringify } from '../../core/action/json.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { until } from '../../platform/changes.ts'
import { replyOf } from '../requester/handle.ts'
import { abandon, answerRequest, type ParsedRequest, parseLine } from './answer.ts'
import { maxLineLength } from './wire.ts'

/** One socket connection. `text` buffers its line until complete, and `request` is set until the reply is sent. */
type Client = { text: string; isComplete?: true; request?: ParsedRequest; left?: 'withdrawn' | 'gone' }

/** Assembles each connection's request from the pieces that the native host forwards, and sends back the reply. */
export function serveClients(ready: Promise<void>, reply: (client: number, text: string) => void) {
  const clients = new Map<number, Client>()

  async function answerLine(client: Client, line: string) {
    if (line.length > maxLineLength) throw invalidParams('params: must be at most 1 MiB')
    client.request = parseLine(line)
    await ready
    return (await answerRequest(client.request)) ?? null
  }

  async function respond(id: number, client: Client) {
    const outcome = await replyOf(answerLine(client, client.text))
    client.request = undefined
    reply(id, `${stringify(outcome)}\n`)
  }

  function leave(client: Client, how: 'withdrawn' | 'gone') {
    if (client.left) return
    client.left = how
    // The request may not be stored yet, so the withdrawal is retried at each change until the request is answered.
    void until(async () => {
      if (!client.request || (how === 'gone' && client.request.type !== 'pair')) return true
      await abandon(client.request, how)
      return undefined
    }).catch(console.error)
  }

  return {
    hear(id: number, text: string) {
      const client = clients.get(id) ?? { text: '' }
      clients.set(id, client)
      if (client.isComplete) return leave(client, 'withdrawn')
      const [part = '', ...after] = text.split('\n')
      client.text += part
      if (after.length === 0 && client.text.length <= maxLineLength) return
      client.isComplete = true
      void respond(id, client)
      client.text = ''
      if (after.length > 1 || after[0]) leave(client, 'withdrawn')
    },
    closed(id: number) {
      const client = clients.get(id)
      clients.delete(id)
      if (client) leave(client, 'gone')
    },
  }
}
