import { mnemonicToSeedSync } from '@scure/bip39'
import { bytesToHex, concat, fromRlp, getAddress, hexToBytes, keccak256, toRlp, zeroAddress } from 'viem'
import { HDKey, privateKeyToAccount, sign } from 'viem/accounts'
import { devicePhrase } from './device.js'
import { reader, typedDataReceiver } from './ledger-typed-data.js'

// A stand-in for a Ledger at the level of APDUs, after doc/ethapp.adoc and the source of LedgerHQ/app-ethereum.
// tests/unit/devices/ledger-recordings.test.js compares it with exchanges that the maker recorded.

const status = {
  ok: '9000',
  openRefused: '5501',
  locked: '5515',
  typeUnsupported: '6501',
  noSuchApp: '6807',
  busy: '6901',
  notAllowed: '6980',
  refused: '6985',
  invalid: '6a80',
  noMemory: '6a84',
  unknownInstruction: '6d00',
  unknownClass: '6e00',
}

class Refusal extends Error {}

function refuse(word) {
  throw new Refusal(word)
}

/** The app's whitelist. */
const delegates = { '0x4Cd241E8d1510e30b2076397afc7508Ae59C66c9': 'Simple7702Account' }

const prefixed = (bytes) => Buffer.concat([Buffer.of(bytes.length), Buffer.from(bytes)])
const integer = (bytes) => BigInt(`0x0${Buffer.from(bytes).toString('hex')}`)
const networkName = (chainId) => (chainId === 1n ? 'Ethereum' : String(chainId))

function readPath({ take, byte }) {
  const indexes = Array.from({ length: byte() }, () => take(4).readUInt32BE())
  return ['m', ...indexes.map((index) => (index < 2 ** 31 ? index : `${index - 2 ** 31}'`))].join('/')
}

/** The length of the RLP list at the start of `bytes`, with its header. */
function listLength(bytes) {
  if (bytes[0] <= 0xf7) return 1 + bytes[0] - 0xc0
  const lengthBytes = bytes[0] - 0xf7
  return 1 + lengthBytes + Number(integer(bytes.subarray(1, 1 + lengthBytes)))
}

/**
 * Its fields are the device's state, which a test may change at any time. `prompts` lists what its screen has asked,
 * as `{ kind, shown, digest }`. The owner gives `answer` to each: 'approve', 'reject', or 'wait', which leaves
 * `pending` to be given one.
 */
