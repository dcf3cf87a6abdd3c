import { getAddress, maxUint256, toHex } from 'viem'
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { secondsFromNow, struct } from '../support/actions.js'
import { compacted, day, noDutyLeft, removeArchived, savedArchive } from '../support/ageing.js'
import { ether, usdc } from '../support/calls.js'
import { delegateIn, settled, startGuardedChain } from '../support/guard.js'
import { expectPaymentsMatchChain, hostedPayments } from '../support/payments.js'
import { proposing } from '../support/proposals.js'
import { startProxy } from '../support/proxy.js'
import { taughtWallet } from '../support/taught.js'
import { eventually } from './stage.js'

let chain
let snapshot
let vault

beforeAll(async () => {
  chain = await startGuardedChain()
  vault = await chain.deploy('Vault', [chain.addresses.dai])
  snapshot = await chain.rpc('evm_snapshot')
})
afterEach(async () => {
  await chain.rpc('anvil_dropAllTransactions')
  await chain.setAutomine(true)
  await chain.rpc('evm_revert', [snapshot])
  snapshot = await chain.rpc('evm_snapshot')
})
afterAll(() => chain.stop())

async function open({ isGuarded = false, known = {}, rpcUrls } = {}) {
  const fromBlock = await chain.publicClient.getBlockNumber()
  const wallet = await taughtWallet(chain, { rpcUrls })
  const entries = Object.entries({ Vault: vault.address, Bob: chain.accounts[1], ...known })
  await wallet.owner('book.add', { entries: entries.map(([name, address]) => ({ chain_id: chain.id, name, address })) })
  if (isGuarded) await delegateIn(wallet, chain)
  const { draft, propose } = proposing(wallet.dapp)
  const rows = () => hostedPayments(wallet.owner)

  /** Proposes and approves the calls, and gives the review's id once a node has its first transaction. */
  async function send(intent_id, transactions, references = []) {
    const notes = { references: references.flatMap((text, call) => (text ? { call, text } : [])) }
    await propose(await draft(transactions, { intent_id }), notes)
    await wallet.owner('inbox.open', { ids: (await wallet.owner('inbox.list')).map(({ id }) => id) })
    return approveNext()
  }
  async function approveNext() {
    const card = await wallet.nextCard()
    await wallet.approve(card)
    const isSent = ([{ delivery }]) => /accepted|mined/.test(delivery?.transactions[0]?.progress)
    await wallet.until(() => wallet.all('reviews', card.id).then(isSent))
    return card.id
  }
  async function matching() {
    const all = await rows()
    await expectPaymentsMatchChain(chain, all, { fromBlock })
    return all
  }
  const carryOut = async (...args) => settled(wallet, await send(...args))
  return { wallet, rows, send, approveNext, carryOut, matching }
}

const briefly = (rows) => rows.map(({ reference, direction, asset }) => `${reference} ${direction} ${asset}`.trim())

