import { formatEther, maxUint256, pad, toEventSelector, toHex } from 'viem'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { seeded } from '../faults/random.js'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import {
  callAs,
  imitationOf,
  installUsdc,
  logRange,
  namedContractsOnly,
  prunedBefore,
  resultCap,
} from '../support/history.js'
import { hostedWallet } from '../support/hosted.js'
import { installPermit2 } from '../support/permit2.js'
import { loadBalanced, startPublicRpc, throttled } from '../support/public-rpc.js'
import { eventually } from './stage.js'

let [chain, token, account, alice, stranger] = []
const uniswap = '0x7a250d5630B4cF539739dF2C5dAcb4c659F2488D'
const maxLogCalls = 18

beforeAll(async () => {
  chain = await startChain({ chainId: 1 })
  token = await installUsdc(chain)
  ;[account, , alice, stranger] = chain.accounts
})
afterAll(() => chain.stop())

/** A new wallet, with one RPC for each list of profiles. The chain is put back afterwards. */
async function start(...profiles) {
  const snapshot = await chain.rpc('evm_snapshot')
  // Anvil's clock goes back with each snapshot.
  await chain.rpc('evm_setTime', [Math.ceil(Date.now() / 1000)])
  await chain.mine()
  const rpcs = await Promise.all((profiles.length ? profiles : [[]]).map((each) => startPublicRpc(chain, each)))
  const wallet = await hostedWallet(
    chain,
    rpcs.map(({ publicUrl }) => publicUrl),
  )
  onTestFinished(async () => {
    wallet.close()
    await Promise.all(rpcs.map((rpc) => rpc.stop()))
    await chain.rpc('evm_revert', [snapshot])
    expect(wallet.machine.errors).toEqual([])
  })
  const { owner } = wallet
  const scope = { chainId: 1, account }
  const calls = () => rpcs.flatMap((rpc) => rpc.calls)
  const logCalls = () => calls().filter(({ method }) => method === 'eth_getLogs').length
  function forgetCalls() {
    for (const rpc of rpcs) rpc.calls.length = 0
  }
  async function look(goesFurther) {
    forgetCalls()
    const reach = await owner('history.look', { ...scope, goesFurther })
    expect(logCalls()).toBeLessThanOrEqual(maxLogCalls)
    return reach
  }
  async function lookToTheEnd() {
    let reach = await look()
    for (let looks = 0; looks < 20 && (reach.canGoFurther || !reach.read); looks++) reach = await look(true)
    return reach
  }
  const page = (request) => owner('activity.list', { account, ...request })
  const lines = async (request) => (await page(request)).items.map(lineOf)
  const allowances = (isRefresh) => owner('allowances.list', { ...scope, isRefresh })
  const [rpc] = rpcs
  return { wallet, owner, scope, rpc, rpcs, calls, logCalls, forgetCalls, look, lookToTheEnd, page, lines, allowances }
}

const amountsOf = (flows) => flows.map(({ value }) => `${value.number} ${value.unit}`).join(', ')
const lineOf = ({ title, dust, flows }) => `${dust ?? title} ${amountsOf(flows)}`
const grantOf = ({ amount, spender }) => `${amount.number} ${amount.unit} to ${spender.name ?? spender.address}`
const receive = (amount, from = alice) => token.pay(from, account, usdc(amount))
const as = (from, ...call) => callAs(chain, from, ...call)
const headNumber = async () => Number(await chain.rpc('eth_blockNumber'))
const minted = ['Received 100,000 DAI', 'Received 100,000 USDC']

