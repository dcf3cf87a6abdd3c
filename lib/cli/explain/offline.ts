import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Address, checksumAddress } from 'viem'
import * as chains from 'viem/chains'
import type { Currency, Vocabulary } from '../../card/values.ts'
import type { DecodeContext } from '../../decode/reading.ts'
import type { Listing } from '../../policy/directory.ts'
import { extensionPath } from '../extension.ts'

type TokenList = Record<number, Record<Address, { name: string; symbol: string; decimals: number }>>

export type Offline = Vocabulary & DecodeContext

const unknownCurrency: Currency = { symbol: 'base units of the native asset', decimals: 0 }

function offlineOn(list: TokenList, chainId: number): Offline {
  const directory = new Map<Address, Listing>()
  for (const [address, { name, ...token }] of Object.entries(list[chainId] ?? {})) {
    directory.set(checksumAddress(address as Address), { source: 'token', name, token })
  }
  return {
    currency: Object.values(chains).find(({ id }) => id === chainId)?.nativeCurrency ?? unknownCurrency,
    directory,
    tokens: new Map(),
    tokenFacts: async (contract) => ({ standard: directory.has(contract) ? 'erc20' : 'unchecked', hasCode: true }),
  }
}

/** What is known of each chain without asking it: its currency, and the extension's own token list. */
export function offlineChains(): (chainId: number) => Offline {
  const list: TokenList = JSON.parse(readFileSync(join(extensionPath(), 'tokens.json'), 'utf8'))
  const known = new Map<number, Offline>()
  return (chainId) => {
    const offline = known.get(chainId) ?? offlineOn(list, chainId)
    known.set(chainId, offline)
    return offline
  }
}
