// A stand-in Ledger for browser tests.
//
//   const { device, socket } = await plugLedger(wallet.context)
//   const account = await addLedgerAccount({ owner, chain, dapp, device })
//   const sent = dapp.send({ ...chain.pay(), from: account })
//   await (await wallet.nextReview()).approve()   // the device then signs; see ledger-device.js for other answers

import { toHex } from 'viem'
import { ether } from './calls.js'
import { standInLedger } from './ledger-device.js'
import { installHid, usbBus } from './ledger-usb.js'

/** Gives every page that opens from now on a `navigator.hid` with this device on it. */
export async function plugLedger(context, state, socketState) {
  const bus = usbBus()
  const clients = new WeakMap()
  function clientOf(page) {
    if (clients.has(page)) return clients.get(page)
    // An event may be on its way when its page closes.
    const client = (event) => page.evaluate((sent) => globalThis.fromLedgerUsb(sent), event).catch(() => {})
    clients.set(page, client)
    page.once('close', () => bus.forget(client))
    return client
  }
  await context.exposeBinding('toLedgerUsb', ({ page }, message) => bus.handle(clientOf(page), message))
  await context.addInitScript(installHid)
  const device = standInLedger(state)
  return { device, socket: bus.attach(device, socketState) }
}

/** Gives an account 10 ETH and 10,000 USDC, selects it, and connects the site to it alone. */
export async function useAccount({ owner, chain, dapp }, address) {
  await chain.send({ from: chain.accounts[1], to: address, value: toHex(ether(10)) })
  await chain.send({ ...chain.transfer({ to: address, amount: 10_000_000_000n }), from: chain.accounts[1] })
  await owner('accounts.select', { address })
  await owner('sites.connect', { origin: dapp.origin, accounts: [address] })
  return address
}

/** Adds the device's first account without the pairing screen, and then does `useAccount`. */
export async function addLedgerAccount({ device, ...fixtures }, path = "m/44'/60'/0'/0/0") {
  const address = device.addressAt(path)
  await fixtures.owner('accounts.addDevice', { accounts: [{ address, signer: { kind: 'ledger', path } }] })
  return useAccount(fixtures, address)
}

/** Lists each request and WebSocket of every page and of the worker from now on, as `{ url, byWorker }`. */
export function recordRequests(context) {
  const requests = []
  context.on('request', (request) => requests.push({ url: request.url(), byWorker: request.serviceWorker() !== null }))
  const watch = (page) => page.on('websocket', (socket) => requests.push({ url: socket.url(), byWorker: false }))
  context.pages().forEach(watch)
  context.on('page', watch)
  const isInside = ({ protocol, hostname }) =>
    ['chrome-extension:', 'data:', 'blob:'].includes(protocol) || ['127.0.0.1', 'localhost'].includes(hostname)
  return { requests, outside: () => requests.filter(({ url }) => !isInside(new URL(url))) }
}

/** Opens Settings in a new tab, and gives its dialog for pairing a Ledger. */
export async function openPairing({ context, extensionId }) {
  const page = await context.newPage()
  await page.goto(`chrome-extension://${extensionId}/options.html#accounts`)
  await page.getByRole('button', { name: 'Ledger', exact: true }).click()
  return page.getByRole('dialog')
}
