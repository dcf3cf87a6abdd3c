import { getAddress, keccak256, pad, parseEther, toHex } from 'viem'
import { defaultChains } from '../../dist/node/storage/settings/default-chains.js'
import { feedTables } from '../../scripts/price-feeds.mjs'
import { startChain } from './chain.js'
import { listedOn, setFeeds, setSequencer } from './feeds.js'
import { startProxy } from './proxy.js'

// A well-used wallet's world: the six default chains, each an anvil behind three RPCs that count their calls.

/** How many listed tokens the first account holds on each chain. With the 20 that it adds, they are 200. */
const listedHeld = { 1: 70, 8453: 30, 42161: 30, 10: 25, 137: 23, 11155111: 2 }
const addedCount = 20

const pricesOf = { 'ETH / USD': '2400', 'BTC / USD': '60000', 'WBTC / USD': '60000', 'MATIC / USD': '0.25' }

/** The slot of an OpenZeppelin token's balance. */
const balanceSlot = (holder) => keccak256(`${pad(holder)}${'00'.repeat(32)}`)

async function furnish(chain) {
  const table = feedTables()[chain.id]
  const isPriced = ({ address }) => Number(`erc20:${address.toLowerCase()}` in (table?.assets ?? {}))
  const listed = listedOn(chain.id)
    .filter(({ address }) => BigInt(address) !== 0x1010n)
    .sort((a, b) => isPriced(b) - isPriced(a))
  const added = Array.from({ length: chain.id === 1 ? addedCount : 0 }, (_, at) => ({
    address: getAddress(toHex(0xadd000 + at, { size: 20 })),
    decimals: 18,
  }))
  const held = [...listed.slice(0, listedHeld[chain.id]), ...added]
  // Every listed address has a token's code, so that reading the whole list costs the gas that it really does.
  const code = await chain.rpc('eth_getCode', [chain.addresses.dai, 'latest'])
  for (const { address } of [...listed, ...added]) await chain.rpc('anvil_setCode', [address, code])
  for (const [at, { address, decimals, symbol = '' }] of held.entries()) {
    const hundredths = /BTC|ETH/.test(symbol) ? 25n : BigInt(at + 1) * 1250n
    const amount = toHex((hundredths * 10n ** BigInt(decimals)) / 100n, { size: 32 })
    await chain.rpc('anvil_setStorageAt', [address, balanceSlot(chain.accounts[0]), amount])
  }
  await chain.rpc('anvil_setBalance', [chain.accounts[0], toHex(parseEther('1.5'))])
  const pairs = Object.keys(table?.feeds ?? {})
  await setFeeds(
    chain,
    Object.fromEntries(pairs.map((pair) => [pair, pricesOf[pair] ?? (pair.endsWith('ETH') ? '0.0005' : '1')])),
  )
  if (table?.sequencer) await setSequencer(chain)
  return added.map(({ address }) => address)
}

async function startOne({ id, name, currency }) {
  const chain = await startChain({ chainId: id })
  const added = await furnish(chain)
  const rpcs = await Promise.all([1, 2, 3].map(() => startProxy(chain.url)))
  const calls = () => rpcs.flatMap((rpc) => rpc.calls)
  return {
    chain,
    rpcs,
    added,
    calls,
    settings: { id, name, currency, rpcUrls: rpcs.map(({ publicUrl }) => publicUrl) },
  }
}

export async function startPortfolio() {
  const all = await Promise.all(defaultChains.map(startOne))
  const rpcs = all.flatMap((each) => each.rpcs)
  return {
    all,
    rpcs,
    on: (name) => all.find(({ settings }) => settings.name === name),
    chains: all.map(({ settings }) => settings),
    /** Brings a wallet to 20 accounts, and adds its tokens. `owner` sends an owner message. */
    async fill(owner) {
      for (let count = 1; count < 20; count++) await owner('accounts.derive', {})
      for (const address of all[0].added) await owner('tokens.add', { chainId: 1, address })
    },
    /** Makes every head recent, and forgets the calls so far. */
    async reset() {
      await Promise.all(all.map(({ chain }) => chain.mine()))
      for (const rpc of rpcs) rpc.calls.length = 0
    },
    stop: () => Promise.all([...rpcs, ...all.map(({ chain }) => chain)].map((server) => server.stop())),
  }
}
