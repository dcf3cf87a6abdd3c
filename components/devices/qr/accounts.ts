import { addr } from 'micro-eth-signer'
import { getAddress, type Hex, numberToHex } from 'viem'
import { HDKey } from 'viem/accounts'
import { derivationPath } from '../../../lib/core/action/device.ts'
import { invalidParams } from '../../../lib/core/action/rpc-error.ts'
import { z } from '../../../lib/core/action/zod.ts'
import type { DeviceAccount } from '../props.ts'
import { cborBytes, cborMap, readCbor, uint32 } from './cbor.ts'
import type { Resource, Wanted } from './ur.ts'

// The code that pairs a signer: one public key (crypto-hdkey), or a list of them. BCR-2020-007 defines the fields.

const wayOut =
  'On the device, choose to connect to MetaMask or another Ethereum wallet, and scan the code that it shows.'
const secretTypes = ['crypto-seed', 'seed', 'crypto-bip39', 'crypto-sskr', 'sskr']
const secretRefusal = `This code holds a private key or a seed, which must stay on the device. It was not stored. ${wayOut}`

export const pairingCode: Wanted = {
  types: ['crypto-hdkey', 'crypto-account', 'crypto-multi-accounts'],
  refusal(type) {
    if (type && secretTypes.includes(type)) return secretRefusal
    return `This ${type ? `is a code of the type “${type}”, which` : 'QR code'} does not pair a signer. ${wayOut}`
  },
}

/** The indexes from `first` to `last`. A wildcard spans them all, and a plain index only itself. */
type Level = { first: number; last: number; isHardened: boolean }

const maxIndex = 2 ** 31 - 1
const index = z.int().min(0).max(maxIndex)
const span = z.union([
  index.transform((only) => ({ first: only, last: only })),
  z.tuple([]).transform(() => ({ first: 0, last: maxIndex })),
  z.tuple([index, index]).transform(([first, last]) => ({ first, last })),
])

/** On the wire a path is one flat list, in which each index is followed by whether it is hardened. */
const levels = z
  .array(z.unknown())
  .transform((flat) => flat.flatMap((_, at) => (at % 2 === 0 ? [flat.slice(at, at + 2)] : [])))
  .pipe(z.array(z.tuple([span, z.boolean()]).transform(([range, isHardened]): Level => ({ ...range, isHardened }))))

const keypath = cborMap({ levels: 1, fingerprint: 2 }, { levels: levels.default([]), fingerprint: uint32.optional() })

const hdKey = cborMap(
  { isMaster: 1, isPrivate: 2, key: 3, chainCode: 4, use: 5, origin: 6, children: 7, name: 9, note: 10 },
  {
    isMaster: z.boolean().optional(),
    isPrivate: z.boolean().optional(),
    key: cborBytes,
    chainCode: cborBytes.optional(),
    use: cborMap({ coin: 1 }, { coin: uint32.default(0) }).optional(),
    origin: keypath.optional(),
    children: keypath.optional(),
    name: z.string().optional(),
    note: z.string().optional(),
  },
)
type Key = z.output<typeof hdKey>

const keyList = cborMap({ fingerprint: 1, keys: 2 }, { fingerprint: uint32.optional(), keys: z.array(hdKey) })
const loneKey = hdKey.transform((key) => ({ fingerprint: undefined, keys: [key] }))

const ethereum = 60
/** BIP-44, and the schemes of Bitcoin and Cardano that also put the coin second. */
const purposes = [44, 48, 49, 84, 86, 1852]

function isForEthereum({ origin, use }: Key): boolean {
  const [purpose, coin] = origin?.levels ?? []
  const named = [use?.coin, purpose && purposes.includes(purpose.first) ? coin?.first : undefined]
  return named.includes(ethereum) || named.every((each) => each === undefined)
}

const fixed = (only: number): Level => ({ first: only, last: only, isHardened: false })
const wildcard: Level = { first: 0, last: maxIndex, isHardened: false }