describe('the scanner', () => {
  test('reads a whole chain in three calls, only when asked, and then only its newest blocks', async () => {
    const { wallet, owner, scope, rpc, calls, logCalls, forgetCalls, look, lines } = await start()
    await chain.mine(200)
    await owner('assets.balances', scope)
    expect(await lines()).toEqual([])
    expect(logCalls()).toBe(0)

    expect(await look()).toMatchObject({ isWhole: true, canGoFurther: false, read: { from: 1 } })
    expect([logCalls(), calls().length]).toEqual([3, 8])
    const head = await headNumber()
    await receive(5)
    await wallet.stopWorker()
    await look()
    expect([logCalls(), calls().length]).toEqual([3, 6])
    expect(Number(rpc.callsTo('eth_getLogs')[0].params[0].fromBlock)).toBe(head - 63)

    forgetCalls()
    expect(await lines()).toEqual(['Received 5 USDC', ...minted])
    expect(calls()).toEqual([])
    await Promise.all([owner('history.look', scope), owner('history.look', scope)])
    expect(logCalls()).toBe(3)
  })

  test('says exactly how far a small range let it look, goes further, and closes a gap', async () => {
    const { look, lookToTheEnd, lines } = await start([logRange(20)])
    await receive(1)
    await chain.mine(120)
    await receive(2)
    const head = await headNumber()
    // One call learns the limit, and the other seventeen are enough for five ranges.
    const { timestamp } = await chain.publicClient.getBlock({ blockNumber: BigInt(head - 99) })
    const read = { from: head - 99, to: head, since: Number(timestamp) * 1000 }
    expect(await look()).toMatchObject({ read, isWhole: false, canGoFurther: true })
    expect(await look()).toMatchObject({ read })
    expect(await lines()).toEqual(['Received 2 USDC'])
    expect(await look(true)).toMatchObject({ isWhole: true })

    await receive(3)
    await chain.mine(150)
    expect(await look()).toMatchObject({ read: { from: (await headNumber()) - 119 }, isWhole: false })
    expect(await lookToTheEnd()).toMatchObject({ isWhole: true })
    expect(await lines()).toEqual(['Received 3 USDC', 'Received 2 USDC', 'Received 1 USDC', ...minted])
  })

  test('misses nothing behind a flaky, lagging, throttled RPC whose range limit names no number', async () => {
    const random = seeded('history faults')
    const flaky = (proxy) => {
      proxy.fail(({ method }) => method === 'eth_getLogs' && random.chance(0.1))
      proxy.drop(({ method }) => method === 'eth_getLogs' && random.chance(0.1))
    }
    const hostile = [logRange(100, 'invalid params'), flaky, loadBalanced({ seed: 1 }), throttled({ perSecond: 10 })]
    const { lookToTheEnd, lines } = await start(hostile)
    for (const amount of [1, 2, 3]) await receive(amount).then(() => chain.mine(60))
    expect(await lookToTheEnd()).toMatchObject({ isWhole: true })
    expect(await lines()).toEqual(['Received 3 USDC', 'Received 2 USDC', 'Received 1 USDC', ...minted])
  })

  test('finds what a backend that was behind left out without saying so', async () => {
    const { rpc, look, lines } = await start()
    await receive(7)
    const restore = rpc.rewrite('eth_getLogs', (logs) => logs.slice(0, -1))
    await look()
    expect(await lines()).toEqual(minted)
    restore()
    await look()
    expect(await lines()).toEqual(['Received 7 USDC', ...minted])
  })

  test.for([
    ['shallow', 3],
    ['deeper than it keeps a mark for', 140],
  ])('forgets what a reorg undid: %s', async ([, depth]) => {
    const { look, lines } = await start()
    await chain.mine(140)
    const fork = await chain.rpc('evm_snapshot')
    await receive(1)
    await chain.mine(depth)
    await look()
    expect(await lines()).toEqual(['Received 1 USDC', ...minted])
    await chain.rpc('evm_revert', [fork])
    await receive(2)
    await chain.mine(depth + 1)
    expect(await look()).toMatchObject({ isWhole: true })
    expect(await lines()).toEqual(['Received 2 USDC', ...minted])
  })

  test('stops near where an RPC has pruned, and says so', async () => {
    const first = (await headNumber()) + 50
    const { lookToTheEnd, lines } = await start([prunedBefore(first)])
    await chain.mine(150)
    await receive(4)
    const reach = await lookToTheEnd()
    expect(reach).toMatchObject({ isPruned: true, isWhole: false, canGoFurther: false })
    expect(reach.read.from - first).toSatisfy((margin) => margin >= 0 && margin < 15)
    expect(await lines()).toEqual(['Received 4 USDC'])
  })

  test('names the held tokens to an RPC that demands it, and prefers one that does not', async () => {
    const narrow = await start([namedContractsOnly()])
    await receive(4)
    expect(await narrow.look()).toMatchObject({ onlyFor: 4, isWhole: false, read: { from: 1 } })
    expect(await narrow.lines()).toEqual(['Received 4 USDC', ...minted])
    const both = await start([namedContractsOnly()], [])
    expect(await both.look()).toMatchObject({ isWhole: true })
    expect(both.logCalls()).toBe(4)
  })

  test('gets past a block with more logs than the RPC gives', async () => {
    const { lookToTheEnd, lines } = await start([resultCap(50)])
    const spam = await chain.deploy('SpamToken', ['USDC', false])
    await receive(1)
    await as(stranger, spam, 'fakeTransfers', [stranger, account, 1n, 60n])
    await receive(2)
    expect(await lookToTheEnd()).toMatchObject({ skipped: 1, isWhole: false, read: { from: 1 } })
    expect(await lines()).toEqual(['Received 2 USDC', 'Received 1 USDC', ...minted])
  })

  test('keeps what it knew when the RPC stops serving logs, and names the cause', async () => {
    const { rpc, look, lines, logCalls } = await start()
    const { read } = await look()
    await receive(1)
    rpc.fail('eth_getLogs', { error: { code: -32601, message: 'Method not found' } })
    expect(await look()).toMatchObject({ read, obstacle: expect.stringMatching(/^RPC 1 .* "Method not found"/) })
    expect(logCalls()).toBe(1)
    expect(await lines()).toEqual(minted)
  })

  test('a search that hangs does not hold up a review', async () => {
    const { wallet, rpc, look } = await start()
    const held = rpc.hold('eth_getLogs')
    const looking = look()
    await held.reached
    wallet.dapp.send(chain.approve())
    expect(await wallet.nextCard()).toMatchObject({ kind: 'action' })
    expect(rpc.callsTo('eth_getLogs')).toHaveLength(1)
    held.release()
    expect(await looking).toMatchObject({ isWhole: true })
  })

  test("reads EIP-7708's logs as the native asset, and asks for the times that an old node leaves out", async () => {
    const { rpc, look, page } = await start()
    const { blockNumber, transactionHash } = await chain.send({ ...chain.pay({ to: account }), from: alice })
    const topics = [toEventSelector('Transfer(address,address,uint256)'), pad(alice), pad(account)]
    // Anvil cannot run Amsterdam, so its log is added here.
    const log = { address: `0x${'f'.repeat(39)}e`, topics, data: pad(toHex(ether(1))), logIndex: '0x0' }
    rpc.rewrite('eth_getLogs', (logs, { params: [filter] }) =>
      filter.topics.length === 3 ? [{ ...log, transactionHash, blockNumber: toHex(blockNumber) }] : logs,
    )
    await look()
    const signedAt = Number((await chain.publicClient.getBlock({ blockNumber })).timestamp) * 1000
    const { items } = await page()
    expect(items.map(lineOf)).toEqual(['Received 1 ETH'])
    expect(items[0]).toMatchObject({ asset: 'native', signedAt, isTimeEstimated: false })
  })
})

