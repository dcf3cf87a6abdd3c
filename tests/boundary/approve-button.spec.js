import { ether, expect, test } from '../support/index.js'

const rejected = { code: 4001 }
const approveButton = (page) => page.locator('[data-approve]')

async function centreOf(control) {
  const { x, y, width, height } = await control.boundingBox()
  return [x + width / 2, y + height / 2]
}

test.describe('Approve', () => {
  test('has no focus, and arms 500 ms after the card is drawn or the window comes forward', async ({
    wallet,
    dapp,
    chain,
  }) => {
    dapp.send(chain.pay())
    const { page } = await wallet.nextReview()
    await page.clock.install()
    await page.clock.pauseAt(Date.now() + 60_000)
    const comeForward = () => page.evaluate(() => window.dispatchEvent(new FocusEvent('focus')))

    for (const begin of [() => page.reload(), comeForward]) {
      await begin()
      await expect(page.getByRole('heading', { level: 1 })).toBeFocused()
      await page.clock.runFor(499)
      await expect(approveButton(page)).toBeDisabled()
      await page.clock.runFor(1)
      await expect(approveButton(page)).toBeEnabled()
      await expect(approveButton(page)).not.toBeFocused()
    }
  })

  test('ignores a click made by a script, and closing the window rejects', async ({
    wallet,
    dapp,
    chain,
    expectNothingSent,
  }) => {
    const sent = dapp.send(chain.pay())
    const { page } = await wallet.nextReview()
    await expect(approveButton(page)).toBeEnabled()
    await approveButton(page).evaluate((approve) => approve.click())
    expect(await approveButton(page).isEnabled()).toBe(true)
    await page.close()
    await expect(sent).rejects.toMatchObject(rejected)
    await expectNothingSent()
  })

  // Each gesture is finished only when the second card is armed, so the delay alone cannot pass these.
  const gestures = {
    'a double click': {
      begin: async (page) => page.mouse.dblclick(...(await centreOf(approveButton(page)))),
      async finish(page) {
        await page.mouse.move(...(await centreOf(approveButton(page))))
        await page.mouse.down({ clickCount: 2 })
        await page.mouse.up({ clickCount: 2 })
      },
    },
    'a held Enter': {
      async begin(page) {
        await approveButton(page).focus()
        await page.keyboard.down('Enter')
        await page.keyboard.down('Enter')
      },
      async finish(page) {
        await expect(approveButton(page)).not.toBeFocused()
        await approveButton(page).focus()
        await page.keyboard.down('Enter')
        await page.keyboard.up('Enter')
      },
    },
  }

  for (const [name, { begin, finish }] of Object.entries(gestures)) {
    test(`${name} approves only the first of two requests`, async ({ wallet, dapp, chain }) => {
      const first = dapp.send(chain.pay())
      const { page } = await wallet.nextReview()
      const second = dapp.send(chain.pay({ amount: ether(2) }))
      await expect(page.getByRole('navigation')).toContainText('1 of 2')
      await expect(approveButton(page)).toBeEnabled()
      await begin(page)

      const next = await wallet.nextReview()
      await expect(approveButton(page)).toBeEnabled()
      await finish(page)
      await next.reject()
      await expect(second).rejects.toMatchObject(rejected)
      expect([await first]).toEqual(await chain.sent())
    })
  }
})
