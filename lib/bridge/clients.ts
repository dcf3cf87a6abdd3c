import { stringify } from '../action/json.ts'
import { toErrorJson } from '../action/refusal.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { until } from '../store/changes.ts'
import { type Asked, abandon, answer, parseLine } from './answer.ts'
import { maxLineLength } from './wire.ts'

/** `text` is what has come so far, until the line is whole. */
type Client = { text: string; isHeard?: true; asked?: Asked; left?: 'withdrawn' | 'gone' }

/** Puts together the line of each connection of one host, and has it answered. */
export function serveClients(ready: Promise<void>, reply: (client: number, text: string) => void) {
  const clients = new Map<number, Client>()

  async function respond(id: number, client: Client, line: string) {
    let outcome: object
    try {
      if (line.length > maxLineLength) throw invalidParams('params: must be at most 1 MiB')
      client.asked = parseLine(line)
      await ready
      outcome = { result: (await answer(client.asked)) ?? null }
    } catch (error) {
      outcome = { error: toErrorJson(error) }
    }
    client.asked = undefined
    reply(id, `${stringify(outcome)}\n`)
  }

  function leave(client: Client, how: 'withdrawn' | 'gone') {
    if (client.left) return
    client.left = how
    // The request may not be stored yet, so this tries after each change until it has been answered.
    void until(async () => {
      if (!client.asked || (how === 'gone' && client.asked.type !== 'pair')) return true
      await abandon(client.asked, how)
      return undefined
    }).catch(console.error)
  }

  return {
    hear(id: number, text: string) {
      const client = clients.get(id) ?? { text: '' }
      clients.set(id, client)
      if (client.isHeard) return leave(client, 'withdrawn')
      const [part = '', ...after] = text.split('\n')
      client.text += part
      if (after.length === 0 && client.text.length <= maxLineLength) return
      client.isHeard = true
      void respond(id, client, client.text)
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
