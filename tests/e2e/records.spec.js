import { shown } from '../support/approving.js'
import { expect, test } from '../support/index.js'
import { checkScreen } from '../support/screens.js'
import { deploySlyToken, stranger } from '../support/sly-token.js'

test('a transfer that also appoints a stranger says so in the first view of its card', async ({
  wallet,
  dapp,
  chain,
}) => {
  const sly = await deploySlyToken(chain)
  const outcome = dapp.send(await sly.transfer('Value'))
  const review = await wallet.nextReview()
  const { card, page } = review
  expect(card.warnings).toEqual([expect.stringContaining(`records ${stranger} under your account`)])
  expect(shown(card, 'May gain power')).toContain(stranger)
  expect(shown(card, 'Other records')).toContain('change in the contract')
  await expect(page.locator('[data-warning]')).toBeInViewport()
  await checkScreen(page, 'records-appointee')
  await review.reject()
  await expect(outcome).rejects.toMatchObject({ code: 4001 })

  dapp.send(chain.transfer())
  const honest = await wallet.nextReview()
  expect(shown(honest.card, 'Other records')).toContain('no change found')
  await checkScreen(honest.page, 'records-none')
})