describe('Activity', () => {
  test('has one entry for a swap signed here, and shows what another wallet did with the account', async () => {
    const { wallet, owner, look, page } = await start()
    await owner('book.add', { entries: [{ chain_id: 1, address: alice, name: 'Alice' }] })
    const art = await chain.deploy('Artworks', [stranger])
    const tickets = await chain.deploy('Tickets', [alice])
    await chain.send(chain.approve({ amount: maxUint256 }))
    await chain.send(await chain.swap({ amountIn: usdc(10), path: [chain.addresses.usdc, chain.addresses.dai] }))
    await chain.send(chain.transfer({ to: alice, amount: usdc(30) }))
    await as(stranger, art, 'transferFrom', [stranger, account, 2n])
    await as(alice, tickets, 'safeBatchTransferFrom', [alice, account, [1n, 2n], [3n, 4n], '0x'])
    await chain.send(chain.call(tickets.address, tickets.abi, 'safeTransferFrom', [account, alice, 1n, 1n, '0x']))
    wallet.moveClock(5)
    const sending = wallet.dapp.send(await chain.swap())
    await wallet.approve(await wallet.nextCard())
    const hash = await sending
    await chain.receipt(hash)
    await look()

    const [own, ...logged] = (await page()).items
    expect(own).toMatchObject({ kind: 'action', hash, asset: `erc20:${chain.addresses.usdc.toLowerCase()}` })
    expect(own.party).toMatchObject({ relation: 'with', name: 'Uniswap V2 Router' })
    expect(amountsOf(own.received)).toBe(`${formatEther(await chain.balanceOf(chain.addresses.weth))} WETH`)
    expect(logged.map(lineOf)).toEqual([
      'Sent an NFT 1 NFT #1',
      'Received NFTs 3 NFT #1, 4 NFT #2',
      'Received an NFT 1 ART #2',
      'Sent 30 USDC',
      expect.stringMatching(/^Sent and received 10 USDC, 9\.96\d+ DAI$/),
      ...minted,
    ])
    expect(logged[3].party).toMatchObject({ relation: 'to', name: 'Alice' })
    const found = async (search) => (await page({ search })).items.map(({ id }) => id)
    for (const search of ['APP.example', ` ${hash.toUpperCase()} `, 'weth', 'Confirmed'])
      expect(await found(search)).toEqual([own.id])
    for (const search of ['alice usdc', `${alice.toLowerCase()} 30`, `to ${alice.slice(0, 6)}…${alice.slice(-4)} −30`])
      expect(await found(search)).toEqual([logged[3].id])
    expect(await found('(')).toEqual([])
  })

  test('adds up the parts in which one transaction paid a token', async () => {
    const { owner, look, lines } = await start()
    const split = await chain.deploy('SpamToken', ['PART', false])
    await owner('tokens.add', { chainId: 1, address: split.address })
    await as(alice, split, 'fakeTransfers', [alice, account, usdc(2), 3n])
    await look()
    expect(await lines()).toEqual(['Received 6 PART', ...minted])
  })

  test('pages through both kinds by time, and a search reaches the last page', async () => {
    const { wallet, look, page, lines } = await start()
    const signing = wallet.dapp.request('personal_sign', ['Rosebud', account])
    await wallet.approve(await wallet.nextCard())
    await signing
    await chain.rpc('evm_increaseTime', [5])
    for (let amount = 1; amount <= 22; amount++) await as(alice, token, 'mint', [account, usdc(amount)])
    await look()
    const first = await page()
    const second = await page({ before: first.next })
    const all = [...first.items, ...second.items]
    expect([first.items.length, second.items.length, second.next]).toEqual([20, 5, undefined])
    expect(all.slice(0, 22).map(lineOf)).toEqual(Array.from({ length: 22 }, (_, at) => `Received ${22 - at} USDC`))
    expect(all.map(({ signedAt }) => signedAt)).toEqual(all.map(({ signedAt }) => signedAt).sort((a, b) => b - a))
    expect((await page({ search: 'rosebud' })).items).toMatchObject([{ kind: 'message' }])
    expect(await lines({ search: '100000 dai' })).toEqual(['Received 100,000 DAI'])
  })

  test('folds poisoning away, and never offers or vouches for a planted address', async () => {
    const { wallet, owner, scope, look, lines, page } = await start()
    const [twin, duster] = [imitationOf(alice), chain.accounts[4]]
    const fake = await chain.deploy('SpamToken', ['USDC', false])
    const gift = await chain.deploy('Token', ['Gift', 'GIFT', 6])
    await receive(500, stranger)
    await as(account, token, 'transfer', [alice, usdc(100)])
    await as(twin, token, 'transferFrom', [account, twin, 0n])
    await as(twin, fake, 'fakeTransfers', [account, twin, usdc(100), 1n])
    await receive(2, twin)
    await receive('0.001', duster)
    await as(duster, gift, 'mint', [account, usdc(9)])
    await look()
    expect(await lines()).toEqual(['Sent 100 USDC', 'Received 500 USDC', ...minted])
    const dust = ['unasked 9 GIFT', 'tiny 0.001 USDC', 'lookalike 2 USDC', 'lookalike 100 USDC', 'zero 0 USDC']
    expect(await lines({ isFolded: true })).toEqual(dust)
    expect((await page()).folded).toBe(5)

    const warningsFor = async (text) => (await owner('send.recipient', { chainId: 1, text })).warnings
    for (const planted of [twin, duster]) {
      expect(await owner('send.suggestions', { ...scope, text: planted })).toEqual([])
      expect(await warningsFor(planted)).toMatchObject([{ tone: 'danger' }])
    }
    expect(await warningsFor(stranger)).toEqual([])
    expect(await wallet.all('familiar')).toEqual([])

    await owner('tokens.add', { chainId: 1, address: gift.address })
    expect(await lines()).toContain('Received 9 GIFT')
  })

  test('a flood of spam pushes out no real entry, and costs a bounded number of calls', async () => {
    const { look, lines, page, calls, allowances, forgetCalls } = await start()
    await receive(5)
    await as(account, token, 'approve', [stranger, maxUint256])
    const art = await chain.deploy('Artworks', [account])
    await as(account, art, 'setApprovalForAll', [stranger, true])
    for (const burnsGas of [false, true]) {
      const spam = await chain.deploy('SpamToken', ['USDC', burnsGas])
      await as(stranger, spam, 'fakeTransfers', [stranger, account, usdc(5), 1701n])
      await as(stranger, spam, 'fakeApprovals', [account, 400n])
    }
    expect((await look()).cut).toEqual(expect.arrayContaining(['dust', 'claims']))
    expect(calls().length).toBeLessThanOrEqual(14)
    // The mint of the artworks was nobody's request, but the account has used the collection since.
    expect(await lines()).toEqual([expect.stringMatching(/^Received NFTs 1 ART #0/), 'Received 5 USDC', ...minted])
    expect((await page()).folded).toBeLessThanOrEqual(2)

    forgetCalls()
    const listed = (await allowances()).allowances
    expect(calls().length).toBeLessThanOrEqual(14)
    expect(listed.filter(({ isClaim }) => !isClaim).map(grantOf)).toEqual([
      `All ART items to ${stranger}`,
      `Unlimited USDC to ${stranger}`,
    ])
    expect(listed.length).toBeLessThanOrEqual(92)
  })
})

describe('allowances', () => {
  test('those to known spenders are found by a probe, on an RPC that serves no logs', async () => {
    const { rpc, allowances, forgetCalls } = await start()
    rpc.fail('eth_getLogs')
    const permit2 = await installPermit2(chain)
    await receive(50)
    await as(account, token, 'approve', [uniswap, maxUint256])
    await chain.send(permit2.call('approve', [chain.addresses.dai, chain.addresses.router, ether(3), 4_102_444_800]))
    const probes = () => rpc.callsTo('eth_call').filter(({ params }) => JSON.stringify(params).includes('0x60a0600035'))
    const { allowances: found, searched } = await allowances()
    expect(found.map(grantOf).sort()).toEqual([
      '3 DAI to Uniswap V2 Router',
      'Unlimited DAI to Permit2',
      'Unlimited USDC to Permit2',
      'Unlimited USDC to Uniswap V2 Router',
    ])
    expect(searched).toEqual({ tokens: 7, unasked: 0, spenders: expect.toSatisfy((count) => count > 300) })
    // The second asks Permit2 about the tokens that it may take.
    expect(probes()).toHaveLength(2)

    await as(account, token, 'approve', [uniswap, 0n])
    forgetCalls()
    expect((await allowances(true)).allowances).toHaveLength(3)
    expect([probes().length, rpc.calls.length]).toEqual([0, 4])
  })

  test('an added token that burns its gas is passed over, and counted', async () => {
    const { owner, allowances } = await start()
    const spam = await chain.deploy('SpamToken', ['AAA', true])
    await owner('tokens.add', { chainId: 1, address: spam.address })
    await chain.send(chain.approve())
    const { allowances: found, searched } = await allowances()
    expect(found.map(grantOf)).toEqual(['1,000 USDC to Uniswap V2 Router'])
    expect(searched).toMatchObject({ tokens: 7, unasked: 1 })
  })

  test('logs reveal each kind to an unknown spender, only while it stands, and each can be revoked', async () => {
    const { wallet, owner, scope, look, allowances } = await start()
    const permit2 = await installPermit2(chain)
    const art = await chain.deploy('Artworks', [account])
    const unlisted = await chain.deploy('Token', ['Obscure', 'OBS', 6])
    await as(account, unlisted, 'approve', [stranger, maxUint256])
    await as(account, art, 'approve', [stranger, 1n])
    await as(account, art, 'setApprovalForAll', [stranger, true])
    await chain.send(permit2.call('approve', [chain.addresses.usdc, stranger, usdc(8), 4_102_444_800]))
    await chain.send(chain.approve({ spender: stranger, amount: usdc(6) }))
    await as(stranger, { ...token, address: chain.addresses.usdc }, 'transferFrom', [account, stranger, usdc(6)])
    const left = async () => (await allowances(true)).allowances.filter(({ spender }) => spender.address === stranger)
    expect(await left()).toEqual([])
    await look()
    const found = await left()
    const amounts = ['All ART items', 'Unlimited OBS', '1 ART #1', '8 USDC']
    expect(found.map(grantOf)).toEqual(amounts.map((amount) => `${amount} to ${stranger}`))
    expect(found.some(({ isClaim }) => isClaim)).toBe(false)
    for (const [done, { asset }] of found.entries()) {
      await owner('allowances.revoke', { ...scope, asset, spender: stranger })
      await wallet.approve(await wallet.nextCard())
      await eventually(left).toEqual(found.slice(done + 1))
    }
  })
})
