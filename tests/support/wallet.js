import { asOwner } from '../../dist/node/testing/owner.js'

/** With these, Chromium reaches only loopback. Names under .test lead there too, and the wallet takes them for distant. */
export const loopbackOnly = {
  args: ['--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'],
}

/** Sends one owner message from an extension page, as the settings page would. */
export const callOwner = (wallet, type, params = {}, password = undefined) =>
  asOwner(wallet.context, (call) => call(type, params, password))
