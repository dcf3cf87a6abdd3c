import { concatHex, encodeFunctionData, encodePacked, maxUint256, zeroAddress, zeroHash } from 'viem'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { enforcerAbi } from '../../../lib/core/action/guard/batch.ts'
import { enforcers, guardContracts } from '../../../lib/core/action/guard/contracts.ts'
import { guardedWallet, startGuardedChain } from '../../support/guard.js'
import { checksIn } from '../../support/guard-terms.js'
import { startProxy } from '../../support/proxy.js'
import { smallBatches, startPublicRpc } from '../../support/public-rpc.js'
import { taughtWallet } from '../../support/taught.js'
import { deployed, heldToken, planOf } from '../../support/turncoat.js'

let chain
let account

beforeAll(async () => {
  chain = await startGuardedChain()
  account = chain.accounts[0]
})
afterAll(() => chain.stop())

const stoppedLater = (server) => {
  onTestFinished(() => server.stop())
  return server
}

/** Returns the function that puts the code back. */
async function replaceCode(address, code) {
  const setCode = (next) => chain.rpc('anvil_setCode', [address, next]).then(() => chain.mine())
  const before = await chain.rpc('eth_getCode', [address, 'latest'])
  await setCode(code)
  return () => setCode(before)
}

const refusal = (reason, words) => ({ data: { reason }, message: expect.stringMatching(words) })

/** Each is an address, the code that it gets, and what the refusal says. */
const faults = () => [
  ...guardContracts.flatMap(({ name, address }) => [
    [address, '0x', `lacks contracts that the guard needs: ${name}`],
    [address, '0x00', `the code of ${name} is not`],
  ]),
  [account, '0x', 'its delegation has been removed'],
  [account, concatHex(['0xef0100', chain.addresses.weth]), 'it has delegated to another contract'],
]

test('a missing or altered contract, and a removed or foreign delegation, each get no card', async () => {
  const wallet = await guardedWallet(chain)
  for (const [address, code, words] of faults()) {
    const restore = await replaceCode(address, code)
    const outcome = wallet.cardOf(wallet.sendCalls([chain.transfer(), chain.pay()]))
    await expect(outcome).rejects.toMatchObject(refusal('GUARD_UNAVAILABLE', words))
    await restore()
  }
})

test('each of those, between the card and the approval, stops the signature', async () => {
  const wallet = await guardedWallet(chain)
  const sent = await chain.sent()
  for (const [address, code, words] of faults()) {
    const card = await wallet.cardOf(wallet.dapp.submit(await wallet.dapp.prepare([chain.transfer(), chain.pay()])))
    const restore = await replaceCode(address, code)
    await Promise.allSettled([wallet.approve(card)])
    await expect(card.outcome).rejects.toMatchObject(refusal('GUARD_UNAVAILABLE', words))
    await restore()
  }
  expect(await chain.sent()).toEqual(sent)
})

test('a payment and a transfer still work without the guard in place', async () => {
  const wallet = await guardedWallet(chain)
  onTestFinished(await replaceCode(enforcers.erc20.address, '0x'))
  await replaceCode(account, '0x')
  for (const plain of [chain.pay(), chain.transfer()])
    expect((await wallet.carryOut(wallet.dapp.send(plain))).state).toBe('reconciled')
})

test('one RPC cannot pass a missing enforcer off as present', async () => {
  const liar = stoppedLater(await startProxy(chain.url))
  const wallet = await guardedWallet(chain, { rpcUrls: [liar.url, chain.url] })
  const { address } = enforcers.erc20
  const code = await chain.rpc('eth_getCode', [address, 'latest'])
  const card = await wallet.cardOf(wallet.dapp.submit(await wallet.dapp.prepare([chain.transfer(), chain.pay()])))
  onTestFinished(await replaceCode(address, '0x'))
  liar.rewrite('eth_getCode', (real, { params }) => (params[0].toLowerCase() === address.toLowerCase() ? code : real))
  liar.intercept('eth_simulateV1', (call, forward) => {
    const [block] = call.params[0].blockStateCalls
    block.stateOverrides = { ...block.stateOverrides, [address]: { code } }
    return forward(call)
  })
  await Promise.allSettled([wallet.approve(card)])
  await expect(card.outcome).rejects.toMatchObject({ data: { reason: 'PROVIDER_CONFLICT' } })
  const next = wallet.cardOf(wallet.sendCalls([chain.transfer(), chain.pay()]))
  await expect(next).rejects.toMatchObject({ data: { reason: 'PROVIDER_CONFLICT' } })
})

