import { keccak256 } from 'viem'
import { mnemonicToAccount } from 'viem/accounts'
import { hashAuthorization } from 'viem/utils'

// What a device does with one step, without its transport, for tests that drive the worker directly.

/** Not the phrase of the wallet under test, so the wallet cannot have these keys. */
export const devicePhrase = 'abandon '.repeat(11).concat('about')

export function softDevice({ index = 0, kind = 'ledger' } = {}) {
  const key = mnemonicToAccount(devicePhrase, { addressIndex: index })
  const path = `m/44'/60'/0'/0/${index}`
  const signer = kind === 'qr' ? { kind, path, fingerprint: '0x73c5da0a' } : { kind, path }
  function sign(step) {
    if (step.kind === 'transaction') return key.sign({ hash: keccak256(step.unsigned) })
    if (step.kind === 'authorization') return key.sign({ hash: hashAuthorization(step) })
    return step.kind === 'text' ? key.signMessage({ message: { raw: step.bytes } }) : key.signTypedData(step.typedData)
  }
  return { address: key.address, account: { address: key.address, signer }, sign }
}

/** What the window of a hosted wallet would carry to the device, once there is something. */
export const nextOnDevice = (wallet) =>
  wallet.until(async () => {
    const { id, screen } = (await wallet.owner('queue.view')) ?? {}
    return screen?.device && { id, ...screen.device }
  })

export const deliver = (wallet, { id, request }, signature) =>
  wallet.owner('review.deviceSigned', { id, request, signature })

/** Signs every step of the request in front, and gives what each step asked. */
export async function signOn(wallet, device) {
  const asked = []
  do {
    asked.push(await nextOnDevice(wallet))
    await deliver(wallet, asked.at(-1), await device.sign(asked.at(-1).step))
  } while (asked.length < asked[0].steps)
  return asked
}
