import { getAddress, toHex } from 'viem'
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest'
import { ether, usdc } from '../../support/calls.js'
import { startDesk } from './support.js'

const payees = Array.from({ length: 64 }, (_, at) => getAddress(toHex(0xabc000 + at, { size: 20 })))
const stranger = getAddress(toHex(0xbad000, { size: 20 }))
let desk
let chain
let vault
let snapshot
let intents = 0

const write = (address, abi, name, args, from = chain.deployer) =>
  chain.send({ ...chain.call(address, abi, name, args), from })
/** The vault holds 100,000 DAI, so this raises its shares' price by that many basis points. */
const earn = (bps) => write(chain.addresses.dai, chain.abis.token, 'mint', [vault.address, ether(10 * bps)])

beforeAll(async () => {
  desk = await startDesk()
  chain = desk.chain
  vault = await chain.deploy('Vault', [chain.addresses.dai])
  await write(chain.addresses.dai, chain.abis.token, 'approve', [vault.address, ether(90_000)])
  await write(vault.address, vault.abi, 'deposit', [ether(90_000), chain.deployer])
  await earn(1000)
  await desk.learn('Savings', vault.address)
  for (const [at, address] of payees.entries()) await desk.learn(`Supplier ${at + 1}`, address)
})
afterAll(() => chain.stop())
beforeEach(async () => {
  if (snapshot) await chain.rpc('evm_revert', [snapshot])
  snapshot = await chain.rpc('evm_snapshot')
})

const build = async (list, options) => (await desk.open(options)).buildProposal(list, { intent_id: `i${++intents}` })
const refusalOf = (list) => build(list).then(expect.unreachable, (error) => error)
const invoices = (count) =>
  Array.from({ length: count }, (_, at) => ({
    type: 'transfer',
    token: 'USDC',
    to: `Supplier ${(at % 64) + 1}`,
    amount: usdc(at + 1),
    reference: `INV-${at + 1}`,
  }))
const router = 'Uniswap V2 Router'
const swap = { type: 'swap', token_in: 'USDC', token_out: 'DAI', amount_in: usdc(1000), router }
const deposit = (amount) => ({ type: 'deposit', vault: 'Savings', amount })
const withdraw = (amount) => ({ type: 'withdraw', vault: 'Savings', amount })
const methodsOf = ({ proposal }) => proposal.calls.map(({ method }) => method.split('(')[0])

/** The wallet's own checks must pass it on the chain as it is by then. It is then mined. */
async function carryOut(built) {
  expect(await desk.wallet.client.propose(built)).toEqual({ proposal_hash: built.proposal_hash })
  await desk.mine(built.proposal)
  return built
}

test('a list of one is the intent alone, and a list and a pin give the same bytes whatever has happened since', async () => {
  const builder = await desk.open()
  const named = { intent_id: 'same' }
  expect(await builder.buildAction([swap], named)).toEqual(await builder.buildAction(swap, named))
  const list = [...invoices(3), swap, swap, deposit('received')]
  const first = await builder.buildProposal(list, named)
  await desk.mine(first.proposal)
  const again = await (await desk.open({ pin: builder.pin })).buildProposal(list, named)
  expect(JSON.stringify(again)).toBe(JSON.stringify(first))
  expect((await (await desk.open()).buildProposal(list, named)).proposal_hash).not.toBe(first.proposal_hash)
})

test('two lines to one payee share a bound, and each reference goes to the call that does the work', async () => {
  const [one, two] = invoices(2)
  const list = [one, { ...swap, reference: ' Rebalance ' }, { ...two, to: one.to }, { ...two, reference: ' ' }]
  const { proposal, references } = await carryOut(await build(list))
  expect(references).toEqual([
    { call: 0, text: 'INV-1' },
    { call: 2, text: 'Rebalance' },
    { call: 3, text: 'INV-2' },
  ])
  expect(proposal.send_max).toMatchObject([{ amount: String(usdc(1005)) }])
  expect(proposal.receive_min.filter(({ recipient }) => recipient === payees[0])).toMatchObject([
    { amount: String(usdc(3)) },
  ])
})

