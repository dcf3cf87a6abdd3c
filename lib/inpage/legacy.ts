import { type ProviderState, providerError } from './channel.ts'

// What MetaMask's provider had before EIP-1193, and older dapps still expect of one that says `isMetaMask`.
// All of it is made of `request`, and of the state that replies to `request` have brought.

type Payload = { id?: unknown; method: string; params?: unknown }
type Callback = (error: unknown, response: unknown) => void
type Request = (args: Payload) => Promise<unknown>

const responseTo = (payload: Payload | undefined, outcome: object) => ({ id: payload?.id, jsonrpc: '2.0', ...outcome })

/** `state` gives what is known now. The first call also starts to load it. */
export function legacyMembers(request: Request, state: () => ProviderState | undefined) {
  const answer = async (payload: Payload) => responseTo(payload, { result: await request(payload) })

  /** A response is often serialised, which would lose the message of an Error. */
  const failed = (payload: Payload, error: Error) =>
    responseTo(payload, { error: { ...error, message: error.message } })

  /** Each call of a batch succeeds or fails alone. */
  const answerAll = (batch: Payload[]) =>
    Promise.all(batch.map((payload) => answer(payload).catch((error) => failed(payload, error))))

  /** Some dapps, MetaMask's own test dapp among them, give no callback and await the call instead. */
  function sendAsync(payload: Payload | Payload[], callback?: Callback) {
    const answered = Array.isArray(payload) ? answerAll(payload) : answer(payload)
    if (typeof callback !== 'function') return answered
    answered.then(
      (response) => callback(null, response),
      (error) => callback(error, failed(payload as Payload, error)),
    )
  }

  function resultAtOnce(payload: Payload): unknown {
    const method = payload?.method
    if (method === 'eth_accounts') return state()?.accounts.slice(0, 1) ?? []
    if (method === 'eth_coinbase') return members.selectedAddress
    if (method === 'net_version') return members.networkVersion
    if (method !== 'eth_uninstallFilter')
      throw providerError({ code: 4200, message: `send: cannot answer ${method} at once. Use request, or a callback.` })
    request(payload).catch(() => undefined)
    return true
  }

  const members = {
    enable: () => request({ method: 'eth_requestAccounts' }),
    sendAsync,
    send(first: string | Payload, second?: unknown): unknown {
      if (typeof first === 'string') return answer({ method: first, params: second })
      if (typeof second === 'function') return sendAsync(first, second as Callback)
      return responseTo(first, { result: resultAtOnce(first) })
    },
    get selectedAddress() {
      return state()?.accounts[0] ?? null
    },
    get chainId() {
      return state()?.chainId ?? null
    },
    get networkVersion(): string | null {
      return members.chainId && String(Number(members.chainId))
    },
    _metamask: {
      // Dapps ask this to learn whether they may make a request. They always may, since its window offers to unlock.
      // MetaMask always says so too. The real state would tell every page when the keys are decrypted.
      isUnlocked: async () => true,
      requestBatch: answerAll,
    },
  }
  return members
}
