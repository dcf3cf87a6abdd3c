import { setTimeout as pause } from 'node:timers/promises'
import { parseGwei, parseTransaction, toHex, zeroHash } from 'viem'
import { seeded } from '../faults/random.js'
import { startProxy } from './proxy.js'

// How public RPCs and real chains differ from anvil. Each profile takes a proxy of proxy.js and the chain behind it,
// and any number of them can be laid over one proxy:
//
//   const rpc = await startPublicRpc(chain, [loadBalanced({ seed: 1 }), throttled({ perSecond: 10 })])
//   const wallet = await hostedWallet(chain, [rpc.publicUrl])

export async function startPublicRpc(chain, profiles = []) {
  const proxy = await startProxy(chain.url)
  for (const profile of profiles) await profile(proxy, chain)
  return proxy
}

const errorFor = (body, status, error) => {
  const reply = ({ id }) => ({ jsonrpc: '2.0', id, error })
  return { status, body: Array.isArray(body) ? body.map(reply) : reply(body) }
}

/** Where each method that reads a block or its state names that block. */
const blockParam = {
  ...{ eth_getBlockByNumber: 0, eth_getBlockByHash: 0, eth_getBlockReceipts: 0, eth_getLogs: 0, eth_feeHistory: 1 },
  ...{ eth_call: 1, eth_estimateGas: 1, eth_createAccessList: 1, eth_simulateV1: 1 },
  ...{ eth_getBalance: 1, eth_getCode: 1, eth_getTransactionCount: 1, eth_getProof: 2, eth_getStorageAt: 2 },
}
const readsBlockOnly = ({ method }) => method.startsWith('eth_getBlock')

// A profile marks a call with these. They are symbols, so that the node is not sent them.
const [overLimit, backendTip] = [Symbol('over the limit'), Symbol("the backend's newest block")]

const tipOf = async (chain) => Number(await chain.rpc('eth_blockNumber'))

const numbersByHash = new Map()

/** The number of the block that a call names, or undefined if it names none or gives a tag. */
async function blockNamedBy({ method, params }, chain) {
  const named = params?.[blockParam[method]]
  const id = named?.blockHash ?? named?.blockNumber ?? named
  if (!/^0x/.test(id)) return undefined
  if (id.length < 66) return Number(id)
  if (!numbersByHash.has(id)) {
    const block = await chain.rpc('eth_getBlockByHash', [id, false])
    if (!block) return undefined
    numbersByHash.set(id, Number(block.number))
  }
  return numbersByHash.get(id)
}

/** Every request takes this much longer. */
export const distant = (ms) => (proxy) => proxy.guard(() => pause(ms))

/** publicnode on rollups: no receipts and no older state without a token. One such call fails its whole request. */
export const noArchive =
  ({ blocks = 60 } = {}) =>
  (proxy, chain) =>
    proxy.guard(async (body) => {
      const isArchive = async (call) => {
        if (/Receipt/.test(call.method)) return true
        const number = readsBlockOnly(call) ? undefined : await blockNamedBy(call, chain)
        return number !== undefined && number < (await tipOf(chain)) - blocks
      }
      if (!(await Promise.all([body].flat().map(isArchive))).includes(true)) return undefined
      const error = { code: -32602, message: 'Archive requests require a personal token.' }
      return { status: 403, body: { jsonrpc: '2.0', id: body.id ?? null, error } }
    })

/** drpc, for a chain that its free plan lacks. */
export const notOnFreePlan = () => (proxy) =>
  proxy.guard((body) => errorFor(body, 400, { code: 35, message: 'chain is not available on free plan' }))

/** drpc's free tier. */
export const smallBatches =
  ({ size = 3 } = {}) =>
  (proxy) =>
    proxy.guard((body) => {
      const message = `Batch of more than ${size} requests are not allowed on free tier`
      return body.length > size && errorFor(body, 500, { code: 31, message })
    })

/** drpc's free tier gives up on a backend after two seconds. The backend may still act on the call. */
export const timingOut =
  ({ seed, odds = 0.01, ms = 2000 }) =>
  (proxy) => {
    const random = seeded(`${seed} timeouts`)
    proxy.intercept(
      () => random.chance(odds),
      async (_, forward) => {
        await Promise.all([forward(), pause(ms)])
        return { error: { code: 30, message: 'Request timeout on the free tier' } }
      },
    )
  }

