import { LRUCache } from 'lru-cache'
import { type Address, type Hex, isHash, keccak256 } from 'viem'

// Contract code, kept by its hash. The hash is checked whenever code is read back, so the store need not be trusted.

/** It may lose an entry at any time. */
export type CodeStore = { get(key: string): Promise<unknown>; put(key: string, value: Hex | Uint8Array): Promise<void> }

const codeByHash = new LRUCache<Hex, Uint8Array>({ max: 256 })
/** The hash that an address last had. It only says whether the code is worth fetching before the proof has come. */
const hashByAddress = new LRUCache<string, Hex>({ max: 1024 })
let store: CodeStore | undefined

export function persistCodeIn(given: CodeStore): void {
  store = given
}

const stored = (key: string) => store?.get(key).catch(() => undefined)

export async function recallCode(hash: Hex): Promise<Uint8Array | undefined> {
  if (codeByHash.has(hash)) return codeByHash.get(hash)
  const code = await stored(hash)
  if (!(code instanceof Uint8Array) || keccak256(code) !== hash) return undefined
  codeByHash.set(hash, code)
  return code
}

export async function isCodeKnown(chainId: number, address: Address): Promise<boolean> {
  const key = `${chainId} ${address}`
  const hash = hashByAddress.get(key) ?? (await stored(key))
  if (typeof hash !== 'string' || !isHash(hash)) return false
  hashByAddress.set(key, hash)
  return (await recallCode(hash)) !== undefined
}

export function rememberCode(chainId: number, address: Address, hash: Hex, code: Uint8Array): void {
  const key = `${chainId} ${address}`
  const keep = (...entry: Parameters<CodeStore['put']>) => void store?.put(...entry).catch(() => undefined)
  if (!codeByHash.has(hash)) keep(hash, code)
  // An account without code is usually a person, whom the store has no need to name.
  if (hashByAddress.get(key) !== hash && code.length > 0) keep(key, hash)
  codeByHash.set(hash, code)
  hashByAddress.set(key, hash)
}
