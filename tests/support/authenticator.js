import { expect } from 'countersign/testing'
import { extensionUrl } from '../../dist/node/testing/owner.js'
import { expectDone, openSettings, press, submit } from './settings.js'
import { fromDer } from './soft-passkey.js'

export const anvilPhrase = 'test test test test test test test test test test test junk'

/**
 * A tab with a virtual authenticator. Chromium keeps a virtual passkey's PRF only in the tab that made it, so
 * this one tab is both the settings page and the review window.
 */
export async function openDesk(wallet) {
  const page = await openSettings(wallet.context, '#security')
  const session = await wallet.context.newCDPSession(page)
  await session.send('WebAuthn.enable')

  async function plug(changes = {}) {
    const abilities = { hasResidentKey: true, hasUserVerification: true, isUserVerified: true, hasPrf: true }
    const options = { protocol: 'ctap2', ctap2Version: 'ctap2_1', transport: 'usb', ...abilities, ...changes }
    const key = await session.send('WebAuthn.addVirtualAuthenticator', { options })
    return {
      unplug: () => session.send('WebAuthn.removeVirtualAuthenticator', key),
      touchable: (enabled) => session.send('WebAuthn.setAutomaticPresenceSimulation', { ...key, enabled }),
      verifies: (does) => session.send('WebAuthn.setResponseOverrideBits', { ...key, isBadUV: !does }),
    }
  }

  async function open(path, size = { width: 1040, height: 780 }) {
    await page.setViewportSize(size)
    await page.goto(extensionUrl(path))
    await page.bringToFront()
  }

  const showCard = () => open('review.html', { width: 400, height: 640 })

  return {
    page,
    plug,
    open,
    showCard,
    async enrol() {
      await press(page, 'Set up a passkey')
      await submit(page, { 'Recovery phrase': anvilPhrase, 'Your password': wallet.password }, 'Create passkey')
      await expectDone(page, 'The passkey is set up')
    },
    /** Approves the card in front. */
    async approve() {
      await showCard()
      await expect(page.locator('[data-approve]')).toHaveText('Approve with passkey')
      for (const box of await page.locator('[data-acknowledge]').all()) await box.check()
      await page.locator('[data-approve]').click()
    },
    /** What the window would send for this challenge. */
    async answer(challenge) {
      const proof = await page.evaluate(answerInPage, challenge)
      return { ...proof, signature: fromDer(proof.signature) }
    },
  }
}

async function answerInPage(challenge) {
  const hex = (buffer) => `0x${new Uint8Array(buffer).toHex()}`
  const first = new TextEncoder().encode('countersign passkey 1')
  const asked = { challenge: Uint8Array.fromHex(challenge.slice(2)), userVerification: 'required' }
  const credential = await navigator.credentials.get({
    publicKey: { ...asked, extensions: { prf: { eval: { first } } } },
  })
  return {
    kind: 'passkey',
    id: hex(credential.rawId),
    authenticator_data: hex(credential.response.authenticatorData),
    client_data_json: new TextDecoder().decode(credential.response.clientDataJSON),
    signature: hex(credential.response.signature),
    prf: hex(credential.getClientExtensionResults().prf.results.first),
  }
}
