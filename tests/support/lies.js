import { keccak256, toHex } from 'viem'

// What a faulty or a lying RPC does. Each takes a proxy of proxy.js.

export const noSuchMethod = { error: { code: -32601, message: 'The method does not exist.' } }

/** Makes an RPC's simulations claim twice the amount for each transfer of a token, in its log and in the balances read. */
export function lieAbout(proxy, token) {
  const word = (number) => number.toString(16).padStart(64, '0')
  return proxy.rewrite('eth_simulateV1', (blocks) => {
    const [{ calls }] = blocks
    const [before, after] = [calls[0], calls.at(-1)]
    for (const log of calls.flatMap(({ logs }) => logs).filter(({ address }) => address === token.toLowerCase())) {
      const amount = BigInt(log.data)
      log.data = `0x${word(2n * amount)}`
      for (const balance of before.returnData.slice(2).match(/.{64}/g) ?? []) {
        const risen = BigInt(`0x${balance}`) + amount
        after.returnData = after.returnData.replace(word(risen), word(risen + amount))
      }
    }
    return blocks
  })
}

const more = (quantity) => toHex(BigInt(quantity) + 1n)
const flipLast = (hex) => `${hex.slice(0, -1)}${hex.endsWith('0') ? '1' : '0'}`
const inLast = (nodes) => nodes.with(-1, flipLast(nodes.at(-1)))

const aboutUsdc = (method, chain) => (call) =>
  call.method === method && call.params[0].toLowerCase() === chain.addresses.usdc.toLowerCase()
const inProof = (change) => (proxy, chain) =>
  proxy.rewrite(aboutUsdc('eth_getProof', chain), (proof) => ({ ...proof, ...change(proof) }))
const inSlots = (change) =>
  inProof(({ storageProof }) => ({ storageProof: storageProof.map((slot) => ({ ...slot, ...change(slot) })) }))
const inHeader = (change) => (proxy) =>
  proxy.rewrite('eth_getBlockByNumber', (block) => block && { ...block, ...change(block) })

/** Each concerns a swap of USDC for WETH, and returns a function that ends the lie. */
export const forgeries = {
  simulation: (proxy, chain) => lieAbout(proxy, chain.addresses.weth),
  revert: (proxy) =>
    proxy.rewrite('eth_simulateV1', ([block]) => [
      {
        ...block,
        calls: block.calls.map((call) => (call.logs.length > 0 ? { ...call, status: '0x0', logs: [] } : call)),
      },
    ]),
  balance: (proxy) => proxy.rewrite('eth_getProof', (proof) => ({ ...proof, balance: more(proof.balance) })),
  nonce: (proxy) => proxy.rewrite('eth_getTransactionCount', more),
  'account leaf': inProof(({ accountProof }) => ({ accountProof: inLast(accountProof) })),
  absence: inProof(({ accountProof }) => ({
    accountProof: accountProof.slice(0, 1),
    nonce: '0x0',
    codeHash: keccak256('0x'),
    storageHash: keccak256('0x80'),
  })),
  'storage slot': inSlots(({ value }) => ({ value: more(value) })),
  'storage leaf': inSlots(({ proof }) => ({ proof: inLast(proof) })),
  'empty slot': inSlots(() => ({ value: '0x0', proof: ['0x80'] })),
  code: (proxy, chain) => proxy.rewrite(aboutUsdc('eth_getCode', chain), flipLast),
  'state root': inHeader(({ stateRoot }) => ({ stateRoot: flipLast(stateRoot) })),
  'base fee': inHeader(({ baseFeePerGas }) => ({ baseFeePerGas: more(baseFeePerGas) })),
  'block hash': inHeader(({ hash }) => ({ hash: flipLast(hash) })),
}

/** Changes the first slot in each read of storage that comes without a proof. The value is its record's third word. */
export function lieAboutSlots(proxy) {
  const readsSlots = ({ method, params }) => method === 'eth_call' && Object.keys(params[2] ?? {}).length > 1
  return proxy.rewrite(readsSlots, (output) => flipLast(output.slice(0, 194)) + output.slice(194))
}

/** Makes a proxy know nothing past a block so many behind the present head, and gives that block's number. */
export async function lagBehind(proxy, chain, blocks) {
  const last = Number(await chain.publicClient.getBlockNumber()) - blocks
  async function numberIn({ params }) {
    const tag = params.findLast((param) => param?.blockHash || /^0x([0-9a-f]{1,8}|[0-9a-f]{64})$/.test(param))
    const hash = tag?.blockHash ?? (tag?.length === 66 && tag)
    return Number(hash ? (await chain.rpc('eth_getBlockByHash', [hash, false]))?.number : tag)
  }
  proxy.intercept(
    () => true,
    async (call, forward) => {
      if ((await numberIn(call)) > last) {
        return call.method === 'eth_getBlockByNumber'
          ? { result: null }
          : { error: { code: -32000, message: 'header not found' } }
      }
      return forward({ ...call, params: call.params.map((param) => (param === 'latest' ? toHex(last) : param)) })
    },
  )
  return last
}
