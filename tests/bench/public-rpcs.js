// Calls and time to a card on RPCs that are 150 ms away and take ten calls a second. docs/performance.md gives the method.

import { setTimeout as pause } from 'node:timers/promises'
import { launchWallet } from 'countersign/testing'
import { maxUint256 } from 'viem'
import { shown } from '../support/approving.js'
import { usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { startSite, visit } from '../support/dapp.js'
import { distant, startPublicRpc, throttled } from '../support/public-rpc.js'
import { callsWhileStuck } from '../support/stuck.js'
import { loopbackOnly } from '../support/wallet.js'
import { report, roundsOr } from './report.js'

const rounds = roundsOr(3)
const [chain, site] = await Promise.all([startChain({ chainId: 1 }), startSite()])
const { usdc: usd, dai, weth } = chain.addresses
for (const token of [usd, dai]) await chain.send(chain.approve({ token, amount: maxUint256 }))

/** `seen` has every call that arrived, and `served` those that the RPC did not throttle. */
async function startRpc() {
  const [seen, served] = [[], []]
  const arriving = (proxy) => proxy.guard((body) => void seen.push(...[body].flat()))
  const serving = (proxy) => proxy.intercept((call) => void served.push(call))
  const profiles = [serving, arriving, distant(150), throttled({ perSecond: 10 })]
  return { seen, served, ...(await startPublicRpc(chain, profiles)) }
}
const rpcs = [await startRpc(), await startRpc()]
const mostCalls = () => Math.max(...rpcs.map(({ served }) => served.length))
const mostThrottled = () => Math.max(...rpcs.map(({ seen, served }) => seen.length - served.length))

async function startCounting() {
  await chain.mine()
  await pause(1100)
  for (const list of rpcs.flatMap(({ seen, served }) => [seen, served])) list.length = 0
}

/** A wallet that has just been installed asks for a card, asks again at a later block, and approves that one. */
async function runOnce(callOf) {
  const wallet = await launchWallet({
    chains: [{ id: 1, name: 'Ethereum', rpcUrls: rpcs.map(({ publicUrl }) => publicUrl) }],
    addressBook: chain.addressBook,
    connected: [site.url],
    launchOptions: loopbackOnly,
  })
  const dapp = await visit(wallet.context, site.url)
  async function card() {
    const call = await callOf()
    await startCounting()
    const start = performance.now()
    const outcome = dapp.send(call)
    const review = await wallet.nextReview()
    const measured = { ms: performance.now() - start, calls: mostCalls(), throttled: mostThrottled() }
    if (!shown(review.card, 'Simulation').includes('this wallet and 2 RPCs, on proven state'))
      throw new Error('A witness is missing.')
    return { ...measured, review, outcome }
  }
  const first = await card()
  await first.review.reject()
  const repeated = await card()
  const held = rpcs.map((rpc) => rpc.hold('eth_sendRawTransaction', { times: 1 }))
  await startCounting()
  const approving = repeated.review.approve()
  await Promise.all(held.map(({ reached }) => reached))
  // The broadcast is being held, and so has not been served.
  const toSend = mostCalls() + 1
  for (const { release } of held) release()
  await Promise.all([approving, repeated.outcome])
  await wallet.close()
  return { first, repeated, toSend }
}

const median = (values) => Math.round(values.toSorted((a, b) => a - b)[values.length >> 1])

async function measure(name, callOf) {
  const runs = []
  for (let round = 0; round < rounds; round += 1) runs.push(await runOnce(callOf))
  const [first, repeated] = ['first', 'repeated'].map((which) => ({
    calls: Math.max(...runs.map((run) => run[which].calls)),
    throttled: Math.max(...runs.map((run) => run[which].throttled)),
    ms: median(runs.map((run) => run[which].ms)),
  }))
  const toSend = Math.max(...runs.map((run) => run.toSend))
  const describe = ({ calls, throttled, ms }) => `${calls} calls and ${throttled} throttled, ${ms} ms`
  console.log(`${name}: first ${describe(first)}; repeated ${describe(repeated)}; ${toSend} more calls to send`)
  return first
}

const send = await measure('A send', () => chain.pay())
const approval = await measure('An approval', () => chain.approve({ spender: chain.addresses.factory }))
const swap = await measure('A swap', () => chain.swap())
const longer = await measure('A swap through a third token', () =>
  chain.swap({ amountIn: usdc(1e12), path: [dai, usd, weth] }),
)
const stuck = await callsWhileStuck(chain, 3600)
await Promise.all([chain, site, ...rpcs].map((each) => each.stop()))

report(send.calls <= 10, `A send's card takes ${send.calls} calls an RPC (at most 10)`)
report(approval.calls <= 14, `An approval's card takes ${approval.calls} (at most 14)`)
report(swap.calls <= 24, `A first swap's card takes ${swap.calls} (at most 24)`)
report(swap.ms <= 2000, `A first swap's card takes ${swap.ms} ms (at most 2,000)`)
report(longer.calls - swap.calls < 13, `One more token and its pool add ${longer.calls - swap.calls} calls (under 13)`)
report(stuck < 300, `A stuck transaction takes ${stuck} calls in its first hour, both RPCs together (under 300)`)
