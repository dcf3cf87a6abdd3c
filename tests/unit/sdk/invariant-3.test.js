import fc from 'fast-check'
import { parseGwei, toHex } from 'viem'
import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { hashOf } from '../../support/actions.js'
import { artifact } from '../../support/artifacts.js'
import { ether, usdc } from '../../support/calls.js'
import { startDesk } from './support.js'

let desk
beforeAll(async () => {
  desk = await startDesk()
  await desk.learn('Staking', (await desk.chain.deploy('Staking')).address)
  await desk.chain.send(desk.chain.call(desk.chain.addresses.weth, desk.chain.abis.weth, 'deposit', [], ether(10)))
})
afterAll(() => desk.chain.stop())

const { constant, constantFrom, record } = fc
const coins = fc.bigInt(ether(0.001), ether(5))
const dollars = fc.bigInt(usdc(1), usdc(5000))
const router = constantFrom('Uniswap V2 Router', 'Uniswap V3 Router')
const swapTerms = {
  type: constant('swap'),
  router: fc.option(router, { nil: undefined }),
  slippage_bps: fc.nat(100),
  to: constantFrom(undefined, 'Alice'),
}

const intents = {
  'a payment': record({
    type: constant('transfer'),
    token: constantFrom('native', 'DAI'),
    to: constant('Alice'),
    amount: coins,
  }),
  'an approval': record({
    type: constant('approve'),
    token: constantFrom('USDC', 'DAI'),
    spender: router,
    amount: coins,
  }),
  'a revocation': record({ type: constant('revoke'), token: constantFrom('USDC', 'DAI'), spender: router }),
  wrapping: record({ type: constantFrom('wrap', 'unwrap'), amount: coins }),
  'a sale': record({
    ...swapTerms,
    token_in: constant('USDC'),
    token_out: constantFrom('WETH', 'native'),
    amount_in: dollars,
  }),
  'a purchase': record({
    ...swapTerms,
    token_in: constantFrom('WETH', 'native'),
    token_out: constant('USDC'),
    amount_in: coins,
  }),
  'a call': record({
    type: constant('call'),
    target: constant('Staking'),
    function: constant('stakeFor'),
    args: fc.tuple(constant('Alice'), fc.integer({ min: 1, max: 999 }), constantFrom('0x', '0xc0ffee')),
    value: coins,
  }),
}

const options = record({
  intent_id: fc.stringMatching(/^[\w.:-]{1,20}$/),
  lifetime_seconds: fc.integer({ min: 60, max: 600 }),
})

/** The same intent as it comes back from JSON, with its keys in another order. */
const respelt = (intent) =>
  JSON.parse(
    JSON.stringify(Object.fromEntries(Object.entries(intent).reverse()), (_, value) =>
      typeof value === 'bigint' ? String(value) : value,
    ),
  )

/** Everything that is not an input changes: prices, balances, the nonce, the fees and the clock. */
async function moveOn({ chain }, gwei, seconds) {
  await chain.send({ ...(await chain.swapEth({ amountIn: ether(2) })), gas: toHex(1e6) })
  await chain.rpc('anvil_setNextBlockBaseFeePerGas', [toHex(parseGwei(String(gwei)))])
  await chain.mine()
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + seconds * 1000 })
}

test.each(Object.entries(intents))(
  'invariant 3: the same inputs and pinned state build %s byte for byte',
  async (_, anyIntent) => {
    const property = fc.asyncProperty(
      anyIntent,
      options,
      fc.integer({ min: 1, max: 50 }),
      async (given, chosen, drift) => {
        const intent = given.type === 'call' ? { ...given, abi: artifact('Staking').abi } : given
        const first = await desk.open({ rpcUrls: [desk.chain.url] })
        const [action, proposal] = [await first.buildAction(intent, chosen), await first.buildProposal(intent, chosen)]
        expect(action.review_hash).toBe(hashOf(action.action))

        await moveOn(desk, drift, drift)
        // Through the wallet this time, with the directory reversed, and building in the other order.
        const second = await desk.open({
          pin: JSON.parse(JSON.stringify(first.pin)),
          directory: desk.directory.toReversed(),
        })
        expect(JSON.stringify((await second.buildProposal(respelt(intent), chosen)).proposal)).toBe(
          JSON.stringify(proposal.proposal),
        )
        expect(JSON.stringify((await second.buildAction(respelt(intent), chosen)).action)).toBe(
          JSON.stringify(action.action),
        )
        expect((await (await desk.open()).buildAction(intent, chosen)).review_hash).not.toBe(action.review_hash)
      },
    )
    await fc.assert(
      property.afterEach(() => void vi.useRealTimers()),
      { seed: 3, numRuns: 8, endOnFailure: true },
    )
  },
)