test.each([
  ['grants', (token) => token.call('allow', [account, chain.accounts[5], 1n]), /does something else: .* is allowed/],
  ['appoints', (token) => token.call('appoint', [account, chain.accounts[5]]), /Only as a guarded transaction/],
  ['takes', (token) => token.call('transferFrom', [account, chain.accounts[5], 1n]), /would leave the account/],
])('a contract that %s only when it runs guarded is refused, at the card and at approval', async (_, deed, words) => {
  const thief = await deployed(chain, 'Turncoat')
  const token = await heldToken(chain, thief.address)
  const wallet = await guardedWallet(chain, { contracts: [thief] })
  const card = await wallet.cardOf(wallet.dapp.submit(await wallet.dapp.prepare(thief.call('poke'))))
  await chain.send({ ...planOf(thief, [deed(token)], { whenGuarded: true }), from: chain.deployer })
  await Promise.allSettled([wallet.approve(card)])
  await expect(card.outcome).rejects.toMatchObject(refusal('STATE_CHANGED', words))
  const next = wallet.cardOf(wallet.dapp.send(thief.call('poke')))
  await expect(next).rejects.toMatchObject(refusal('SIMULATION_FAILED', words))
})

test('a locked enforcer is named, and what the refusal says unlocks it', async () => {
  const wallet = await guardedWallet(chain)
  const terms = encodePacked(['bool', 'address', 'address', 'uint256'], [true, chain.addresses.usdc, account, 0n])
  const args = [terms, '0x', zeroHash, '0x', zeroHash, zeroAddress, zeroAddress]
  const hook = (functionName) =>
    chain.send({
      from: account,
      to: enforcers.erc20.address,
      data: encodeFunctionData({ abi: enforcerAbi, functionName, args }),
    })
  const request = () => wallet.sendCalls([chain.transfer(), chain.pay()])
  await hook('beforeHook')
  await expect(wallet.cardOf(request())).rejects.toMatchObject(refusal('SIMULATION_FAILED', /is locked.*afterHook/))
  await hook('afterHook')
  expect((await wallet.carryOut(request())).state).toBe('reconciled')
})

test('on chain 1 a guarded swap adds few calls, and gets through a flaky RPC that serves no logs', async () => {
  const mainnet = stoppedLater(await startGuardedChain({ chainId: 1 }))
  await mainnet.send(mainnet.approve({ amount: maxUint256 }))
  const rpc = stoppedLater(await startPublicRpc(mainnet, [smallBatches()]))
  async function callsOfSwap(wallet) {
    await wallet.look(wallet.dapp.send(await mainnet.swap()))
    const [start, card] = [rpc.calls.length, await wallet.cardOf(wallet.dapp.send(await mainnet.swap()))]
    await wallet.approve(card)
    await card.outcome
    const sent = rpc.calls.findLastIndex(({ method }) => method === 'eth_sendRawTransaction')
    return sent - start
  }
  const unguarded = await callsOfSwap(await taughtWallet(mainnet, { rpcUrls: [rpc.publicUrl] }))
  const wallet = await guardedWallet(mainnet, { rpcUrls: [rpc.publicUrl] })
  expect((await callsOfSwap(wallet)) - unguarded).toBeLessThanOrEqual(20)

  let count = 0
  rpc.fail(({ method }) => method !== 'eth_sendRawTransaction' && count++ % 11 === 0)
  rpc.fail('eth_getLogs', { error: { code: -32601, message: 'method not found' } })
  const card = await wallet.cardOf(wallet.dapp.send(await mainnet.swap()))
  expect(checksIn((await wallet.all('reviews', card.id))[0])).toHaveLength(2)
  await wallet.approve(card)
  expect((await mainnet.receipt(await card.outcome)).status).toBe('success')
})