/** Counts the calls of the last second, and fails each call beyond the limit. mainnet.base.org allows about five. */
export const throttled =
  ({ perSecond = 5 } = {}) =>
  (proxy) => {
    let times = []
    const error = { code: -32016, message: 'over rate limit' }
    proxy.guard((body) => {
      const [now, calls] = [performance.now(), [body].flat()]
      times = times.filter((time) => time > now - 1000)
      for (const call of calls) {
        call[overLimit] = times.length >= perSecond
        if (!call[overLimit]) times.push(now)
      }
      return calls.every((call) => call[overLimit]) && errorFor(body, 429, error)
    })
    proxy.fail((call) => call[overLimit], { error })
  }

/** reth's default. Lay it before `loadBalanced`, whose backends then each prove their own newest block. */
export const newestProofsOnly = () => (proxy, chain) =>
  proxy.intercept('eth_getProof', async (call, forward) => {
    const isOld = (await blockNamedBy(call, chain)) < (call[backendTip] ?? (await tipOf(chain)))
    return isOld
      ? { error: { code: -32602, message: 'distance to target block exceeds maximum proof window' } }
      : forward()
  })

/** Each request reaches a backend that is up to `blocks` behind, at random. `isOn` can turn that off for a while. */
export const loadBalanced =
  ({ seed, blocks = 2, isOn = () => true }) =>
  (proxy, chain) => {
    const random = seeded(`${seed} backends`)
    proxy.guard(async (body) => {
      const behind = isOn() ? random.below(blocks + 1) : 0
      if (behind === 0) return
      const tip = Math.max(0, (await tipOf(chain)) - behind)
      for (const call of [body].flat()) call[backendTip] = tip
    })
    proxy.intercept(
      (call) => backendTip in call,
      async (call, forward) => {
        const tip = call[backendTip]
        if (call.method === 'eth_blockNumber') return { result: toHex(tip) }
        if ((await blockNamedBy(call, chain)) > tip) {
          return readsBlockOnly(call) ? { result: null } : { error: { code: -32000, message: 'header not found' } }
        }
        const params = call.params?.map((param) => (['latest', 'pending'].includes(param) ? toHex(tip) : param))
        const reply = await forward({ ...call, params })
        return Number(reply.result?.blockNumber) > tip ? { result: null } : reply
      },
    )
  }

/** The RPC suggests a tip of zero, as Ethereum's often do. */
export const zeroTips = () => (proxy) => {
  proxy.rewrite('eth_maxPriorityFeePerGas', () => '0x0')
  proxy.rewrite('eth_feeHistory', (history) => ({
    ...history,
    reward: history.reward?.map((tips) => tips.map(() => '0x0')),
  }))
}

/** No transaction with a lower tip gets into a block: 0.001 gwei under geth, and 25 on Polygon. */
export const leastTip = (gwei) => (proxy) =>
  proxy.intercept('eth_sendRawTransaction', (call, forward) => {
    const { maxPriorityFeePerGas, gasPrice } = parseTransaction(call.params[0])
    const isTooLow = (maxPriorityFeePerGas ?? gasPrice ?? 0n) < parseGwei(String(gwei))
    return isTooLow ? { error: { code: -32000, message: 'transaction gas price below minimum' } } : forward()
  })

/** The OP stack serves a receipt before its block is sealed, with a zero hash. Here the first of each is such a one. */
export const unsealedReceipts = () => (proxy) => {
  const served = new Set()
  proxy.rewrite('eth_getTransactionReceipt', (receipt) => {
    if (!receipt || served.has(receipt.transactionHash)) return receipt
    served.add(receipt.transactionHash)
    return { ...receipt, blockHash: zeroHash, logs: receipt.logs.map((log) => ({ ...log, blockHash: zeroHash })) }
  })
}

/** Blocks come this often: every 200 ms on Base. It resolves to a function that stops them. */
export async function mineEvery(chain, ms) {
  await chain.setAutomine(false)
  let isMining = true
  const mining = (async () => {
    while (isMining) await Promise.all([chain.rpc('evm_mine'), pause(ms)])
  })()
  return async () => {
    isMining = false
    await mining
  }
}
