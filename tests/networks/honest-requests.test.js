import { setTimeout as pause } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { seeded } from '../faults/random.js'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { hostedWallet } from '../support/hosted.js'
import { actAsNitro } from '../support/nitro.js'
import * as profiles from '../support/public-rpc.js'

// Honest requests through RPCs that have every profile of public-rpc.js at once. A request mostly waits for a rate
// limit, so wallets work side by side, each with a chain and RPCs of its own. `npm run test:networks` makes 200.

const requestCount = Number(process.env.COUNTERSIGN_REQUESTS ?? 25)
const walletCount = 5 * Math.ceil(requestCount / 50)
const requestsEach = requestCount / walletCount
// Each anvil listens for this process's exit.
process.setMaxListeners(walletCount + 10)

const chains = {
  Ethereum: { chainId: 1, blockMs: 1000, own: [profiles.zeroTips(), profiles.leastTip(0.001)] },
  Base: { chainId: 8453, blockMs: 200, own: [profiles.unsealedReceipts()] },
  Optimism: { chainId: 10, blockMs: 2000, own: [profiles.unsealedReceipts()] },
  Arbitrum: { chainId: 42161, blockMs: 250, own: [(proxy) => void actAsNitro(proxy)] },
  Polygon: { chainId: 137, blockMs: 2000, own: [profiles.zeroTips(), profiles.leastTip(25)] },
}

/** The first RPC serves no receipts, and the third serves nothing. */
function startRpcs(chain, seed, own) {
  const common = (name) => [
    ...own,
    profiles.newestProofsOnly(),
    profiles.smallBatches(),
    profiles.throttled(),
    profiles.timingOut({ seed: `${seed} ${name}` }),
    profiles.loadBalanced({ seed: `${seed} ${name}` }),
  ]
  const each = [[profiles.noArchive(), ...common('first')], common('second'), [profiles.notOnFreePlan()]]
  return Promise.all(each.map((list) => profiles.startPublicRpc(chain, list)))
}

function requestsOf(chain, dapp, random) {
  const amount = () => BigInt(1 + random.below(1000))
  const swap = () => chain.swap({ amountIn: usdc(10), slippageBps: 50 })
  const batch = (calls) => dapp.request('wallet_sendCalls', [{ calls }])
  return [
    () => dapp.send(chain.pay({ amount: amount() })),
    () => dapp.send(chain.transfer({ amount: amount() })),
    () => dapp.send(chain.approve({ token: chain.addresses.dai, amount: ether(1) + amount() })),
    async () => dapp.send(await chain.swapEth({ amountIn: ether(0.01) })),
    async () => batch([chain.approve({ amount: usdc(10) }), await swap()]),
  ]
}

async function runWallet(name, seed) {
  const { chainId, blockMs, own } = chains[name]
  const chain = await startChain({ chainId })
  const rpcs = await startRpcs(chain, seed, own)
  const stopMining = await profiles.mineEvery(chain, blockMs)
  const wallet = await hostedWallet(
    chain,
    rpcs.map(({ publicUrl }) => publicUrl),
  )
  onTestFinished(async () => {
    wallet.close()
    await stopMining()
    await Promise.all([chain, ...rpcs].map((server) => server.stop()))
  })
  // No backend may be from before the contracts were deployed.
  await chain.mine(3)
  const requests = requestsOf(chain, wallet.dapp, seeded(seed))
  const refusals = []
  for (let count = 0; count < requestsEach; count += 1) {
    // Each request is made as soon as the last has its hash, so it waits in the wallet for that to be mined.
    const outcome = requests[(seed + count) % requests.length]().catch((error) => void refusals.push(error.message))
    const card = await Promise.race([wallet.nextCard(), outcome])
    if (card) await wallet.approve(card)
    const stale = (await wallet.owner('queue.view'))?.screen.stale
    expect(stale, `${name}, request ${count}`).toBeUndefined()
    await outcome
    expect(refusals, `${name}, request ${count}`).toEqual([])
  }
  const isOpen = ({ state }) => ['signed', 'submitted'].includes(state)
  while ((await wallet.all('reviews')).some(isOpen)) await pause(200)

  const entries = (await wallet.all('journal')).map(({ line }) => JSON.parse(line))
  const setbacks = entries.filter(({ state, event }) => ['failed', 'blocked'].includes(state) || event === 'reorged')
  expect(setbacks, name).toEqual([])
  expect(
    entries.filter(({ verdict }) => verdict === 'outside'),
    name,
  ).toEqual([])
  expect(wallet.machine.errors, name).toEqual([])
  const hashes = entries.flatMap(({ transaction_hashes }) => transaction_hashes ?? [])
  for (const hash of hashes) expect((await chain.receipt(hash)).status).toBe('success')
  return entries.filter(({ state }) => state === 'confirmed').length
}

test('none is blocked, none is taken for replaced or dropped, and no batch is cut short', async () => {
  const names = Array(walletCount / 5)
    .fill(Object.keys(chains))
    .flat()
    .sort()
  const confirmed = await Promise.all(names.map(runWallet))
  expect(confirmed).toEqual(Array(walletCount).fill(requestsEach))
}, 1_200_000)
