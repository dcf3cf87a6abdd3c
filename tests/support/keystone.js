import {
  CryptoAccount,
  CryptoHDKey,
  CryptoKeypath,
  CryptoOutput,
  DataType,
  ETHSignature,
  EthSignRequest,
  PathComponent,
} from '@keystonehq/bc-ur-registry-eth'
import { SignTypedDataVersion, TypedDataUtils } from '@metamask/eth-sig-util'
import { URDecoder } from '@ngraveio/bc-ur'
import { mnemonicToSeedSync } from '@scure/bip39'
import { getBytes, hashMessage, keccak256, SigningKey, Transaction, toBeArray } from 'ethers'
import { HDKey, privateKeyToAddress } from 'viem/accounts'
import { devicePhrase } from './device.js'

// An air-gapped signer, made of Keystone's own libraries. It shares no codec and no hashing with the wallet.

/** Such as `44'/60'/0'` or `0/*`. */
export function keypath(path, fingerprint) {
  const levels = path.split('/').map((level) => {
    const hardened = level.endsWith("'")
    return new PathComponent(level.startsWith('*') ? { hardened } : { index: Number.parseInt(level, 10), hardened })
  })
  return new CryptoKeypath(levels, fingerprint)
}

/** The frames that a device shows for a registry item. Those after the first `parts` are fountain-coded. */
export function framesOf(item, { bytes = 1000, extra = 0 } = {}) {
  const encoder = item.toUREncoder(bytes)
  return Array.from({ length: encoder.fragmentsLength + extra }, () => encoder.nextPart().toUpperCase())
}

/** Reads frames from `next` until they make a request. */
export async function readRequest(next) {
  const decoder = new URDecoder()
  while (!decoder.isComplete()) decoder.receivePart(await next())
  const { type, cbor } = decoder.resultUR()
  if (type !== 'eth-sign-request') throw new Error(`The device cannot sign a ${type}.`)
  return EthSignRequest.fromCBOR(cbor)
}

function digestOf(request) {
  const [type, data] = [request.getDataType(), request.getSignData()]
  if (type === DataType.personalMessage) return hashMessage(data)
  if (type === DataType.typedData) return TypedDataUtils.eip712Hash(JSON.parse(data), SignTypedDataVersion.V4)
  const transaction = Transaction.from(`0x${data.toString('hex')}`)
  if ((transaction.type === 0) !== (type === DataType.transaction)) throw new Error('The data type is wrong.')
  if (Number(transaction.chainId) !== request.getChainId()) throw new Error("The chain is not the transaction's.")
  return keccak256(data)
}

export function keystone({ phrase = devicePhrase, passphrase } = {}) {
  const master = HDKey.fromMasterSeed(mnemonicToSeedSync(phrase, passphrase))
  const fingerprint = Buffer.alloc(4)
  fingerprint.writeUInt32BE(master.fingerprint)
  const nodeAt = (path) => master.derive(`m/${path}`)
  const secretAt = (path) => `0x${Buffer.from(nodeAt(path).privateKey).toString('hex')}`
  const addressAt = (path) => privateKeyToAddress(secretAt(path))

  /** The key at a path, as the firmware exports it. `fields` replace its own. */
  const hdKey = (path = "44'/60'/0'", fields = {}) =>
    new CryptoHDKey({
      isMaster: false,
      key: Buffer.from(nodeAt(path).publicKey),
      chainCode: Buffer.from(nodeAt(path).chainCode),
      origin: keypath(path, fingerprint),
      children: keypath('0/*'),
      name: 'Keystone',
      note: 'account.standard',
      ...fields,
    })

  function ledgerLive(count = 10) {
    const fields = { chainCode: undefined, children: undefined, note: 'account.ledger_live' }
    const keys = Array.from({ length: count }, (_, index) => hdKey(`44'/60'/${index}'/0/0`, fields))
    return new CryptoAccount(
      fingerprint,
      keys.map((key) => new CryptoOutput([], key)),
    )
  }

  /** Answers a request that names this device. A test can have it misbehave in `path`, `digest` or `requestId`. */
  function sign(request, faults = {}) {
    const asked = request.getDerivationPath()
    if (!request.getSourceFingerprint().equals(fingerprint)) throw new Error('The request is for another device.')
    if (!request.getSignRequestAddress().equals(getBytes(addressAt(asked)))) throw new Error('The address is wrong.')
    const { path, digest, requestId } = {
      ...{ path: asked, digest: digestOf(request), requestId: request.getRequestId() },
      ...faults,
    }
    const { r, s, yParity } = new SigningKey(secretAt(path)).sign(digest)
    const offsets = { [DataType.transaction]: 35 + 2 * request.getChainId(), [DataType.typedTransaction]: 0 }
    const v = yParity + (offsets[request.getDataType()] ?? 27)
    const signature = Buffer.concat([getBytes(r), getBytes(s), v === 0 ? Buffer.of(0) : toBeArray(v)])
    return new ETHSignature(signature, requestId, 'Keystone')
  }

  const address = addressAt("44'/60'/0'/0/0")
  const signer = { kind: 'qr', path: "m/44'/60'/0'/0/0", fingerprint: `0x${fingerprint.toString('hex')}` }
  return { address, account: { address, signer }, fingerprint, nodeAt, addressAt, hdKey, ledgerLive, sign }
}
