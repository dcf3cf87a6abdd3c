import { maxUint256, toHex } from 'viem'
import { expect, test } from 'vitest'
import { toAsset } from '../../../lib/core/action/asset.ts'
import { readAllowances, revocationOf } from '../../../lib/portfolio/allowances.ts'
import { installPermit2, permit2ChainOptions } from '../../support/permit2.js'
import { stageChain } from './support.js'

const stage = stageChain(permit2ChainOptions)

async function live(assets) {
  const { accounts, addresses } = stage.chain
  const grants = assets.map((asset) => ({ asset, spender: addresses.router, isRecorded: true }))
  return readAllowances(await stage.view(), accounts[0], grants)
}
const inWords = ({ amount, remarks }) => [amount.number, amount.unit, ...remarks.map(({ text }) => text)].join(' ')

test('reads each kind of allowance, and its revocation ends it', async () => {
  const { chain } = stage
  const { usdc, dai, router } = chain.addresses
  const [account] = chain.accounts
  const permit2 = await installPermit2(chain)
  const art = await chain.deploy('Artworks', [account])
  const tickets = await chain.deploy('Tickets', [account])
  await chain.send(chain.approve({ amount: 1_500_000n }))
  await chain.send(chain.approve({ token: dai, amount: maxUint256 }))
  await chain.send(permit2.call('approve', [usdc, router, 7_000_000n, 4_102_444_800]))
  await chain.send(chain.call(art.address, art.abi, 'approve', [router, 0n]))
  for (const { address, abi } of [art, tickets]) {
    await chain.send(chain.call(address, abi, 'setApprovalForAll', [router, true]))
  }
  const assets = [
    toAsset('erc20', usdc),
    toAsset('erc20', dai),
    toAsset('permit2', usdc),
    toAsset('erc721', art.address, 0n),
    toAsset('erc721', art.address),
    toAsset('erc721', tickets.address),
    toAsset('erc1155', tickets.address),
  ]

  const standing = await live(assets)
  expect(standing.map(inWords)).toEqual([
    'Unlimited DAI',
    'All ART items',
    'All NFT items',
    '1.5 USDC',
    '7 USDC through Permit2, until 2100-01-01 00:00:00 UTC',
    '1 ART #0',
  ])
  for (const [at, { asset, spender }] of standing.entries()) {
    const { target, value, calldata } = revocationOf(asset, spender.address)
    await chain.send({ from: account, to: target, value: toHex(value), data: calldata })
    expect(await live(assets)).toEqual(standing.slice(at + 1))
  }
})

test('leaves out a lapsed Permit2 allowance, and marks a contract that gives no answer', async () => {
  const { chain } = stage
  const { dai, router, factory } = chain.addresses
  await chain.send((await installPermit2(chain)).call('approve', [dai, router, 5n, 1000]))
  expect((await live([toAsset('permit2', dai), toAsset('erc20', factory)])).map(inWords)).toEqual([
    'Unknown base units the contract did not answer',
  ])
})

test('an RPC that fails is an error, not an empty list', async () => {
  for (const proxy of stage.proxies) proxy.fail('eth_call')
  await expect(live([toAsset('erc20', stage.chain.addresses.usdc)])).rejects.toThrow('No RPC of Anvil answered')
})

test("an allowance above the token's supply is listed as unlimited", async () => {
  const { chain } = stage
  await chain.send(chain.approve({ amount: 10n ** 30n }))
  expect((await live([toAsset('erc20', chain.addresses.usdc)])).map(inWords)).toEqual(['Unlimited USDC'])
})