export function standInLedger(state = {}) {
  const device = {
    phrase: devicePhrase,
    passphrase: '',
    isLocked: false,
    app: 'Ethereum',
    hasEthereumApp: true,
    version: [1, 22, 0],
    blindSigning: true,
    smartAccounts: true,
    /** The "Transaction hash" setting. */
    showsHashes: true,
    /** False stands for typed data that is too large for the device's memory. */
    takesFields: true,
    answer: 'approve',
    pending: undefined,
    prompts: [],
    apdus: [],
    ...state,
    exchange,
    addressAt: (path) => privateKeyToAccount(keyAt(path)).address,
    /** The power is gone, and with it whatever was on the screen. */
    reset() {
      device.pending = incoming = typed = undefined
    },
  }
  const roots = new Map()
  let incoming, typed

  const isBefore = (minor) => device.version[1] < minor
  const hashIf = (isShown, label, hash) => (isShown ? { [label]: hash } : {})

  function keyAt(path) {
    const name = `${device.phrase}/${device.passphrase}`
    if (!roots.has(name)) roots.set(name, HDKey.fromMasterSeed(mnemonicToSeedSync(device.phrase, device.passphrase)))
    return bytesToHex(roots.get(name).derive(path).privateKey)
  }

  async function ask(prompt, refusal = status.refused) {
    device.prompts.push(prompt)
    const wait = (resolve) => {
      device.pending = { ...prompt, approve: () => resolve('approve'), reject: () => resolve('reject') }
    }
    const answer = device.answer === 'wait' ? await new Promise(wait) : device.answer
    device.pending = undefined
    if (answer !== 'approve') refuse(refusal)
  }

  async function askToSign(path, prompt, firstV) {
    await ask(prompt)
    const { r, s, yParity } = await sign({ hash: prompt.digest, privateKey: keyAt(path) })
    return concat([Uint8Array.of((firstV + yParity) % 256), hexToBytes(r), hexToBytes(s)])
  }

  /** Gathers a command's chunks. The first starts with the path. */
  function gather(isFirst, data) {
    const read = reader(data)
    if (isFirst) incoming = { path: readPath(read), bytes: Buffer.alloc(0) }
    incoming.bytes = Buffer.concat([incoming.bytes, read.rest()])
    return incoming
  }

  async function getPublicAddress(p1, _, data) {
    const { address, publicKey } = privateKeyToAccount(keyAt(readPath(reader(data))))
    if (p1 === 1) await ask({ kind: 'address', shown: { Address: address } })
    return Buffer.concat([prefixed(hexToBytes(publicKey)), prefixed(address.slice(2))])
  }

  function signTransaction(p1, _, data) {
    const { path, bytes } = gather(p1 === 0, data)
    const type = bytes[0] < 0x80 ? bytes[0] : 0
    if (type === 3 || type > 4 || (type === 4 && isBefore(17))) refuse(status.typeUnsupported)
    const list = bytes.subarray(type === 0 ? 0 : 1)
    if (list.length < listLength(list)) return
    const fields = fromRlp(Uint8Array.from(list), 'bytes')
    const [to, , calldata] = fields.slice([3, 4, 5, undefined, 5][type])
    if (calldata.length > 0 && !device.blindSigning) refuse(status.invalid)
    const digest = keccak256(bytes)
    const shown = {
      From: device.addressAt(path),
      To: to.length > 0 ? getAddress(bytesToHex(to)) : 'Contract',
      ...hashIf(device.showsHashes || calldata.length > 0, 'Transaction hash', digest),
    }
    // EIP-155's v is made from the chain id's first four bytes, and only its lowest byte is sent.
    const firstV = type === 0 ? Number(integer(fields[6].subarray(0, 4))) * 2 + 35 : 0
    return askToSign(path, { kind: 'transaction', shown, digest }, firstV)
  }

  function signPersonalMessage(p1, _, data) {
    const { path, bytes } = gather(p1 === 0, data)
    const [length, message] = [bytes.readUInt32BE(), bytes.subarray(4)]
    if (length > 32_766 || message.length > length) refuse(status.invalid)
    if (message.length < length) return
    const digest = keccak256(Buffer.concat([Buffer.from(`\x19Ethereum Signed Message:\n${length}`), message]))
    const isText = /^[\t-\r -~]*$/.test(message.toString('latin1'))
    const shown = {
      ...(isText ? { Message: message.toString() } : { 'Message (hex)': bytesToHex(message) }),
      ...hashIf(device.showsHashes, 'Message hash', digest),
    }
    return askToSign(path, { kind: 'text', shown, digest }, 27)
  }

  function signTypedData(_, p2, data) {
    const read = reader(data)
    const path = readPath(read)
    const isHashed = p2 === 0
    const [domainHash, messageHash] = isHashed ? [read.take(32), read.take(32)] : typed.hashes
    typed = undefined
    if (!device.blindSigning || !messageHash) refuse(status.invalid)
    const digest = keccak256(concat([Uint8Array.of(0x19, 0x01), domainHash, messageHash]))
    const shown = {
      ...hashIf(isHashed || device.showsHashes, 'Domain hash', bytesToHex(domainHash)),
      'Message hash': bytesToHex(messageHash),
    }
    return askToSign(path, { kind: isHashed ? 'hashes' : 'fields', shown, digest }, 27)
  }

  function defineStruct(_, p2, data) {
    if (isBefore(10)) refuse(status.unknownInstruction)
    if (!device.takesFields) refuse(status.noMemory)
    typed ??= typedDataReceiver()
    typed.define(p2, data)
  }

  function implementStruct(p1, p2, data) {
    if (!device.blindSigning) refuse(status.invalid)
    typed.implement(p1, p2, data)
  }

  function signAuthorization(p1, _, data) {
    if (isBefore(17)) refuse(status.unknownInstruction)
    const { path, bytes } = gather(p1 === 1, data)
    if (bytes.length - 2 < bytes.readUInt16BE()) return
    const { take, byte } = reader(bytes.subarray(2))
    const tags = new Map(Array.from({ length: 4 }, () => [byte(), take(byte())]))
    if (integer(tags.get(0)) !== 1n) refuse(status.invalid)
    const [address, chainId, nonce] = [getAddress(bytesToHex(tags.get(1))), integer(tags.get(2)), integer(tags.get(3))]
    if (!device.smartAccounts || !(address === zeroAddress || delegates[address])) {
      // Version 1.17 answers as it does when the owner rejects.
      refuse(isBefore(18) ? status.refused : status.notAllowed)
    }
    const item = (number) => (number === 0n ? '0x' : `0x${number.toString(16).replace(/^.(..)*$/, '0$&')}`)
    const digest = keccak256(concat(['0x05', toRlp([item(chainId), address, item(nonce)])]))
    const terms =
      address === zeroAddress
        ? { 'Revoke on network': networkName(chainId) }
        : { 'Delegate to': delegates[address], 'Delegate on network': networkName(chainId) }
    const shown = { Account: device.addressAt(path), ...terms, Nonce: String(nonce) }
    return askToSign(path, { kind: 'authorization', shown, digest }, 0)
  }

  const ethereumApp = new Map([
    [0x02, getPublicAddress],
    [0x04, signTransaction],
    [0x06, () => Buffer.of(device.blindSigning ? 3 : 2, ...device.version)],
    [0x08, signPersonalMessage],
    [0x0c, signTypedData],
    [0x1a, defineStruct],
    [0x1c, implementStruct],
    [0x20, () => Buffer.from('c0ffee00', 'hex')],
    [0x34, signAuthorization],
  ])

  async function openApp(name) {
    if (name !== 'Ethereum' || !device.hasEthereumApp) refuse(status.noSuchApp)
    await ask({ kind: 'open', shown: { Open: name } }, status.openRefused)
    device.app = name
  }

  function dispatch([cla, ins, p1, p2, length], data) {
    if (device.isLocked) refuse(status.locked)
    if (length !== data.length) refuse(status.invalid)
    if (cla === 0xb0 && ins === 0x01) {
      return Buffer.concat([Buffer.of(1), prefixed(device.app), prefixed(device.version.join('.')), Buffer.of(1, 0)])
    }
    if (device.app === 'BOLOS' && ins === 0xd8) return openApp(data.toString())
    if (device.app !== 'Ethereum' || cla !== 0xe0) refuse(status.unknownClass)
    return (ethereumApp.get(ins) ?? refuse(status.unknownInstruction))(p1, p2, data)
  }

  /** Takes a command and gives its answer with the status word, both as hex without 0x. */
  async function exchange(hex) {
    device.apdus.push(hex)
    if (device.pending) return status.busy
    const apdu = Buffer.from(hex, 'hex')
    try {
      return Buffer.from((await dispatch(apdu, apdu.subarray(5))) ?? []).toString('hex') + status.ok
    } catch (error) {
      incoming = typed = undefined
      return error instanceof Refusal ? error.message : status.invalid
    }
  }

  return device
}
