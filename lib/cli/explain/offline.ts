import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Address, checksumAddress } from 'viem'
import * as chains from 'viem/chains'
import type { Currency, Vocabulary } from '../../card/values.ts'
import { bundledRegistry } from '../../decode/erc7730/registry.ts'
import { keysOf, knowledgeOf, type Lesson } from '../../decode/lessons/lesson.ts'
import type { DecodeContext, Knowledge } from '../../decode/reading.ts'
import type { Listing } from '../../policy/directory.ts'
import { extensionPath } from '../extension.ts'

type TokenList = Record<number, Record<Address, { name: string; symbol: string; decimals: number }>>

export type Offline = Vocabulary & DecodeContext

const unknownCurrency: Currency = { symbol: 'base units of the native asset', decimals: 0 }

const chainWithId = (chainId: number) => Object.values(chains).find(({ id }) => id === chainId)

function offlineOn(list: TokenList, knowledge: Knowledge): Offline {
  const { chainId } = knowledge
  const directory = new Map<Address, Listing>()
  for (const [address, { name, ...token }] of Object.entries(list[chainId] ?? {})) {
    directory.set(checksumAddress(address as Address), { source: 'token', name, token })
  }
  return {
    currency: chainWithId(chainId)?.nativeCurrency ?? unknownCurrency,
    directory,
    tokens: new Map(),
    tokenFacts: async (contract) => ({ standard: directory.has(contract) ? 'erc20' : 'unchecked', hasCode: true }),
    knowledge,
    lookups: {
      resolveToken: async (id, address) => list[id]?.[address as Address] ?? null,
      resolveChainInfo: async (id) => chainWithId(id) ?? null,
    },
  }
}

const readAsset = (path: string) => JSON.parse(readFileSync(join(extensionPath(), path), 'utf8'))

/** What is known of each chain without asking it: its currency, and the extension's own token list and descriptors. */
export function offlineChains(lessons: Lesson[] = []): (chainId: number) => Offline {
  const list: TokenList = readAsset('tokens.json')
  const bundled = bundledRegistry(async (path) => readAsset(path))
  const keyed = lessons.map((lesson) => ({ lesson, keys: new Set(keysOf(lesson)) }))
  const find = async (key: string) => keyed.filter(({ keys }) => keys.has(key)).map(({ lesson }) => lesson)
  const known = new Map<number, Offline>()
  return (chainId) => {
    const offline = known.get(chainId) ?? offlineOn(list, knowledgeOf({ find, bundled }, chainId, true))
    known.set(chainId, offline)
    return offline
  }
}
