import { type AbiFunction, type Hex, parseAbiItem } from 'viem'
import type { NamedFunction } from './reading.ts'

// The build writes the dictionary as one file for each first byte of a selector (scripts/dictionary.mjs).

export const shardPath = (selector: Hex) => `dictionary/${selector.slice(2, 4)}.json`
export const shardKey = (selector: Hex) => selector.slice(4)

/** Each selector's signatures, by its last three bytes. Colliding signatures are separated by semicolons. */
type Shard = Record<string, string>

/** The bare signatures come from a public database, and a few of them are not valid Solidity. */
function functionOf(signature: string): AbiFunction[] {
  const declaration: string = `function ${signature}`
  try {
    return [parseAbiItem(declaration) as AbiFunction]
  } catch {
    return []
  }
}

/** `readAsset` gives the parsed JSON at a path relative to the built extension's folder. */
export const bundledDictionary =
  (readAsset: (path: string) => Promise<unknown>) =>
  async (selector: Hex): Promise<NamedFunction[]> => {
    const shard = (await readAsset(shardPath(selector))) as Shard
    const signatures = shard[shardKey(selector)]?.split(';') ?? []
    return signatures
      .flatMap(functionOf)
      .map((item) => ({ item, source: 'The bundled dictionary', voucher: 'dictionary' }))
  }
