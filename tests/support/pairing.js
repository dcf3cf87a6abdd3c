import { expect } from 'countersign/testing'
import { field, finishFirstRun, press } from './settings.js'

const names = { ledger: 'Ledger', qr: 'QR signer' }

/**
 * Opens the pairing of a `ledger` or a `qr` signer, on a page that shows Settings > Accounts or the welcome screen.
 * Returns the dialog or the step that holds it.
 */
export async function openPairing(page, kind) {
  await press(page, names[kind])
  const pairing = page.getByRole('dialog').or(page.locator('[data-screen="pair"]'))
  await expect(pairing.getByRole('heading', { name: `Connect a ${names[kind]}` })).toBeVisible()
  return pairing
}

/** The last steps of onboarding, which follow the choice of a device's accounts or of an address to watch. */
export async function choosePassword(page, password) {
  await field(page, 'New password').fill(password)
  await field(page, 'Confirm new password').fill(password)
  await press(page, 'Create wallet')
  await finishFirstRun(page)
}
