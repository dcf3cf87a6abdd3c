import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Address, checksumAddress } from 'viem'
import * as chains from 'viem/chains'
import { memoize } from '../../chain/rpc/memoize.ts'
import type { Currency, DisplayContext } from '../../core/card/values.ts'
import { bundledDictionary } from '../../core/decode/dictionary.ts'
import { bundledRegistry } from '../../core/decode/erc7730/registry.ts'
import { type ImportedDecoder, keysOf, libraryOf } from '../../core/decode/imported/decoder.ts'
import type { DecodeContext, DecoderLibrary } from '../../core/decode/reading.ts'
import { type Listing, wrappedNativeIn } from '../../core/policy/directory.ts'
import { extensionPath } from '../extension.ts'

type TokenList = Record<number, Record<Address, { name: string; symbol: string; decimals: number }>>

export type OfflineChain = DisplayContext & DecodeContext

const unknownCurrency: Currency = { symbol: 'base units of the native asset', decimals: 0 }

const chainWithId = (chainId: number) => Object.values(chains).find(({ id }) => id === chainId)

function offlineChain(list: TokenList, library: DecoderLibrary): OfflineChain {
  const { chainId } = library
  const directory = new Map<Address, Listing>()
  for (const [address, { name, ...token }] of Object.entries(list[chainId] ?? {})) {
    directory.set(checksumAddress(address as Address), { source: 'token', name, token })
  }
  const currency = chainWithId(chainId)?.nativeCurrency ?? unknownCurrency
  return {
    currency,
    directory,
    tokens: new Map(),
    tokenFacts: async (contract) => ({
      standard: directory.has(contract) ? 'erc20' : 'unchecked',
      hasCode: true,
    }),
    library: {
      ...library,
      wrappedNative: wrappedNativeIn(directory, currency),
      listedToken: async (id, token) => list[id]?.[token.toLowerCase() as Address],
    },
    lookups: {
      resolveToken: async (id, address) => list[id]?.[address as Address] ?? null,
      resolveChainInfo: async (id) => chainWithId(id) ?? null,
    },
  }
}

const readAsset = (path: string) => JSON.parse(readFileSync(join(extensionPath(), path), 'utf8'))

/** What is known of a chain without an RPC: its currency, and the extension's bundled token list, descriptors and dictionary. */
export function offlineChains(decoders: ImportedDecoder[] = []): (chainId: number) => OfflineChain {
  const list: TokenList = readAsset('tokens.json')
  const read = memoize(async (path: string) => readAsset(path))
  const [bundled, dictionary] = [bundledRegistry(read), bundledDictionary(read)]
  const keyed = decoders.map((decoder) => ({ decoder, keys: new Set(keysOf(decoder)) }))
  const find = async (key: string) => keyed.filter(({ keys }) => keys.has(key)).map(({ decoder }) => decoder)
  return memoize((chainId: number) => offlineChain(list, libraryOf({ find, bundled, dictionary }, chainId, true)))
}
