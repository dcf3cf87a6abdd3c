import { delegate } from '../../lib/core/action/guard/contracts.ts'
import { deployGuard } from '../../lib/testing/guard.ts'
import { guardedSteps } from '../support/guard.js'
import { expect, test } from '../support/index.js'
import { checkScreen } from '../support/screens.js'

const rowOf = ({ rows }, label) => rows.find((row) => row.label === label)?.value

test('the owner turns the guard on from a card, and the waiting request comes back guarded @slow', async ({
  wallet,
  dapp,
  chain,
  owner,
}) => {
  const calls = [chain.approve(), await chain.swap()].map(({ to, data }) => ({ to, data }))
  const outcome = dapp.request('wallet_sendCalls', [{ calls }])
  const first = await wallet.nextReview()
  const offer = first.page.getByRole('button', { name: 'Turn on the guard' })
  expect(first.card.warnings).toContainEqual(expect.stringContaining('separate transactions'))
  await offer.scrollIntoViewIfNeeded()
  await checkScreen(first.page, 'guard-offer')

  await offer.click()
  await expect(first.page.getByRole('alert')).toContainText('Anvil lacks contracts that the guard needs')
  await expect(first.page.getByRole('button', { name: 'Approve' })).toBeEnabled()
  await checkScreen(first.page, 'guard-offer-unavailable')

  await deployGuard(chain.url)
  await offer.click()
  const turnOn = await wallet.nextReview()
  expect(turnOn.card.title).toBe('Turn on the guard')
  expect(rowOf(turnOn.card, 'Delegate to')).toContain(delegate.name)
  await checkScreen(turnOn.page, 'guard-turn-on')
  await turnOn.approve()

  const guarded = await wallet.nextReview()
  expect(guarded.card).toMatchObject({ title: first.card.title, warnings: [], changes: [] })
  expect(rowOf(guarded.card, 'Receive at least')).toContain('enforced by the guard')
  await checkScreen(guarded.page, 'guard-swap')
  await guarded.page.getByText(/^Review hash/).scrollIntoViewIfNeeded()
  await checkScreen(guarded.page, 'guard-swap-end')
  await guarded.approve()
  await outcome
  const sent = await chain.sent()
  expect(sent).toHaveLength(2)
  expect((await guardedSteps(chain, sent[1])).calls).toHaveLength(2)

  await chain.send(chain.approve())
  dapp.send(await chain.swap({ slippageBps: 3000 }))
  const tightened = await wallet.nextReview()
  expect(rowOf(tightened.card, 'The call sets')).toContain('the guard adds the minimum')
  await checkScreen(tightened.page, 'guard-minimum')
  await tightened.reject()

  await owner('guard.remove', { chainId: chain.id, account: chain.accounts[0] })
  const removal = await wallet.nextReview()
  expect(removal.card.title).toBe('Remove the guard')
  await checkScreen(removal.page, 'guard-remove')
})
