import { deployGuard } from 'countersign/testing'
import { enforcers } from '../../lib/core/action/guard/contracts.ts'
import { refused } from '../support/actions.js'
import { hookCall, selfCall, userOperation } from '../support/doors.js'
import { ether, expect, test } from '../support/index.js'
import { checkScreen } from '../support/screens.js'

test.beforeEach(async ({ wallet, chain }) => {
  await deployGuard(chain.url)
  await wallet.guard()
})

test('an unknown function gets a card by its effects, unless it changes a record', async ({ wallet, dapp, chain }) => {
  const { address, abi } = await chain.deploy('Riddle', [chain.addresses.usdc])
  const buy = chain.call(address, abi, 'riddleBuy', [chain.accounts[0]], ether(1))
  const sent = dapp.send(buy)
  const review = await wallet.nextReview()
  await expect(review.page.getByRole('heading', { name: 'Call an unknown function' })).toBeVisible()
  await expect(review.page.getByText(buy.data.slice(0, 10)).first()).toBeVisible()
  await checkScreen(review.page, 'guard-unknown-function')
  await review.approve()
  expect((await chain.receipt(await sent)).status).toBe('success')
  expect(await chain.balanceOf(address)).toBe(ether(100))

  await expect(dapp.send(chain.call(address, abi, 'riddleNote'))).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))
  const { page } = await wallet.nextReview({ kind: 'refusal' })
  await expect(page.getByText('it changes a record of the account')).toBeVisible()
  await expect(page.getByRole('button', { name: 'Look it up on Sourcify' })).toBeVisible()
  await checkScreen(page, 'guard-unknown-function-refused')
})

test("the delegate's other doors are refused, with nothing to teach or trust", async ({ wallet, dapp, chain }) => {
  const [account] = chain.accounts
  const operation = userOperation(chain.id, account, chain.transfer())
  const doors = [
    ['self', 'a call to the sender itself', () => dapp.send(selfCall(chain.transfer()))],
    ['enforcer', "one of the guard's enforcers", () => dapp.send(hookCall(account, enforcers.erc20.address))],
    ['operation', 'a user operation of the account', () => dapp.request('eth_signTypedData_v4', [account, operation])],
  ]
  for (const [name, cause, ask] of doors) {
    await expect(ask()).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))
    const refusal = await wallet.nextReview({ kind: 'refusal' })
    await expect(refusal.page.getByText(cause)).toBeVisible()
    await expect(refusal.page.getByRole('button', { name: /Sourcify|teach|trust|ABI/i })).toHaveCount(0)
    await checkScreen(refusal.page, `guard-door-${name}`)
    await refusal.reject()
  }
  expect(await chain.sent()).toHaveLength(1)
})
