import { parseSignature, toHex } from 'viem'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { delegate } from '../../../lib/core/action/guard/contracts.ts'
import { verifyTexts } from '../../support/ageing.js'
import { ether, usdc } from '../../support/calls.js'
import { delegateIn, guardedWallet, settled, startGuardedChain } from '../../support/guard.js'
import { installPermit2, permit2ChainOptions } from '../../support/permit2.js'
import { taughtWallet } from '../../support/taught.js'
import { typedData } from '../../support/typed-messages.js'

// What changes, and what does not, for an account that has code because it has delegated.

let chain
let account
let other

beforeAll(async () => {
  chain = await startGuardedChain(permit2ChainOptions)
  ;[account, other] = chain.accounts
})
afterAll(() => chain.stop())

const fromOther = (transaction) => chain.send({ ...transaction, from: other })

test('the delegation stays, and the guard is on, although its transaction reverted', async () => {
  const wallet = await taughtWallet(chain)
  const { id } = await wallet.owner('guard.turnOn', { chainId: chain.id, account })
  const card = await wallet.nextCard()
  await chain.setAutomine(false)
  await wallet.approve(card)
  await expect.poll(() => chain.sent()).toHaveLength(1)
  const bytecode = await chain.publicClient.getCode(delegate)
  await chain.rpc('anvil_setCode', [delegate.address, '0x5f5ffd'])
  await chain.mine()
  await chain.rpc('anvil_setCode', [delegate.address, bytecode])
  await chain.setAutomine(true)
  await settled(wallet, id)
  expect((await chain.receipt((await chain.sent())[0])).status).toBe('reverted')
  expect(await chain.publicClient.getCode({ address: account })).toBe(
    `0xef0100${delegate.address.slice(2).toLowerCase()}`,
  )
  expect(await wallet.owner('guard.setting', { chainId: chain.id, account })).toMatchObject({ isOn: true })
  expect(await verifyTexts(await wallet.journal())).toMatchObject({ transactions: 1 })
})

test('a payment with exactly 21,000 gas fails, while estimated gas, 2,300 gas and safe NFT transfers arrive', async () => {
  await guardedWallet(chain)
  const payment = chain.pay({ to: account })
  await expect(fromOther({ ...payment, gas: toHex(21_000) })).rejects.toThrow('reverted')
  expect((await fromOther(payment)).gasUsed).toBeLessThan(21_100n)

  // WETH9 pays out with `transfer`, which forwards 2,300 gas.
  const { addresses, abis } = chain
  await chain.send(chain.call(addresses.weth, abis.weth, 'deposit', [], ether(1)))
  await chain.send(chain.call(addresses.weth, abis.weth, 'withdraw', [ether(1)]))
  expect(await chain.balanceOf(addresses.weth)).toBe(0n)

  const [artworks, tickets] = [await chain.deploy('Artworks', [other]), await chain.deploy('Tickets', [other])]
  await fromOther(chain.call(artworks.address, artworks.abi, 'safeTransferFrom', [other, account, 0n]))
  await fromOther(chain.call(tickets.address, tickets.abi, 'safeTransferFrom', [other, account, 1n, 3n, '0x']))
  expect(await chain.balanceOf(artworks.address)).toBe(1n)
  expect(await chain.publicClient.readContract({ ...tickets, functionName: 'balanceOf', args: [account, 1n] })).toBe(3n)
})

test("the wallet's own ERC-2612 and Permit2 signatures are accepted", async () => {
  const permit2 = await installPermit2(chain)
  const wallet = await guardedWallet(chain)
  async function signed(...parts) {
    const card = await wallet.cardOf(wallet.signTyped(typedData(...parts)))
    await wallet.approve(card)
    return card.outcome
  }
  const [token, amount, deadline] = [chain.addresses.usdc, usdc(5), BigInt(Math.floor(Date.now() / 1000) + 600)]

  const { v, r, s } = parseSignature(
    await signed(
      { name: 'USD Coin', version: '1', chainId: chain.id, verifyingContract: token },
      { Permit: 'address owner,address spender,uint256 value,uint256 nonce,uint256 deadline' },
      { owner: account, spender: other, value: amount, nonce: 0n, deadline },
    ),
  )
  await fromOther(chain.call(token, chain.abis.token, 'permit', [account, other, amount, deadline, Number(v), r, s]))
  expect(await chain.allowance(token, other)).toBe(amount)

  const permit = { permitted: { token, amount }, spender: other, nonce: 0n, deadline }
  const types = {
    PermitTransferFrom: 'TokenPermissions permitted,address spender,uint256 nonce,uint256 deadline',
    TokenPermissions: 'address token,uint256 amount',
  }
  const signature = await signed(permit2.domain, types, permit)
  await fromOther(
    permit2.call('permitTransferFrom', [permit, { to: other, requestedAmount: amount }, account, signature]),
  )
  expect(await chain.balanceOf(token, other)).toBe(usdc(100_005))
})

test('a contract that refuses callers with code fails, and the way out is to remove the guard', async () => {
  const wallet = await guardedWallet(chain)
  const picky = '0x00000000000000000000000000000000000b1c47'
  // It reverts unless EXTCODESIZE(CALLER) is zero.
  await chain.rpc('anvil_setCode', [picky, '0x333b600657005b5f5ffd'])
  await chain.mine()
  await expect(wallet.dapp.send(chain.pay({ to: picky }))).rejects.toMatchObject({
    data: { reason: 'SIMULATION_FAILED' },
  })
  const { card } = await wallet.until(
    async () => (await wallet.owner('refusals.list', { requester: wallet.dapp.origin }))[0],
  )
  expect(card.wayOut).toContain('remove it in Settings')
  await delegateIn(wallet, chain, 'guard.remove')
  expect(await wallet.carryOut(wallet.dapp.send(chain.pay({ to: picky })))).toMatchObject({ state: 'reconciled' })
})