describe.each([
  ['without the guard', false],
  ['under the guard', true],
])('%s', (_, isGuarded) => {
  const ofSite = (rows) => rows.filter(({ requester }) => requester === 'https://app.example')

  test('each payment of a batch has its own row and reference, also two that are alike', async () => {
    const { carryOut, matching } = await open({ isGuarded })
    const calls = [chain.transfer(), chain.pay(), chain.transfer(), chain.transfer({ amount: 1n })]
    await carryOut('march', calls, ['INV-1', 'INV-2', 'INV-3'])
    const rows = ofSite(await matching())
    expect(rows.map(({ reference, amount, asset }) => `${reference} ${amount} ${asset}`)).toEqual([
      'INV-1 100 USDC',
      'INV-2 1 ETH',
      'INV-3 100 USDC',
      'march 0.000001 USDC',
    ])
    expect(new Set(rows.map(({ transaction }) => transaction)).size).toBe(isGuarded ? 1 : 4)
    const [payer, payee] = chain.accounts
    for (const row of rows) expect(row).toMatchObject({ chain: 'Anvil', payer, payee, payee_name: 'Bob', remark: '' })
  })

  test('a swap and a deposit have a row for each asset out and in', async () => {
    const { carryOut, matching } = await open({ isGuarded })
    const { usdc: usd, dai } = chain.addresses
    const amount = await chain.quote(usdc(1000), [usd, dai])
    const calls = [
      chain.approve(),
      await chain.swap({ path: [usd, dai] }),
      chain.approve({ token: dai, spender: vault.address, amount }),
      chain.call(vault.address, vault.abi, 'deposit', [amount, chain.accounts[0]]),
    ]
    await carryOut('invest', calls, [undefined, 'swap', undefined, 'save'])
    const moved = ofSite(await matching()).filter(({ direction }) => direction)
    expect(briefly(moved)).toEqual(['swap out USDC', 'swap in DAI', 'save out DAI', 'save in vUSDC'])
    expect(moved[3]).toMatchObject({ payer: vault.address, payee: chain.accounts[0], token: vault.address })
  })

  test('what leaves no Transfer log is booked too: wrapping, and a swap for the native asset', async () => {
    const { carryOut, matching } = await open({ isGuarded })
    const { usdc: usd, weth, router } = chain.addresses
    const least = ((await chain.quote(usdc(1000), [usd, weth])) * 995n) / 1000n
    const terms = [usdc(1000), least, [usd, weth], chain.accounts[0], BigInt(secondsFromNow(1200))]
    const calls = [
      chain.call(weth, chain.abis.weth, 'deposit', [], ether(2)),
      chain.approve(),
      chain.call(router, chain.abis.router, 'swapExactTokensForETH', terms),
    ]
    await carryOut('x', calls, ['wrap', undefined, 'sell'])
    const moved = ofSite(await matching()).filter(({ direction }) => direction)
    expect(briefly(moved)).toEqual(['wrap out ETH', 'wrap in WETH', 'sell out USDC', 'sell in ETH'])
    expect(moved.map(({ remark }) => remark).join('')).toBe('')
  })

  test('a speed-up is booked once, under the requester and references of the original', async () => {
    const { wallet, send, approveNext, rows, matching } = await open({ isGuarded })
    await chain.setAutomine(false)
    const id = await send('rent', isGuarded ? [chain.transfer(), chain.pay()] : [chain.transfer()], ['INV-9'])
    expect(ofSite(await rows())).toEqual([])
    expect(await wallet.owner('payments.export')).toMatchObject({ pending: 1 })
    await wallet.owner('activity.speedUp', { id })
    const faster = await approveNext()
    await chain.mine()
    await Promise.all([settled(wallet, faster), settled(wallet, id)])
    expect(briefly(ofSite(await matching()))).toEqual(['INV-9 out USDC', ...(isGuarded ? ['rent out ETH'] : [])])
  })
})

/** Sends one transaction behind the wallet's back, which is mined before the wallet's own in the same block. */
const frontRun = (transaction) =>
  chain.rpc('eth_sendTransaction', [
    { ...transaction, gas: toHex(500_000), maxFeePerGas: toHex(1e11), maxPriorityFeePerGas: toHex(1e11) },
  ])

test('a request that has no name of its own has no reference', async () => {
  const { wallet, approveNext, matching } = await open()
  const sent = wallet.dapp.send(chain.transfer())
  await Promise.all([sent, settled(wallet, await approveNext())])
  const { to, data } = chain.transfer()
  const bundled = wallet.dapp.request('wallet_sendCalls', [
    { version: '2.0.0', atomicRequired: false, calls: [{ to, data }] },
  ])
  await Promise.all([bundled, settled(wallet, await approveNext())])
  const unnamed = { reference: '', intent_id: expect.stringMatching(/./), asset: 'USDC' }
  expect(await matching()).toMatchObject([unnamed, unnamed])
})

test('a swap has the amount that was mined, and one that reverts has only its fee', async () => {
  await chain.send(chain.approve({ amount: maxUint256 }))
  const trader = { from: chain.accounts[1] }
  await chain.send({ ...chain.approve({ amount: maxUint256 }), ...trader })
  const { wallet, send, matching } = await open()
  const simulated = await chain.quote(usdc(1000), [chain.addresses.usdc, chain.addresses.weth])
  await chain.setAutomine(false)
  for (const [name, amountIn] of Object.entries({ slipped: usdc(1000), failed: usdc(50_000) })) {
    const id = await send(name, [await chain.swap()])
    await frontRun({ ...(await chain.swap({ amountIn, to: trader.from })), ...trader })
    await chain.mine()
    await settled(wallet, id)
  }
  const rows = await matching()
  expect(briefly(rows)).toEqual(['slipped out USDC', 'slipped in WETH', 'failed'])
  expect(BigInt(rows[1].base_units)).toBeLessThan(simulated)
  expect(rows[2]).toMatchObject({ status: 'reverted', amount: '', fee_asset: 'ETH' })
})