test('64 payments in two assets pass the wallet', async () => {
  const list = invoices(64).map((line, at) => (at % 8 ? line : { ...line, token: 'native' }))
  const built = await build(list)
  expect(await desk.wallet.client.propose(built)).toMatchObject({ proposal_hash: built.proposal_hash })
  expect(built.proposal.receive_min.map(({ recipient, amount }) => [recipient, amount])).toEqual(
    payees.map((payee, at) => [payee, String(usdc(at + 1))]),
  )
})

test('evidence beyond the limit is folded into its last entry', async () => {
  const list = payees.slice(0, 34).map((spender) => ({ type: 'revoke', token: 'DAI', spender }))
  const { evidence } = await carryOut(await build(list))
  expect(evidence).toHaveLength(32)
  expect(evidence.at(-1).source).toBe('3 more answers')
})

test('an empty list, and one of too many lines or calls, is refused with the way out', async () => {
  expect(await refusalOf([])).toMatchObject({ code: -32602, message: expect.stringContaining('the list is empty') })
  expect((await refusalOf(invoices(65))).message).toMatch(/has 65 lines.*64 calls\. Split it/)
  expect((await refusalOf([...invoices(63), swap])).message).toMatch(/only its first 63 lines fit.*Split it/)
})

test.each([
  ['an unknown payee', { to: stranger }, { reason: 'UNKNOWN_ADDRESS', line: 7 }, 'is not in the directory'],
  ['a fraction', { amount: '1.5' }, { code: -32602 }, 'intent.amount: must be a whole number'],
  ['more than is left', { amount: usdc(99_990) }, { reason: 'SIMULATION_FAILED', line: 7 }, `holds ${usdc(99_979)} of`],
  ['too much ether', { token: 'native', amount: ether(10_001) }, { line: 7 }, 'of native after the earlier lines'],
])('a line with %s stops the list, and is named', async (_, change, fields, cause) => {
  const list = [...invoices(20), swap]
  const error = await refusalOf(list.with(6, { ...list[6], ...change }))
  expect(error).toMatchObject(fields)
  expect(error.message).toMatch(/^Line 7 \(reference "INV-7"\): .* correct this line, or leave it out\.$/)
  expect(error.message).toContain(cause)
})

test.each([router, 'Uniswap V3 Router'])(
  'a later line spends what an earlier one brings, at its price on %s',
  async (router) => {
    const sale = { type: 'swap', token_in: 'WETH', token_out: 'USDC', amount_in: ether(1), router }
    const before = await chain.balanceOf(chain.addresses.usdc)
    const { lines } = await carryOut(await build([{ type: 'wrap', amount: ether(2) }, sale, sale]))
    const [first, second] = lines.slice(1).map(({ brings }) => BigInt(brings.expected))
    expect(second).toBeLessThan(first)
    expect(await chain.balanceOf(chain.addresses.usdc)).toBe(before + first + second)
  },
)

test("approve, swap and deposit takes the swap's minimum, with no approval twice and none left", async () => {
  const approval = { type: 'approve', token: 'USDC', spender: router, amount: usdc(1000) }
  const built = await build([approval, swap, deposit(' Received ')])
  expect(methodsOf(built)).toEqual(['approve', 'swapExactTokensForTokens', 'approve', 'deposit'])
  const [, { brings }, { spends }] = built.lines
  expect(spends.expected).toBe(brings.worst)
  await carryOut(built)
  expect(await chain.balanceOf(chain.addresses.dai)).toBe(
    ether(100_000) + BigInt(brings.expected) - BigInt(brings.worst),
  )
  expect(await chain.balanceOf(vault.address)).toBe(BigInt(built.lines[2].brings.expected))
  expect(await chain.allowance(chain.addresses.usdc)).toBe(0n)
  expect(await chain.allowance(chain.addresses.dai, vault.address)).toBe(0n)
  // An approval that is too small, or is used up, leaves the spend its own.
  expect(methodsOf(await build([approval, swap, swap])).filter((name) => name === 'approve')).toHaveLength(2)
})

