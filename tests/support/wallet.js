import { asOwner } from '../../dist/node/testing/owner.js'

/** With these, Chromium can resolve no name but loopback's. */
export const loopbackOnly = { args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'] }

/** Sends one owner message from an extension page, as the settings page would. */
export const callOwner = (wallet, type, params = {}, password = undefined) =>
  asOwner(wallet.context, (call) => call(type, params, password))
