import { setMaxListeners } from 'node:events'
import { stringify } from '../../core/action/json.ts'
import { requireRequestSize } from '../../core/action/parse.ts'
import { chainId } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import { loadCredential, parseName } from './credentials.ts'
import { exchange } from './exchange.ts'
import { homeOf } from './home.ts'

/** An EIP-1193 provider. Its errors have `code` and `data`; 4900 means that the wallet could not be reached. */
export type AgentConnection = {
  /** Aborting `signal` cancels the request's review, if the owner has not approved it yet. */
  request(request: { method: string; params?: unknown }, options?: { signal?: AbortSignal }): Promise<unknown>
  /** Stops waiting for answers. Open reviews are not cancelled, and the owner can still approve them. */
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
      // The credential is read for each request, so that a running program picks up a new pairing.
      const { wallet, credential } = loadCredential(home, agent)
      const isSwitch = method === 'wallet_switchEthereumChain'
      const bridgeRequest = { type: 'request' as const, agent, credential, chain: isSwitch ? undefined : chain, json }
      const result = await exchange(home, wallet, bridgeRequest, { close: closing.signal, withdraw: signal })
      if (isSwitch) chain = switched.parse(params)[0].chainId
      return result
    },
    close: () => closing.abort(),
  }
}
