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
  expect(card.warnings).toEqual([expect.stringContaining(`let ${stranger} act for you`)])
  expect(shown(card, 'May gain power')).toContain(stranger)
  expect(shown(card, 'Also changes')).toContain('your records in the contract')
  await expect(page.locator('[data-warning]')).toBeInViewport()
  await checkScreen(page, 'records-appointee')
  await review.reject()
  await expect(outcome).rejects.toMatchObject({ code: 4001 })

  dapp.send(chain.transfer())
  const honest = await wallet.nextReview()
  expect(shown(honest.card, 'Also changes')).toContain('no other record found')
  await checkScreen(honest.page, 'records-none')
})
