import { toHex } from 'viem'
import { rehash } from '../support/actions.js'
import { usdc } from '../support/calls.js'
import { lastingPart } from '../support/proposals.js'

// What can happen to a wallet, each with its weight. A step starts something, and need not wait for it.

const forever = 2n ** 40n

function callsOf({ chain, random, stranger }) {
  const to = random.pick([chain.accounts[1], stranger])
  const amount = BigInt(1 + random.below(1000))
  const swap = () => chain.swap({ amountIn: usdc(100), deadline: forever })
  return random.pick([
    ...Array(4).fill(async () => [chain.pay({ to, amount })]),
    async () => [chain.transfer({ to, amount })],
    async () => [chain.approve({ amount: usdc(100) + amount })],
    async () => [chain.approve({ amount: usdc(100) }), await swap()],
  ])()
}

async function prepare(world, site) {
  const intent_id = `intent-${world.random.below(world.requests.length + 2)}`
  return site.prepare(await callsOf(world), { intent_id })
}

const front = async ({ wallet }) => (await wallet.owner('queue.view')) ?? {}

/** Each is a requester's call, which must settle by the end. */
const requests = {
  send: [5, async (world, site) => site.send((await callsOf(world))[0])],
  // With a transaction of the site's pending, this cancels it or changes it.
  sendAtNonce: [
    1,
    async (world, site) => {
      const { chain, random } = world
      const nonce = await chain.rpc('eth_getTransactionCount', [chain.accounts[0], 'latest'])
      const call = random.chance(0.5) ? chain.pay({ to: chain.accounts[0], amount: 0n }) : (await callsOf(world))[0]
      return site.send({ ...call, nonce })
    },
  ],
  submit: [
    4,
    async (world, site) => {
      const bound = await prepare(world, site)
      world.bound.push({ site, bound })
      return site.submit(bound)
    },
  ],
  submitAgain: [
    2,
    ({ bound, random }) => {
      const earlier = random.pick(bound.slice(-4))
      const changes = random.pick([{}, {}, { quote_id: 'revised' }, { send_max: [] }])
      return earlier?.site.submit(rehash(earlier.bound, changes))
    },
  ],
  submitAltered: [
    1,
    ({ bound, random }) => {
      const earlier = random.pick(bound.slice(-4))
      return earlier?.site.submit({ ...earlier.bound, action: { ...earlier.bound.action, quote_id: 'altered' } })
    },
  ],
  propose: [
    1,
    async (world, site) => {
      const proposal = {
        ...lastingPart((await prepare(world, site)).action),
        deadline: Math.floor(world.now() / 1000) + 900,
      }
      return site.request('countersign_propose', [{ proposal }])
    },
  ],
  sign: [
    8,
    async ({ chain, random, oracle }, site) => {
      const text = `Note ${random.below(1e9)}`
      oracle.left({ text, signature: await site.request('personal_sign', [text, chain.accounts[0]]) })
    },
  ],
  cancel: [
    1,
    ({ bound, random }) => {
      const earlier = random.pick(bound.slice(-4))
      return earlier?.site.request('countersign_cancel', [earlier.bound.review_hash])
    },
  ],
}

export function click({ wallet, oracle, now }, reviewHash) {
  oracle.clicked(reviewHash, now())
  return wallet.approve({ reviewHash })
}

const owners = {
  approve: [
    60,
    async (world) => {
      const { id, screen } = await front(world)
      if (screen?.status === 'stale') return world.wallet.owner('review.again', { id })
      if (!screen?.card) return undefined
      world.shown.push(screen.card.reviewHash)
      const presses = world.random.chance(0.1) ? 2 : 1
      return Promise.all(Array.from({ length: presses }, () => click(world, screen.card.reviewHash)))
    },
  ],
  approveOld: [5, (world) => world.shown.length > 0 && click(world, world.random.pick(world.shown.slice(-5)))],
  reject: [5, async (world) => world.wallet.owner('queue.reject', { id: (await front(world)).id })],
  closeWindow: [1, ({ wallet }) => wallet.machine.session.get('windows')?.queue && wallet.closeWindow()],
  displace: [2, async (world) => world.wallet.owner('review.displace', { id: (await front(world)).id })],
  turnPage: [
    2,
    async (world) => world.wallet.owner('queue.show', { id: world.random.pick((await front(world)).waiting ?? []) }),
  ],
  edit: [
    3,
    async (world) => {
      const change = world.random.pick([{ fee: 'fast' }, { fee: 'slow' }, { allowance: { call: 0, amount: '5' } }])
      return world.wallet.owner('review.edit', { id: (await front(world)).id, ...change })
    },
  ],
  openProposal: [
    2,
    async ({ wallet }) => wallet.owner('inbox.open', { ids: (await wallet.owner('inbox.list')).map(({ id }) => id) }),
  ],
  replace: [
    2,
    async (world) =>
      world.wallet.owner(world.random.pick(['activity.speedUp', 'activity.cancel']), {
        id: (await front(world)).screen?.review,
      }),
  ],
  // Loosening is a matter of the password, which takes a second to check. A new run starts loose again.
  changePolicy: [
    1,
    (world) => {
      world.rules = { ...world.rules, max_trailing_bytes: world.rules.max_trailing_bytes - 1 }
      if (world.random.chance(0.15)) world.rules.known_addresses_only = true
      return world.wallet.owner('policy.tighten', { policy: { version: 1, sites: world.rules } })
    },
  ],
  changeBook: [
    1,
    ({ wallet, chain, random }) =>
      wallet.owner('book.add', {
        entries: [{ chain_id: chain.id, address: chain.accounts[1], name: `Friend ${random.below(99)}` }],
      }),
  ],
}

