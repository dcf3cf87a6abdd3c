import { maxUint256, pad, zeroAddress, zeroHash } from 'viem'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { permit2Address } from '../../lib/core/action/asset.ts'
import { struct } from '../../lib/core/action/hash.ts'
import { usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { deniedBy, linesOf, taughtWallet } from '../support/taught.js'

const aavePool = '0x87870Bca3F3fD6335C3F4ce8392D69350B4fA4E2'
const listedToken = '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48'
const stranger = '0x9965507D1a55bcC2695C58ba16FB37d819B0A4dc'

let chain, authority
beforeAll(async () => {
  chain = await startChain({ chainId: 1 })
  authority = await chain.deploy('Authority')
  await chain.rpc('anvil_setCode', [aavePool, await chain.publicClient.getCode(authority)])
  await chain.mine()
  chain.addressBook.push(
    { chain_id: 1, address: aavePool, name: 'Aave' },
    { chain_id: 1, address: authority.address, name: 'Vault' },
  )
})
afterAll(() => chain.stop())

const open = (rules) => taughtWallet(chain, { contracts: [authority], rules })
const call = (name, ...args) => chain.call(authority.address, authority.abi, name, args)
const manage = (approve) => chain.call(aavePool, authority.abi, 'approvePositionManager', [stranger, approve])
const typed = (verifyingContract, primaryType, members, message) => ({
  types: { [primaryType]: struct(members) },
  primaryType,
  domain: { name: 'Token', chainId: 1, verifyingContract },
  message,
})

describe('under known_addresses_only', () => {
  test('a stranger is a party, whatever the argument is called', async () => {
    const { dapp, cardOf } = await open({ known_addresses_only: true })
    const calls = [manage(true), call('link', stranger), call('linkAll', [listedToken, stranger])]
    for (const each of [...calls, call('linkPadded', pad(stranger)), call('linkUnnamed', stranger)]) {
      const denial = { ...deniedBy('known_addresses_only'), message: expect.stringContaining(stranger) }
      await expect(cardOf(dapp.send(each))).rejects.toMatchObject(denial)
    }
  })

  test('the account, listed tokens, known contracts and placeholders pass, and so does taking a power away', async () => {
    const { dapp, look } = await open({ known_addresses_only: true })
    const known = [chain.accounts[0], listedToken, permit2Address, chain.addresses.router, zeroAddress]
    const calls = [call('linkAll', [...known, `0x${'e'.repeat(40)}`]), call('linkUnnamed', listedToken)]
    const revocations = [manage(false), call('revokeRole', zeroHash, stranger), call('approveDelegation', stranger, 0n)]
    for (const each of [...calls, call('linkPadded', pad('0x07')), ...revocations]) {
      expect((await look(dapp.send(each))).warnings).toEqual([])
    }
  })

  test('a listed token may be named, but may not be made the owner', async () => {
    const { dapp, cardOf } = await open({ known_addresses_only: true })
    await expect(cardOf(dapp.send(call('transferOwnership', listedToken)))).rejects.toMatchObject(
      deniedBy('known_addresses_only'),
    )
  })
})

test('the card marks a stranger of unknown role, and says "none" only of what it looked for', async () => {
  const { dapp, look, signTyped } = await open()
  const linked = linesOf(await look(dapp.send(call('link', stranger))))
  expect(linked).toContain(`friend: ${stranger} (first time in Countersign)`)
  expect(linesOf(await look(dapp.send(call('linkUnnamed', stranger))))).toContain('Approvals: no token allowance')
  expect(linesOf(await look(dapp.send(call('linkPadded', pad(stranger)))))).toContain(
    `May gain power: ${stranger} (first time in Countersign)`,
  )
  expect(linesOf(await look(dapp.send(chain.transfer())))).toContain('Approvals: none')
  const signed = await look(signTyped(typed(authority.address, 'Link', 'address friend', { friend: stranger })))
  expect(linesOf(signed)).toContain(`friend: ${stranger} (field of the message, first time in Countersign)`)
})

test.for([
  ['a position manager', () => manage(true), 'May act for you', 'manage your position in Aave', 'danger'],
  ['an owner', () => call('transferOwnership', stranger), 'New owner', 'hands ownership of Vault', 'danger'],
  ['new code', () => call('upgradeToAndCall', stranger, '0x'), 'New code', 'replaces the code behind Vault', 'danger'],
  ['a role', () => call('grantRole', zeroHash, stranger), 'Gains a role', 'a role in Vault', 'danger'],
  ['credit', () => call('approveDelegation', stranger, 5n), 'May borrow', 'the debt is in your name', 'danger'],
  ['a delegate', () => call('delegate', stranger), 'Delegate', 'delegates your voting power in Vault', 'caution'],
])('the card says what power moves to whom: %s', async ([, request, label, words, tone]) => {
  const { dapp, look } = await open()
  const card = await look(dapp.send(request()))
  expect(card.warnings).toEqual([{ text: expect.stringContaining(words), tone }])
  expect(card.warnings[0].text).toContain(stranger)
  expect(linesOf(card)).toContain(`${label}: ${stranger} (first time in Countersign)`)
  expect(linesOf(card).filter((line) => /^(Approvals|Spender|Recipient):/.test(line))).toEqual([])
})

test('an unlimited line of credit is an unlimited grant', async () => {
  const { dapp, cardOf, look } = await open({ allow_unlimited_grants: false })
  const lend = (amount) => dapp.send(call('approveDelegation', stranger, amount))
  expect((await look(lend(5n))).title).toBe('Call approveDelegation')
  await expect(cardOf(lend(maxUint256))).rejects.toMatchObject(deniedBy('allow_unlimited_grants'))
})

test('a signed delegation and a renounced ownership warn, and delegating to oneself does not', async () => {
  const { dapp, look, signTyped } = await open()
  const message = { delegatee: stranger, nonce: 0 }
  const signed = await look(
    signTyped(typed(authority.address, 'Delegation', 'address delegatee,uint256 nonce', message)),
  )
  expect(signed.warnings).toContainEqual({ text: expect.stringContaining('voting power'), tone: 'caution' })
  for (const each of [call('renounceOwnership'), call('transferOwnership', zeroAddress)]) {
    expect((await look(dapp.send(each))).warnings).toEqual([
      { text: expect.stringContaining('nobody in control'), tone: 'danger' },
    ])
  }
  expect((await look(dapp.send(call('delegate', chain.accounts[0])))).warnings).toEqual([])
})

describe("an allowance above the token's supply", () => {
  const members = 'address owner,address spender,uint256 value,uint256 nonce,uint256 deadline'
  const requests = {
    approve: ({ dapp }, amount) => dapp.send(chain.approve({ amount })),
    'a permit'({ signTyped }, value) {
      const message = { owner: chain.accounts[0], spender: chain.addresses.router, value, nonce: 0, deadline: 2 ** 40 }
      return signTyped(typed(chain.addresses.usdc, 'Permit', members, message))
    },
    Permit2: ({ signTyped }, amount) =>
      signTyped({
        types: {
          PermitSingle: struct('PermitDetails details,address spender,uint256 sigDeadline'),
          PermitDetails: struct('address token,uint160 amount,uint48 expiration,uint48 nonce'),
        },
        primaryType: 'PermitSingle',
        domain: { name: 'Permit2', chainId: 1, verifyingContract: permit2Address },
        message: {
          details: { token: chain.addresses.usdc, amount, expiration: 2 ** 40, nonce: 0 },
          spender: chain.addresses.router,
          sigDeadline: 2 ** 40,
        },
      }),
  }

  test.for(Object.keys(requests))('is unlimited for the card and the policy: %s', async (name) => {
    const wallet = await open()
    const card = await wallet.look(requests[name](wallet, 10n ** 30n))
    expect(linesOf(card)[0]).toMatch(/^Allow: Unlimited USDC .*more than the token's whole supply/)
    expect(card.warnings).toEqual([{ text: expect.stringContaining('could take all your USDC'), tone: 'caution' }])

    const strict = await open({ allow_unlimited_grants: false })
    await expect(strict.cardOf(requests[name](strict, 10n ** 30n))).rejects.toMatchObject(
      deniedBy('allow_unlimited_grants'),
    )
    const whole = await strict.look(requests[name](strict, usdc(100_200_000)))
    expect([linesOf(whole)[0], whole.warnings]).toEqual([expect.stringMatching(/^Allow: 100,200,000 USDC/), []])
  })

  test('is not one that the batch has just minted', async () => {
    const { dapp, look } = await open({ allow_unlimited_grants: false })
    const [{ weth }, amount] = [chain.addresses, 5000n * 10n ** 18n]
    const calls = [chain.call(weth, chain.abis.weth, 'deposit', [], amount), chain.approve({ token: weth, amount })]
    expect(linesOf(await look(dapp.submit(await dapp.prepare(calls))))).toContain(
      'Allow: 5,000 WETH (until you revoke it)',
    )
  })
})
