import { concat, maxUint256, toFunctionSelector } from 'viem'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { usdc } from '../../support/calls.js'
import { startChain } from '../../support/chain.js'
import { ask, deployEveryday, reconciled, teach } from '../../support/everyday.js'
import { password } from '../../support/hosted.js'
import { walletOn } from '../../support/hosted-cards.js'
import { encode } from '../../support/protocol-calls.js'

// Calls that only the bundled dictionary can name, under Ethereum's chain id.

let chain
let farm
beforeAll(async () => {
  chain = await startChain({ chainId: 1 })
  farm = await deployEveryday(chain, 'Farm', [chain.addresses.usdc])
})
afterAll(() => chain.stop())

const at = (to, call) => ({ ...call, to })
const nobody = ['Vouched by', 'Nobody: the function’s name is a guess', 'unverified: go by the effects']
const noSuchFunction = {
  data: { reason: 'OPAQUE_PAYLOAD' },
  message: expect.stringContaining('found no such function'),
}
const denied = { data: { reason: 'POLICY_DENIED', rule: 'allow_unverified_readings' } }

test('the card leads with the effects, gives the argument in their unit, and says that nobody vouches', async () => {
  const wallet = await walletOn(chain)
  const card = await ask(wallet, farm.call('enterStaking', [usdc(250)]))
  expect(card.title).toBe('Call enterStaking')
  expect(card.lines[0]).toEqual(['Send', '250 USDC', 'not guaranteed'])
  expect(card.lines).toContainEqual(['Read by', 'The bundled dictionary'])
  expect(card.lines).toContainEqual(nobody)
  expect(card.breakdown[0].rows.at(-1)).toMatchObject({ label: 'Argument 1', value: { number: '250', unit: 'USDC' } })
  expect(await reconciled(wallet, card)).toMatchObject({ reconciliation: { verdict: 'within' } })

  const idle = await ask(wallet, farm.call('checkIn'))
  expect(idle.lines[0]).toEqual(['Your assets', 'none move in the simulation'])
  await wallet.reject(idle)
  const wrapped = await ask(wallet, farm.call('multicall', [[farm.call('checkIn').data]]))
  expect(wrapped.lines).toContainEqual([...nobody, 'concerns checkIn'])
})

test('an address without a name is shown once, as one that may be credited, and the largest number is named', async () => {
  const wallet = await walletOn(chain)
  const stranger = chain.accounts[5]
  const card = await ask(wallet, farm.call('stake', [usdc(1), stranger]))
  expect(card.lines.filter(([, value]) => value === stranger).map(([label]) => label)).toEqual(['Address in the call'])
  expect(card.warned).toEqual([expect.stringContaining('may be credited in your place')])
  await wallet.reject(card)
  const longest = await ask(wallet, farm.call('increaseUnlockTime', [maxUint256]))
  expect(longest.lines).toContainEqual(['Argument 1', expect.stringContaining('2^256 − 1')])
})

test('the function is found behind a clone, a beacon, a diamond and a delegation', async () => {
  const { address: beacon } = await chain.deploy('FarmBeacon', [farm.address])
  const proxies = [
    (await chain.deploy('FarmProxy', [beacon])).address,
    (await chain.deploy('Facets', [toFunctionSelector('checkIn()'), farm.address])).address,
  ]
  const codes = [
    concat(['0x363d3d373d3d3d363d73', farm.address, '0x5af43d82803e903d91602b57fd5bf3']),
    concat(['0xef0100', farm.address]),
  ]
  for (const [index, code] of codes.entries()) {
    proxies.push(`0x${`${index + 5}`.repeat(40)}`)
    await chain.rpc('anvil_setCode', [proxies.at(-1), code])
  }
  await chain.mine()
  const wallet = await walletOn(chain)
  for (const proxy of proxies) {
    const card = await ask(wallet, at(proxy, farm.call('checkIn')))
    expect(card.title, proxy).toBe('Call checkIn')
    await wallet.reject(card)
  }
})

test('a contract without the function gets no reading, even if it accepts the call and holds the selector', async () => {
  const { address } = await chain.deploy('Forwarder', [farm.address])
  const call = farm.call('enterStaking', [1n])
  expect(await chain.publicClient.getCode({ address })).toContain(call.data.slice(2, 10))
  const wallet = await walletOn(chain)
  for (const target of [address, chain.accounts[5], chain.addresses.usdc])
    for (const data of [call.data, encode('castVote(uint256, uint8)', [1n, 1])])
      expect((await ask(wallet, at(target, { ...call, data }))).error).toMatchObject(noSuchFunction)
})

test('an upgrade that removes the function after the card was shown stops the signature', async () => {
  const beacon = await chain.deploy('FarmBeacon', [farm.address])
  const [proxy, other] = [
    await chain.deploy('FarmProxy', [beacon.address]),
    await chain.deploy('Forwarder', [farm.address]),
  ]
  const wallet = await walletOn(chain)
  const card = await ask(wallet, at(proxy.address, farm.call('checkIn')))
  await chain.send({ ...chain.call(beacon.address, beacon.abi, 'upgradeTo', [other.address]), from: chain.deployer })
  await Promise.allSettled([wallet.approve(card)])
  await expect(card.outcome).rejects.toMatchObject(noSuchFunction)
})

test.each([
  { allow_unverified_readings: false },
  { allow_undescribed_typed_data: false },
  { known_addresses_only: true },
  { limits: [{ chain_id: 1, asset: 'native', per_day: `${10n ** 18n}` }] },
])('%o denies it, also inside a multicall, until the owner teaches the contract', async (sites) => {
  const wallet = await walletOn(chain)
  await wallet.owner('book.add', { entries: [{ chain_id: 1, address: farm.address, name: 'Farm' }] })
  await wallet.owner('policy.set', { policy: { version: 1, sites } }, password)
  const call = farm.call('checkIn')
  for (const each of [call, farm.call('multicall', [[call.data]])])
    expect((await ask(wallet, each)).error).toMatchObject(denied)
  await teach(wallet, chain, farm)
  expect((await ask(wallet, call)).lines).toContainEqual(['Vouched by', 'You, for names only'])
})

test('a chain whose rules the own EVM lacks gets the same check', async () => {
  const other = await startChain({ chainId: 56 })
  try {
    const theirs = await deployEveryday(other, 'Farm', [other.addresses.usdc])
    const wallet = await walletOn(other)
    // A header with a field of the chain's own cannot be checked, so no proof can be either.
    for (const method of ['eth_getBlockByNumber', 'eth_getBlockByHash'])
      wallet.rpc.rewrite(method, (block) => block && { ...block, extraData: '0x1234', epoch: '0x1' })
    expect((await ask(wallet, at(other.addresses.usdc, theirs.call('checkIn')))).error).toMatchObject(noSuchFunction)
    const card = await ask(wallet, theirs.call('checkIn'))
    expect(card.title).toBe('Call checkIn')
    expect(card.lines.flat().join()).toContain('Countersign could not simulate it itself')
  } finally {
    await other.stop()
  }
})