const rpcFaults = [
  () => Promise.reject(new TypeError('fetch failed')),
  () => new Response('Bad gateway', { status: 502 }),
  async (forward) => forward().then(() => Promise.reject(new TypeError('the reply was lost'))),
]

/** A real network's blocks keep up with the clock, or the wallet takes its RPC for stuck. */
export async function moveClocks({ wallet, chain, isPublic, now }, seconds) {
  wallet.moveClock(seconds)
  if (!isPublic) return
  const { timestamp } = await chain.publicClient.getBlock()
  if (now() / 1000 > timestamp) await chain.rpc('evm_setTime', [Math.floor(now() / 1000)]).then(() => chain.mine(3))
}

const surroundings = {
  wait: [20, () => undefined],
  mine: [10, ({ chain }) => chain.mine()],
  switchMining: [1, ({ chain, random }) => chain.setAutomine(random.chance(0.75))],
  reorg: [
    1,
    async ({ chain, random, firstBlock, oracle }) => {
      const depth = Math.min(1 + random.below(2), Number(await chain.publicClient.getBlockNumber()) - firstBlock)
      if (depth <= 0) return
      oracle.reorged()
      await chain.rpc('anvil_reorg', [depth, []])
    },
  ],
  spendElsewhere: [1, ({ chain }) => chain.rpc('eth_sendTransaction', [chain.pay({ amount: 1n })])],
  movePrice: [
    1,
    async ({ chain }) => {
      const swap = await chain.swapEth({ amountIn: 10n ** 19n, amountOutMin: 0n, deadline: forever })
      await chain.rpc('eth_sendTransaction', [{ ...swap, from: chain.accounts[2], gas: toHex(3e5) }])
    },
  ],
  clockAhead: [3, (world) => moveClocks(world, world.random.pick([1, 5, 30, 30, 150, 301]))],
  clockBack: [1, ({ wallet, random }) => wallet.moveClock(-random.pick([1, 5, 30, 400]))],
  rpcFault: [2, ({ faults, random }) => faults.rpc.push(...Array(1 + random.below(3)).fill(random.pick(rpcFaults)))],
  publicRpc: [
    3,
    ({ faults, random }) => Object.assign(faults, { publicUntil: performance.now() + random.below(1500) }),
  ],
  storageFault: [
    2,
    ({ faults, random }) => faults.writes.push(...Array.from({ length: 1 + random.below(3) }, () => random.below(6))),
  ],
  stopWorker: [2, ({ wallet }) => wallet.stopWorker()],
}

const deckOf = (kind, steps) =>
  Object.entries(steps).flatMap(([name, [weight, run]]) => Array(weight).fill({ kind, name, run }))

const guardRequests = {
  sendBatch: [
    12,
    async ({ chain, random }, site) => {
      const swap = await chain.swap({ amountIn: usdc(100), deadline: forever, slippageBps: random.pick([50, 3000]) })
      const calls = [chain.approve({ amount: usdc(100) }), swap].map(({ to, data }) => ({ to, data }))
      return site.request('wallet_sendCalls', [{ version: '2.0.0', chainId: toHex(chain.id), calls }])
    },
  ],
}

const guardOwners = {
  switchGuard: [
    3,
    ({ wallet, chain, random }) =>
      wallet.owner(random.chance(0.75) ? 'guard.turnOn' : 'guard.remove', {
        chainId: chain.id,
        account: chain.accounts[0],
      }),
  ],
  replaceInActivity: [
    8,
    async ({ wallet, chain, random }) => {
      const { items } = await wallet.owner('activity.list', { account: chain.accounts[0] })
      const { id } = items.find(({ isCancellable }) => isCancellable) ?? {}
      return id && wallet.owner(random.chance(0.7) ? 'activity.speedUp' : 'activity.cancel', { id })
    },
  ],
}

/** A transaction must stay pending for a while to be replaced. */
const guardSurroundings = { slowMining: [3, ({ chain }) => chain.setAutomine(false)] }

/** What is added to the deck on a chain that has the guard's contracts. */
export const guardDeck = [
  ...deckOf('request', guardRequests),
  ...deckOf('owner', guardOwners),
  ...deckOf('world', guardSurroundings),
]

export const deck = [...deckOf('request', requests), ...deckOf('owner', owners), ...deckOf('world', surroundings)]
