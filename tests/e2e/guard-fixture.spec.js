import { deployGuard } from 'countersign/testing'
import { delegate } from '../../lib/core/action/guard/contracts.ts'
import { expect, test } from '../support/index.js'

const designator = `0xef0100${delegate.address.slice(2).toLowerCase()}`

test('wallet.guard() turns the guard on once, keeps its card to itself, and works after a revert', async ({
  wallet,
  dapp,
  chain,
}) => {
  const code = (index = 0) => chain.publicClient.getCode({ address: chain.accounts[index] })
  await expect(wallet.guard()).rejects.toThrow('Call deployGuard(rpcUrl)')
  await deployGuard(chain.url)
  const snapshot = await chain.rpc('evm_snapshot')

  const next = wallet.nextReview({ timeout: 0 })
  await wallet.guard()
  await wallet.guard()
  expect(await code()).toBe(designator)
  expect(await chain.sent()).toHaveLength(1)
  const paid = dapp.send(chain.pay())
  expect((await next).card.title).toMatch(/^Send/)
  await (await next).approve()
  await paid

  await chain.rpc('evm_revert', [snapshot])
  expect(await code()).toBeUndefined()
  await wallet.guard()
  expect(await code()).toBe(designator)

  await wallet.switchAccount(1)
  await chain.rpc('anvil_setBalance', [chain.accounts[1], '0x0'])
  await chain.mine()
  await expect(wallet.guard()).rejects.toThrow(/could not turn the guard on.*refusal/)
  expect(await code(1)).toBeUndefined()
})
