import { createElement } from 'react'
import { renderToStaticMarkup } from 'react-dom/server'
import { maxUint256, zeroHash } from 'viem'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { RefusalView } from '../../components/review/refusal-window.tsx'
import { outcomes } from '../../lib/core/action/refusal.ts'
import { refusalCard } from '../../lib/core/card/refusal-card.ts'
import { inPlainWords } from '../../lib/core/card/sentences.ts'
import { createClient, openBuilder } from '../../lib/sdk/index.ts'
import { rehash, secondsFromNow, withCall } from '../support/actions.js'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { password } from '../support/hosted.js'
import { connectAgent } from '../support/hosted-agent.js'
import { walletOn } from '../support/hosted-cards.js'
import { forgeries } from '../support/lies.js'
import { proposing } from '../support/proposals.js'
import { startProxy } from '../support/proxy.js'

// Every reason is provoked in the worker, and its window is drawn and read as the owner would read it.

let chain
beforeAll(async () => {
  chain = await startChain({ chainId: 1 })
  await chain.send(chain.approve({ amount: usdc(50_000) }))
})
afterAll(() => chain.stop())

const textOf = (notice) =>
  renderToStaticMarkup(createElement(RefusalView, { notice }))
    .replace(/<\/?(p|h\d|div|dt|dd)\b[^>]*>/g, ' ')
    .replace(/<[^>]*>/g, '')
    .replaceAll('&#x27;', "'")
    .replaceAll('&quot;', '"')

