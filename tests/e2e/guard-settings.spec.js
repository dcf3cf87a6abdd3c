import { deployGuard } from 'countersign/testing'
import { concatHex } from 'viem'
import { delegate } from '../../lib/core/action/guard/contracts.ts'
import { expect, test } from '../support/index.js'
import { openPopup } from '../support/popup.js'
import { checkScreen } from '../support/screens.js'
import { expectDone, openSettings, press, row, submit } from '../support/settings.js'

test('the guard is turned on in Settings, and the popup warns of a foreign delegation and removes it', {
  tag: '@slow',
}, async ({ wallet, chain, owner, rpc }) => {
  const [account, second] = chain.accounts
  const code = () => chain.publicClient.getCode({ address: account })
  async function delegateBehindItsBack(address, to) {
    await chain.rpc('anvil_setCode', [address, concatHex(['0xef0100', to])])
    await chain.mine()
  }
  await owner('accounts.derive', { index: 1 })
  await owner('accounts.select', { address: account })
  const page = await openSettings(wallet.context, '#guard')
  const state = (name = 'Main') => row(page, name).locator('.item-tag')
  await expect(state()).toHaveText('Not available')

  await deployGuard(chain.url)
  await delegateBehindItsBack(second, delegate.address)
  await page.reload()
  await expect(state()).toHaveText('Off')
  await expect(state('Account 2')).toHaveText('Delegated, but off')
  await press(page, 'Turn on: Main')
  await expect(state()).toHaveText('Turning on')
  await (await wallet.nextReview()).approve()
  await expect(state()).toHaveText('On')
  await checkScreen(page, 'guard-settings')

  const popup = await openPopup(wallet)
  await expect(popup.getByRole('button', { name: 'Guarded' })).toBeVisible()
  await checkScreen(popup, 'guard-popup-on')

  await delegateBehindItsBack(account, chain.addresses.weth)
  await Promise.all([page.reload(), popup.reload()])
  await expect(state()).toHaveText('Unknown delegation')
  await checkScreen(page, 'guard-settings-foreign')
  await expect(popup.locator('.home-notice')).toContainText(
    `can move everything in this account${chain.addresses.weth}`,
  )
  await expect(popup.getByRole('button', { name: 'Guarded' })).toHaveCount(0)
  await checkScreen(popup, 'guard-popup-foreign')
  await press(popup, 'Review this delegation')
  await expect(popup.getByRole('heading', { name: 'Unknown delegation' })).toBeVisible()
  await checkScreen(popup, 'guard-popup-delegation')
  await press(popup, 'Remove: Main')
  await (await wallet.nextReview()).approve()
  await expect(popup.getByRole('heading', { name: 'Off' })).toBeVisible()
  expect(await code()).toBeUndefined()

  await press(popup, 'Turn on: Main')
  await (await wallet.nextReview()).approve()
  await expect(popup.getByRole('heading', { name: 'On', exact: true })).toBeVisible()
  await chain.rpc('anvil_setCode', [account, '0x'])
  await chain.mine()
  await Promise.all([page.reload(), popup.reload()])
  await expect(popup.locator('.home-notice')).toContainText('on, but not in place')
  await checkScreen(popup, 'guard-popup-gone')
  await press(page, 'Turn off: Main')
  await submit(page, { 'Your password': wallet.password }, 'Turn off')
  await expectDone(page, 'The guard was turned off.')
  await expect(state()).toHaveText('Off')
  await expect(popup.locator('.home-notice')).toHaveCount(0)

  rpc.down()
  await page.reload()
  await expect(state()).toHaveText('Off, but not checked')
  await expect(page.getByRole('button', { name: 'Try again: Main' })).toBeVisible()
})
