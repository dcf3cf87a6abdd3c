import { toHex } from 'viem'
import { ether, usdc } from './calls.js'
import { nextOnDevice, softDevice } from './device.js'
import { taughtWallet } from './taught.js'

/** `taughtWallet`, whose site is connected to a funded account of a device. `own` makes a transaction that account's. */
export async function deviceWallet(chain, { kind, index, ...options } = {}) {
  const device = softDevice({ kind, index })
  const wallet = await taughtWallet(chain, options)
  await wallet.owner('accounts.addDevice', { accounts: [device.account] })
  await wallet.owner('sites.connect', { origin: wallet.dapp.origin, accounts: [device.address] })
  await chain.rpc('anvil_setBalance', [device.address, toHex(ether(100))])
  await chain.send(chain.transfer({ to: device.address, amount: usdc(2000) }))
  const own = (transaction) => ({ ...transaction, from: device.address })

  /** Approves a request's card, and gives what the window would first carry to the device. */
  async function handOver(outcome) {
    const card = await wallet.cardOf(outcome)
    await wallet.approve(card)
    return { card, outcome, asked: await Promise.race([nextOnDevice(wallet), outcome]) }
  }
  const reviewOf = async ({ id }) => (await wallet.all('reviews', id))[0]
  return { ...wallet, device, own, handOver, reviewOf }
}