/** Reason codes are in capitals, and stay: the manual is indexed by them. */
function expectPlain(text) {
  expect(text).not.toMatch(/\b[a-z]+_[a-z]|calls\[|result\.allow/)
  expect(text).not.toMatch(/\b(erc\d+|permit2):|\bnative\b|base units|undefined/)
  expect(text.replace(/0x[0-9a-f\s]+|"[^"]*"/gi, '')).not.toMatch(/(?<![.\d])\d{7}/)
}

const submitted =
  (change, build = () => chain.transfer()) =>
  async ({ dapp }) => {
    const bound = await dapp.prepare(await build())
    return dapp.submit(rehash(bound, typeof change === 'function' ? change(bound) : change))
  }
const moreBy = (amount, [bound]) => [{ ...bound, amount: String(BigInt(bound.amount) + amount) }]
const under = (rules, build) => async (wallet) => {
  await wallet.setRules(rules())
  return wallet.dapp.send(await build())
}
const limits = (fields) => () => ({
  limits: [
    { chain_id: 1, asset: 'native', per_day: String(ether(1)) },
    { chain_id: 1, asset: `erc20:${chain.addresses.usdc.toLowerCase()}`, ...fields },
  ],
})

/** Runs `meanwhile` while the card of a submitted transfer is open. */
const whileOpen = (meanwhile) => async (wallet) => {
  const bound = await wallet.dapp.prepare(chain.transfer(), { intent_id: 'one' })
  const outcome = wallet.dapp.submit(bound)
  await meanwhile(wallet, await wallet.newCard(), bound)
  return outcome
}

const withService = (reply) => async (wallet) => {
  const service = await startProxy(chain.url)
  onTestFinished(service.stop)
  if (reply) service.guard(() => ({ body: reply }))
  else service.down()
  await wallet.setRules({}, { service: { url: service.url } })
  return wallet.dapp.send(chain.pay())
}

/** An agent proposes two payments of which its daily limit allows one, and the owner opens the second too soon. */
async function openedTooSoon(wallet) {
  const request = await connectAgent(wallet)
  const client = createClient({ request: ({ method, params }) => request(method, params) })
  await wallet.owner('book.add', { entries: [{ chain_id: 1, address: chain.accounts[1], name: 'Alice' }] })
  await wallet.owner('policy.tighten', { policy: { version: 1, agents: limits({ per_day: String(usdc(50)) })() } })
  async function proposeAndOpen(intent_id) {
    const intent = { type: 'transfer', token: chain.addresses.usdc, to: 'Alice', amount: usdc(30) }
    const builder = await openBuilder(client)
    await client.propose(await builder.buildProposal(intent, { intent_id, lifetime_seconds: 2 * 24 * 3600 }))
    await wallet.owner('inbox.open', { ids: (await wallet.owner('inbox.list')).map(({ id }) => id) })
  }
  await proposeAndOpen('first')
  await wallet.approve(await wallet.newCard())
  await proposeAndOpen('second')
  const refusal = await wallet.until(async () => (await wallet.all('reviews')).find((each) => each.refusal)?.refusal)
  return { data: refusal, message: refusal.message, requester: 'agent:buyer' }
}

/** For each reason, ways to provoke it, each with words that its window must have. */
const cases = {
  HASH_MISMATCH: [
    ['was altered', async ({ dapp }) => dapp.submit({ ...(await dapp.prepare(chain.pay())), review_hash: zeroHash })],
  ],
  REQUESTER_MISMATCH: [['for someone else', submitted({ requester: 'owner' })]],
  CHAIN_MISMATCH: [['another chain', ({ dapp }) => dapp.send({ ...chain.pay(), chainId: 10 })]],
  INTENT_ALREADY_SIGNED: [
    [
      'already carried out',
      async (wallet) => {
        await whileOpen((_, card) => wallet.approve(card))(wallet)
        return wallet.dapp.submit(rehash(await wallet.dapp.prepare(chain.pay()), { intent_id: 'one' }))
      },
    ],
  ],
  POLICY_UNAVAILABLE: [
    [
      'restore or replace',
      (wallet) => wallet.put('records', 'damaged', 'policy').then(() => wallet.dapp.send(chain.pay())),
    ],
    ['Check the service', withService()],
    ['it must say yes or no', withService({ result: {} })],
  ],
  OPAQUE_PAYLOAD: [['cannot read', ({ dapp }) => dapp.request('personal_sign', [zeroHash, chain.accounts[0]])]],
  SIMULATION_UNAVAILABLE: [
    ['No RPC', ({ rpc, dapp }) => rpc.down() ?? dapp.send(chain.pay())],
    [
      'Fewest simulations',
      under(
        () => ({ min_witnesses: 5 }),
        () => chain.pay(),
      ),
    ],
  ],
  PROVIDER_CONFLICT: [
    [
      'WETH',
      async ({ rpc, dapp }) => {
        const bound = await dapp.prepare(await chain.swap())
        forgeries.simulation(rpc, chain)
        return dapp.submit(bound)
      },
    ],
  ],
  SIMULATION_FAILED: [['balance is too low', ({ dapp }) => dapp.send(chain.transfer({ amount: usdc(1e9) }))]],
  CLAIM_MISMATCH: [
    ['100 USDC', submitted({ send_max: [] })],
    ['101 USDC', submitted(({ action }) => ({ receive_min: moreBy(usdc(1), action.receive_min) }))],
    ['USDC', submitted({ receive_min: [] })],
    ['ETH', submitted({ receive_min: [] }, () => chain.pay())],
    [
      '999 USDC',
      submitted(
        ({ action }) => ({ grant_max: moreBy(-usdc(1), action.grant_max) }),
        () => chain.approve({ spender: chain.accounts[2] }),
      ),
    ],
    ['The function named for call 1', submitted((bound) => withCall(bound, { method: 'claim()' }))],
    ['0.01%', submitted({ slippage_bps: 1 }, () => chain.swap())],
  ],
  SIMULATION_MISMATCH: [["differs from the requester's", submitted({ simulation_hash: zeroHash })]],
  POLICY_DENIED: [
    ['allows 50 USDC at once', under(limits({ per_action: String(usdc(50)) }), () => chain.transfer())],
    ['after 0 USDC', under(limits({ per_day: String(usdc(50)) }), () => chain.transfer())],
    ['unlimited amount of USDC', under(limits({ per_day: '1' }), () => chain.approve({ amount: maxUint256 }))],
    [
      'any amount of USDC',
      under(
        () => ({ allow_unlimited_grants: false }),
        () => chain.approve({ amount: maxUint256 }),
      ),
    ],
    [
      'allows 0.00000001 ETH',
      under(
        () => ({ max_fee: [{ chain_id: 1, amount: String(10 ** 10) }] }),
        () => chain.pay(),
      ),
    ],
    [
      'Most slippage',
      under(
        () => ({ max_slippage_bps: 1 }),
        () => chain.swap(),
      ),
    ],
    [
      'Unknown addresses',
      under(
        () => ({ known_addresses_only: true }),
        () => chain.pay({ to: chain.accounts[5] }),
      ),
    ],
    ['rules that the service holds', withService({ result: { allow: false } })],
    [
      'needs second approvers',
      async (wallet) => {
        const sites = { approvers: { addresses: [chain.accounts[3]], threshold: 1 } }
        await wallet.owner('policy.set', { policy: { version: 1, sites } }, password)
        return submitted({})(wallet)
      },
    ],
  ],
  APPROVAL_MISMATCH: [
    [
      'for something else',
      whileOpen(async (wallet, card) => {
        const alter = async () =>
          wallet.put('reviews', { ...(await wallet.all('reviews', card.id))[0], hash: zeroHash })
        wallet.rpc.intercept('eth_simulateV1', (_, forward) => alter().then(() => forward()))
        await wallet.approve(card)
      }),
    ],
  ],
  DOMAIN_MISMATCH: [
    [
      'bank.example',
      ({ dapp }) => dapp.request('personal_sign', ['bank.example wants you to sign in with it', chain.accounts[0]]),
    ],
  ],
  JOURNAL_UNAVAILABLE: [
    [
      'Free some disk space',
      async (wallet) => {
        wallet.machine.patch = (script) =>
          script.replace(/\bchain_id:\w+,account:\w+,subject:\w+,notes:/, 'fault:null.full,$&')
        await wallet.stopWorker()
        return wallet.dapp.send(chain.pay())
      },
    ],
  ],
  GUARD_UNAVAILABLE: [
    [
      'turn it on again or turn it off',
      async (wallet) => {
        await wallet.put(
          'records',
          { version: 1, guarded: [{ chainId: chain.id, account: chain.accounts[0] }] },
          'guards',
        )
        return wallet.dapp.submit(await wallet.dapp.prepare([chain.pay(), chain.pay()]))
      },
    ],
  ],
  AGENT_PAUSED: [
    [
      'under Agents',
      async (wallet) => {
        const request = await connectAgent(wallet)
        await wallet.owner('agents.pause', { name: 'buyer' })
        return request('eth_sendTransaction', [chain.pay()])
      },
    ],
  ],
  LIMIT_REACHED: [['allows 50 USDC a day', openedTooSoon]],
  EXPIRED: [['It expired at', whileOpen((wallet) => wallet.moveClock(301))]],
  POLICY_CHANGED: [['settings changed', whileOpen((wallet) => wallet.setRules({ max_slippage_bps: 500 }))]],
  STATE_STALE: [
    ['out of date', whileOpen((wallet, card) => chain.rpc('anvil_reorg', [1, []]).then(() => wallet.approve(card)))],
  ],
  NONCE_CHANGED: [['came first', ({ dapp }) => dapp.send({ ...chain.pay(), nonce: 0 })]],
  SUPERSEDED: [
    [
      'newer request',
      whileOpen(({ dapp }, _, bound) => void dapp.submit(rehash(bound, { expires_at: secondsFromNow(99) }))),
    ],
  ],
  CANCELLED: [
    ['was cancelled', whileOpen(({ dapp }, _, bound) => dapp.request('countersign_cancel', [bound.review_hash]))],
  ],
  STATE_CHANGED: [
    [
      'changed while you read',
      async (wallet) => {
        const outcome = wallet.dapp.submit(await wallet.dapp.prepare(await chain.swap()))
        const card = await wallet.newCard()
        const from = chain.accounts[1]
        await chain.send({ ...chain.approve({ amount: usdc(20_000) }), from })
        await chain.send({ ...(await chain.swap({ amountIn: usdc(20_000) })), from, gas: '0x7a120' })
        await wallet.approve(card)
        return outcome
      },
    ],
  ],
}

test('every reason has a case', () => expect(Object.keys(cases).sort()).toEqual(Object.keys(outcomes).sort()))

/** The requester or the owner causes these, so no window opens for them by itself. */
const withdrawals = ['SUPERSEDED', 'CANCELLED', 'AGENT_PAUSED']

test.for(Object.entries(cases).flatMap(([reason, ways]) => ways.map((way) => [reason, ...way])))(
  '%s is drawn in plain words, with "%s"',
  async ([reason, words, provoke]) => {
    await chain.mine()
    const wallet = await walletOn(chain)
    const { data, message, requester } = await provoke(wallet).catch((error) => error)
    const refusals = () => wallet.refusals(requester)
    expect(data?.reason, message).toBe(reason)
    if (!withdrawals.includes(reason)) await expect.poll(refusals, { timeout: 20_000 }).toHaveLength(1)
    const about = { requester: wallet.dapp.origin, chain: 'Anvil' }
    const [notice = { card: refusalCard({ reason, message, details: [] }, about) }] = await refusals()
    const text = textOf(notice)
    expect(text).toContain(words)
    expect(text).toContain(notice.card.wayOut)
    expectPlain(text)
  },
)

test("the way out of the owner's own send names no site", () => {
  for (const reason of ['SIMULATION_FAILED', 'EXPIRED', 'NONCE_CHANGED', 'STATE_STALE']) {
    const { wayOut } = refusalCard({ reason, message: '', details: [] }, { requester: 'owner', chain: 'Anvil' })
    expect(wayOut).not.toContain('site')
  }
})

test('a stale card gives token units and plain words, even once the RPC is down', async () => {
  const wallet = await walletOn(chain)
  const token = await chain.deploy('TaxableToken')
  await chain.send({
    ...chain.call(token.address, token.abi, 'mint', [chain.accounts[0], ether(1000)]),
    from: chain.deployer,
  })
  wallet.dapp.send(chain.transfer({ token: token.address, amount: ether(125) }))
  const card = await wallet.newCard()
  await chain.send({ ...chain.call(token.address, token.abi, 'setTaxed', [true]), from: chain.deployer })
  await wallet.approve(card)
  const { stale } = await wallet.screenThat(({ screen }) => screen.stale)
  expect(stale.cause).toMatch(/62\.5 \w+ \(unlisted token 0x\w+\), but the least to be received is [\d.]+ \w+\.$/)
  expectPlain(stale.cause)
  wallet.rpc.down()
  wallet.moveClock(120)
  expect((await wallet.owner('queue.view')).screen.stale).toEqual(stale)
})

test("the inbox says why a proposal waits, in the chain's currency", async () => {
  const wallet = await walletOn(chain)
  const { draft, propose } = proposing(wallet.dapp)
  await propose({ ...(await draft(chain.pay())), max_fee: String(ether('0.0001')) })
  wallet.rpc.rewrite('eth_feeHistory', () => ({ reward: [Array(3).fill('0x174876e800')] }))
  await wallet.owner('inbox.open', { ids: (await wallet.all('proposals')).map(({ id }) => id) })
  const setback = () => wallet.owner('inbox.list').then((view) => /"setback":"(.*?)"/.exec(JSON.stringify(view))?.[1])
  await expect.poll(setback, { timeout: 20_000 }).toMatch(/0\.002\d* ETH, and the proposal's fee limit is 0\.0001 ETH/)
})

test("NFTs are named, and a contract's own text is left as it wrote it", () => {
  const [currency, collection] = [{ symbol: 'ETH', decimals: 18 }, chain.addresses.dai]
  const display = { currency, directory: new Map([[collection, { name: 'Punks' }]]), tokens: new Map() }
  const punk = `erc721:${collection.toLowerCase()}/7`
  expect(inPlainWords(display, `1 of ${punk} leaves, and it pays ${punk}, with "send_max \\" 5 of native".`)).toBe(
    '1 Punks #7 leaves, and it pays Punks #7, with "send_max \\" 5 of native".',
  )
})
