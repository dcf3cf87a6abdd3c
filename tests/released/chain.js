import { createPublicClient, getAddress, http, numberToHex } from 'viem'
import { startAnvil } from '../support/anvil.js'

// A chain as the transactions that made it. A review is pinned to a block's hash and state, so the same blocks are
// mined again, one by one.

export async function recordChain({ id, rpc, accounts }) {
  const rawOf = (hashes) => Promise.all(hashes.map((hash) => rpc('eth_getRawTransactionByHash', [hash])))
  const head = Number(await rpc('eth_blockNumber'))
  const blocks = []
  for (let number = 0; number <= head; number++) {
    const { hash, timestamp, transactions } = await rpc('eth_getBlockByNumber', [numberToHex(number), false])
    blocks.push({ hash, timestamp: Number(timestamp), transactions: await rawOf(transactions) })
  }
  const { pending } = await rpc('txpool_content')
  const pool = await rawOf(Object.values(pending).flatMap((each) => Object.values(each).map(({ hash }) => hash)))
  return { id, hardfork: (await rpc('anvil_nodeInfo')).hardFork, accounts: accounts.length, blocks, pool }
}

/** The pool holds what it held, and nothing is mined until `resumeMining` is called. */
export async function rebuildChain({ id, hardfork, accounts, blocks: [genesis, ...blocks], pool }) {
  const args = ['--no-mining', '--hardfork', hardfork, '--accounts', accounts, '--timestamp', genesis.timestamp]
  const anvil = await startAnvil({ chainId: id, args })
  const publicClient = createPublicClient({ transport: http(anvil.url, { retryCount: 0 }), cacheTime: 0 })
  const rpc = (method, params = []) => publicClient.request({ method, params })
  async function send(transactions) {
    for (const raw of transactions) await rpc('eth_sendRawTransaction', [raw])
  }

  for (const { timestamp, transactions } of blocks) {
    await send(transactions)
    await rpc('evm_setNextBlockTimestamp', [timestamp])
    await rpc('evm_mine')
  }
  if ((await publicClient.getBlock()).hash !== blocks.at(-1).hash) {
    await anvil.stop()
    throw new Error('This version of anvil mines other blocks than the one that the sample was written with.')
  }
  await send(pool)

  async function resumeMining() {
    await rpc('evm_mine')
    await rpc('evm_setAutomine', [true])
  }
  return { ...anvil, accounts: (await rpc('eth_accounts')).map((each) => getAddress(each)), publicClient, resumeMining }
}
