import { setMaxListeners } from 'node:events'
import { stringify } from '../../action/json.ts'
import { chainId } from '../../action/primitives.ts'
import { requireRequestSize } from '../../action/request-size.ts'
import { z } from '../../action/zod.ts'
import { loadCredential, parseName } from './credentials.ts'
import { exchange } from './exchange.ts'
import { homeOf } from './home.ts'

/** An EIP-1193 provider. Its errors have `code` and `data`; 4900 means that the wallet could not be reached. */
export type AgentConnection = {
  /** Aborting `signal` cancels the request's review, if the owner has not approved it yet. */
  request(request: { method: string; params?: unknown }, options?: { signal?: AbortSignal }): Promise<unknown>
  /** Stops waiting for answers. The reviews stay with the owner. */
  close(): void
}

const switched = z.tuple([z.object({ chainId })], z.unknown())

/** Rejects with 4100 if there is no credential. The browser need not be running until the first request. */
export async function connectAgent(name: string, options: { home?: string } = {}): Promise<AgentConnection> {
  const [agent, home] = [parseName(name), homeOf(options.home)]
  loadCredential(home, agent)
  const closing = new AbortController()
  setMaxListeners(0, closing.signal)
  let chain: number | undefined

  return {
    async request({ method, params }, { signal } = {}) {
      const json = stringify({ method, params })
      requireRequestSize(json)
      // Read each time, so that a program that is left running follows a new pairing.
      const { wallet, credential } = loadCredential(home, agent)
      const isSwitch = method === 'wallet_switchEthereumChain'
      const ask = { type: 'request' as const, agent, credential, chain: isSwitch ? undefined : chain, json }
      const result = await exchange(home, wallet, ask, { close: closing.signal, withdraw: signal })
      if (isSwitch) chain = switched.parse(params)[0].chainId
      return result
    },
    close: () => closing.abort(),
  }
}