/** The levels between a key and its accounts. If the device names none, they are those that BIP-44 still lacks. */
function childrenOf({ chainCode, children, origin, note }: Key): Level[] {
  if (!chainCode?.length) return []
  if (children?.levels.length) return children.levels
  const depth = origin?.levels.length ?? 0
  if (depth >= 5) return []
  return depth === 4 || note === 'account.ledger_legacy' ? [wildcard] : [fixed(0), wildcard]
}

const isRange = ({ first, last }: Level) => first !== last
const pathOf = (path: Level[]) =>
  ['m', ...path.map(({ first, isHardened }) => first + (isHardened ? "'" : ''))].join('/')
const unreadable = (cause: string) => invalidParams(`This code ${cause}. ${wayOut}`)

/** Gives the key's account at each position, or `undefined` past its last. */
function accountsOf(key: Key, listFingerprint: number | undefined) {
  const [origin, children] = [key.origin?.levels ?? [], childrenOf(key)]
  if (origin.length === 0) throw unreadable("does not give its key's derivation path, which signing needs")
  if (children.some(({ isHardened }) => isHardened)) throw unreadable('has accounts that only a private key can derive')
  if (origin.some(isRange) || !derivationPath.safeParse(pathOf([...origin, ...children])).success) {
    throw unreadable('has a derivation path that is not valid')
  }
  // A device looks for its master key's fingerprint in each request. Some give none, and zero stands for that.
  const fingerprint: Hex = numberToHex(listFingerprint || key.origin?.fingerprint || 0, { size: 4 })
  const model = key.name?.trim().slice(0, 64).toWellFormed()
  const counting = children.find(isRange)

  function addressAt(path: Level[]) {
    try {
      const root = new HDKey({ publicKey: key.key, chainCode: key.chainCode?.length ? key.chainCode : undefined })
      const { publicKey } = path.reduce((parent, { first }) => parent.deriveChild(first), root)
      return getAddress(addr.fromPublicKey(publicKey ?? ''))
    } catch {
      throw unreadable('does not hold a valid Ethereum public key')
    }
  }

  return (position: number): DeviceAccount | undefined => {
    if (position > (counting ? counting.last - counting.first : 0)) return undefined
    const path = children.map((level) => (level === counting ? fixed(level.first + position) : level))
    const signer = { kind: 'qr', path: pathOf([...origin, ...path]), fingerprint, ...(model && { model }) } as const
    return { address: addressAt(path), signer }
  }
}

/** Gives the device's first `count` accounts, or all if it has fewer. */
export type AccountLister = (count: number) => DeviceAccount[]

export function readPairing({ type, cbor }: Resource): AccountLister {
  const list = readCbor(type === 'crypto-hdkey' ? loneKey : keyList, cbor)
  if (!list?.keys.length) throw unreadable('holds no account that Countersign can read')
  if (list.keys.some(({ isMaster, isPrivate }) => isMaster || isPrivate)) throw invalidParams(secretRefusal)
  const keys = list.keys.filter(isForEthereum)
  if (keys.length === 0) throw unreadable('is for another coin, and not for Ethereum')
  // BIP-32 writes a private key after a zero byte, where a public key has a 2 or a 3.
  if (keys.some(({ key }) => key.length === 33 && key[0] === 0)) throw invalidParams(secretRefusal)
  const sources = keys.map((key) => accountsOf(key, list.fingerprint))
  // A key that is not valid is refused now, and not when its account is first listed.
  for (const accountAt of sources) accountAt(0)

  return (count) => {
    const accounts = new Map<string, DeviceAccount>()
    for (let position = 0; accounts.size < count; position++) {
      const row = sources.flatMap((accountAt) => accountAt(position) ?? [])
      if (row.length === 0) break
      for (const account of row) if (!accounts.has(account.address)) accounts.set(account.address, account)
    }
    return [...accounts.values()].slice(0, count)
  }
}
