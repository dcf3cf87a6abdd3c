import { stringify } from 'viem'
import { hashCredential } from '../../dist/node/core/action/agent.js'

/** Pairs the agent `buyer`, and gives its `request`. Each request is one client of the bridge. */
export async function connectAgent(wallet) {
  const credential = `0x${'11'.repeat(32)}`
  wallet.sayOnBridge({ type: 'pair', agent: 'buyer', credential_hash: hashCredential(credential) })
  await wallet.owner('prompt.accept', { id: (await wallet.until(() => wallet.owner('queue.view'))).id })
  const [port, waiting] = [wallet.machine.nativePort, new Map()]
  port.postMessage = ({ client, text }) => waiting.get(client)?.(JSON.parse(text))
  return async (method, params) => {
    const client = waiting.size + 2
    const reply = new Promise((resolve) => waiting.set(client, resolve))
    const json = stringify({ method, params })
    // A request's key is its default intent id, so an agent's keys must not repeat those of the hosted sites.
    const line = { version: 1, key: `${client}`.padStart(32, 'a'), type: 'request', agent: 'buyer', credential, json }
    port.onMessage.fire({ type: 'text', client, text: `${JSON.stringify(line)}\n` })
    const { result, error } = await reply
    if (error) throw error
    return result
  }
}