test('a cancelled payment is not booked, and neither is one that a reorg took back', async () => {
  const { wallet, send, approveNext, rows, matching } = await open()
  await chain.setAutomine(false)
  await wallet.owner('activity.cancel', { id: await send('mistake', [chain.transfer()]) })
  const cancellation = await approveNext()
  await chain.mine()
  await settled(wallet, cancellation)
  const before = await matching()
  expect(before).toMatchObject([{ requester: 'owner', amount: '', remark: expect.stringMatching(/^Cancels 0x/) }])

  const id = await send('lost', [chain.transfer()])
  await chain.mine()
  await settled(wallet, id)
  expect(await rows()).toHaveLength(2)
  await chain.rpc('anvil_reorg', [1, []])
  await eventually(() => {
    wallet.moveClock(5)
    return wallet.stopWorker().then(rows)
  }).toEqual(before)
})

test("a stranger's payment in the same block is not the transaction's, and a rollup's data fee is", async () => {
  const rpc = await startProxy(chain.url)
  onTestFinished(rpc.stop)
  rpc.rewrite('eth_getTransactionReceipt', (receipt) => receipt && { ...receipt, l1Fee: toHex(12_345) })
  const { wallet, send, rows } = await open({ rpcUrls: [rpc.url] })
  await chain.setAutomine(false)
  const id = await send('rent', [chain.transfer()])
  await frontRun({ ...chain.pay({ to: chain.accounts[0] }), from: chain.accounts[2] })
  await chain.mine()
  await settled(wallet, id)
  const all = await rows()
  const { gasUsed, effectiveGasPrice } = await chain.receipt(all[0].transaction)
  expect(all).toMatchObject([{ asset: 'USDC', fee_base_units: String(gasUsed * effectiveGasPrice + 12_345n) }])
})

test('a token that takes a tax when it is mined has a row for what the payee got', async () => {
  const token = await chain.deploy('TaxableToken')
  const write = (name, args) => ({ ...chain.call(token.address, token.abi, name, args), from: chain.deployer })
  await chain.send(write('mint', [chain.accounts[0], 10n ** 30n + 2n]))
  const { wallet, send, matching } = await open()
  await chain.setAutomine(false)
  const id = await send('taxed', [chain.transfer({ token: token.address, amount: 10n ** 30n + 2n })])
  await frontRun(write('setTaxed', [true]))
  await chain.mine()
  await settled(wallet, id)
  const half = { asset: 'TAX (unlisted)', amount: '500000000000.000000000000000001' }
  expect(await matching()).toMatchObject([half, { ...half, payee: chain.accounts[1] }])
})

test('an authorisation is listed as signed, a permit is not listed, and archiving changes no row', async () => {
  const token = await chain.deploy('PaymentToken', [chain.accounts[0]])
  const { wallet, carryOut, rows } = await open({ known: { EURC: getAddress(token.address) } })
  const [from, to] = chain.accounts
  async function sign(verifyingContract, primaryType, members, message) {
    const domain = { chainId: chain.id, verifyingContract }
    const signing = wallet.signTyped({ types: { [primaryType]: struct(members) }, primaryType, domain, message })
    await wallet.approve(await wallet.cardOf(signing))
    await signing
  }
  const deadline = secondsFromNow(600)
  await sign(
    token.address,
    'TransferWithAuthorization',
    'address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce',
    { from, to, value: ether(2), validAfter: 0, validBefore: deadline, nonce: toHex(1, { size: 32 }) },
  )
  await sign(
    chain.addresses.usdc,
    'Permit',
    'address owner, address spender, uint256 value, uint256 nonce, uint256 deadline',
    { owner: from, spender: chain.addresses.router, value: usdc(5), nonce: 0, deadline },
  )
  await carryOut('april', [chain.transfer(), await chain.swapEth()], ['INV-4'])
  const before = await rows()
  expect(before).toHaveLength(4)
  expect(before.filter(({ status }) => status !== 'mined')).toMatchObject([
    { status: 'signed', payee: to, asset: 'EURC', amount: '2', fee: '', transaction: '' },
  ])

  wallet.moveClock(31 * day)
  await wallet.unlock()
  await noDutyLeft(wallet)
  await compacted(wallet)
  expect(await rows()).toEqual(before)
  await removeArchived(wallet, await savedArchive(wallet))
  expect(await wallet.all('reviews')).toEqual([])
  expect(await rows()).toEqual(before)
})
