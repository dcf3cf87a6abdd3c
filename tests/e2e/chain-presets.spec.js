import { expect, test } from '../support/index.js'
import { openPopup } from '../support/popup.js'
import { checkScreen } from '../support/screens.js'
import { expectDone, field, press, row, submit } from '../support/settings.js'

test('a chain is added from a preset, which says what is weaker there @slow', async ({
  wallet,
  owner,
  openChain,
  openProxy,
}) => {
  const popup = await openPopup(wallet)
  await popup.getByRole('button', { name: /Anvil/ }).first().click()
  await checkScreen(popup, 'popup-chains-add')
  const opening = wallet.context.waitForEvent('page')
  await press(popup, 'Add a chain')
  const page = await opening
  await page.setViewportSize({ width: 1040, height: 780 })
  const dialog = page.getByRole('dialog')
  const search = dialog.getByRole('searchbox')
  await expect(search).toBeFocused()
  await expect(dialog.getByRole('button', { name: /^Ethereum.*3 RPCs/ })).toBeVisible()
  await checkScreen(page, 'chain-presets')

  await search.fill('UNI chain')
  await page.keyboard.press('Tab')
  await page.keyboard.press('Enter')
  await expect(field(dialog, 'Chain ID')).toHaveValue('130')
  await expect(field(dialog, 'RPC URLs')).toHaveValue('https://mainnet.unichain.org')
  await expect(dialog).toContainText('With one RPC')
  await expect(dialog).not.toContainText('rules')
  // No test reaches the preset's own RPC, so local nodes take its place.
  const unichain = await openChain({ chainId: 130 })
  const rpcUrls = [unichain.url, (await openProxy(unichain.url)).url]
  await field(dialog, 'RPC URLs').fill(rpcUrls.join('\n'))
  await expect(dialog).not.toContainText('With one RPC')
  await press(dialog, 'Check and save')
  await expectDone(page, 'Unichain was saved.')
  const currency = { symbol: 'ETH', decimals: 18 }
  expect((await owner('chains.list')).chains.at(-1)).toEqual({ id: 130, name: 'Unichain', rpcUrls, currency })

  await press(page, 'Add a chain')
  await search.fill('130')
  await expect(dialog.getByRole('button', { name: /Unichain.*Added/ })).toBeDisabled()
  await search.fill('solana')
  await expect(dialog.getByRole('status')).toContainText('No listed chain matches')
  await search.fill('bsc')
  await dialog.getByRole('button', { name: /BNB Smart Chain/ }).click()
  await press(dialog, 'Back')
  await expect(search).toHaveValue('bsc')
  await dialog.getByRole('button', { name: /BNB Smart Chain/ }).click()
  await expect(field(dialog, 'Currency symbol')).toHaveValue('BNB')
  await expect(dialog).toContainText('does not know this chain’s rules')
  await checkScreen(page, 'chain-preset-weaker')
  await submit(page, { 'RPC URLs': (await openChain({ chainId: 56 })).url }, 'Check and save')
  await expect(dialog.getByRole('heading')).toHaveText('What works on BNB Smart Chain')
  await expect(dialog.getByRole('listitem').first()).toBeVisible()
  await press(dialog, 'Close')
  await expect(row(page, 'BNB Smart Chain')).toContainText('ID 56')
  await checkScreen(page, 'chains-with-logos')
})