const payOut = (amount) => ({ type: 'transfer', token: 'DAI', to: 'Alice', amount })
test.each([
  ['what the swap brings', deposit('received')],
  ['a little more than it brings', deposit(ether(1000))],
  ['all', deposit('all')],
  ['nearly half, paid away', payOut(ether(480))],
  ['most of it, paid away', payOut(ether(900))],
])('a swap and then a spend of %s still passes after the price has moved either way', async (_, spend) => {
  const built = await build([swap, spend])
  const { dai, usdc: usd, router } = chain.addresses
  const trade = (amount, path) =>
    write(router, chain.abis.router, 'swapExactTokensForTokens', [amount, 0n, path, chain.deployer, 2n ** 40n])
  await trade(ether(2000), [dai, usd])
  await desk.wallet.client.propose(built)
  await desk.wallet.client.cancel(built.proposal_hash)
  await trade(usdc(4000), [usd, dai])
  await earn(10)
  await carryOut(built)
})

test('a deposit and both kinds of withdrawal pass after the shares have gained, and "all" leaves none', async () => {
  const position = async () => (await desk.open()).vault('Savings')
  for (const intent of [deposit(ether(1000)), withdraw(ether(400))]) {
    const built = await build(intent)
    await earn(30)
    await carryOut(built)
  }
  expect(await chain.balanceOf(chain.addresses.dai)).toBe(ether(99_400))
  const held = await position()
  expect(held).toMatchObject({ asset: chain.addresses.dai, max_deposit: undefined, max_withdraw: held.assets })
  expect(held.assets / ether(1)).toBe(602n)
  expect((await refusalOf(withdraw(ether(700)))).message).toContain(`take out at most ${held.assets} of`)

  const built = await build([withdraw('all'), payOut(ether(600))])
  await earn(30)
  await carryOut(built)
  expect((await position()).shares).toBe(0n)
  expect((await refusalOf(withdraw('all'))).message).toContain('"all" is nothing')
})

test('the wallet refuses a deposit whose shares have become dearer than it allows', async () => {
  const [usual, wider] = [await build(deposit(ether(10))), await build({ ...deposit(ether(10)), slippage_bps: 90 })]
  await earn(70)
  await expect(desk.wallet.client.propose(usual)).rejects.toMatchObject({ reason: 'CLAIM_MISMATCH' })
  await carryOut(wider)
})

test('a deposit that could only lose, or that names no known vault and asset, is refused', async () => {
  expect((await refusalOf(deposit(1n))).message).toContain('gives no shares')
  expect((await refusalOf(deposit('received'))).message).toContain('"received" is nothing')
  expect((await refusalOf({ ...deposit(5n), vault: 'DAI' })).message).toContain('does not answer as an ERC-4626 vault')
  const unlisted = await chain.deploy('Token', ['Other', 'OTH', 18])
  const directory = [{ name: 'Savings', address: (await chain.deploy('Vault', [unlisted.address])).address }]
  await expect(build(deposit(5n), { directory })).rejects.toMatchObject({ reason: 'UNKNOWN_ADDRESS' })
})

test("a stranger's allowance can be revoked, though not given, where only known addresses are allowed", async () => {
  await write(chain.addresses.dai, chain.abis.token, 'approve', [stranger, 9n], chain.accounts[0])
  const grant = { token: 'DAI', spender: stranger.toLowerCase() }
  expect(await refusalOf({ type: 'approve', ...grant, amount: 1n })).toMatchObject({ reason: 'UNKNOWN_ADDRESS' })
  await carryOut(await build({ type: 'revoke', ...grant }))
  expect(await chain.allowance(chain.addresses.dai, stranger)).toBe(0n)
})
