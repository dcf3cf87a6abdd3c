import { expect } from 'countersign/testing'

export { field, press } from './settings.js'

/** Opens the popup as a tab of its size. With `over`, that page is the active tab, as it would be under the toolbar's. */
export async function openPopup(wallet, { over } = {}) {
  const popup = await wallet.context.newPage()
  await popup.setViewportSize({ width: 380, height: 600 })
  await over?.bringToFront()
  await popup.goto(`chrome-extension://${wallet.extensionId}/popup.html`)
  await expect(popup.locator('[data-screen="home"]')).toBeVisible()
  return popup
}

export const showTab = (page, name) => page.getByRole('tab', { name }).click()
export const listed = (page) => page.getByRole('tabpanel').getByRole('listitem')
