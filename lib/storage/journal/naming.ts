import { type Address, checksumAddress } from 'viem'
import { memoize } from '../../chain/rpc/memoize.ts'
import type { Asset } from '../../core/action/asset.ts'
import type { AddressValue, AmountValue } from '../../core/card/model.ts'
import { inPlainWords } from '../../core/card/sentences.ts'
import { addressValue, ceilingValue, type DisplayContext } from '../../core/card/values.ts'
import type { DecodeContext, TokenFacts } from '../../core/decode/reading.ts'
import type { Directory } from '../../core/policy/directory.ts'
import { read } from '../database.ts'
import { listChains } from '../settings/chains.ts'
import { defaultChains } from '../settings/default-chains.ts'
import { loadDirectory } from '../settings/directory.ts'
import { decoderLibraryFor } from '../settings/imported-decoders.ts'
import { cachedTokenFacts } from '../settings/policy-assets.ts'
import type { JournalEntry } from './entry.ts'
import { entriesOf, groupsBefore } from './groups.ts'

/** Puts what the journal stores for programs into a person's terms, with today's names. */
export type Naming = {
  amount(asset: Asset, amount: bigint): AmountValue
  address(address: Address): AddressValue
  chain(id: number): string
  sentence(stored: string): string
}

/** `isComplete` is false once a token could not be looked up, so that its base units are not stored for good. */
export type GroupNames = { naming: Naming; display: DisplayContext; decoding: DecodeContext; isComplete(): boolean }

/** The tokens that the entries name are looked up, and so are any further `assets`. */
export type NamesOf = (entries: Partial<JournalEntry>[], assets?: Asset[]) => Promise<GroupNames>

const maxLookups = 50
/** The journal must open while a chain is down. */
const lookupMs = 3000
/** A chain that was removed no longer has its symbol. */
const removedCurrency = { symbol: 'coins', decimals: 18 }
const unchecked: TokenFacts = { standard: 'unchecked', hasCode: true }
const assetId = /\b(?:erc20|erc721|erc1155|permit2):(0x[0-9a-f]{40})\b/g

/** What a token said of itself for a recent card of another request. */
async function recordedElsewhere(chainId: number, contract: Address): Promise<TokenFacts | undefined> {
  const { value: recent } = await groupsBefore().next()
  const naming = (recent ?? []).filter(
    ({ words, amount, isDecoded }) => amount && !isDecoded && words.includes(contract.toLowerCase()),
  )
  for (const group of naming.slice(0, 10)) {
    const entries = await read((reader) => entriesOf(reader, group))
    const facts = entries.find(({ tokens }) => tokens?.[contract])?.tokens?.[contract]
    if (facts && entries[0]?.chain_id === chainId) return facts
  }
  return undefined
}

/** Names the groups of one page. An RPC is asked only about a token that no list and no entry of the group describes. */
export async function openNames(): Promise<NamesOf> {
  // The journal is how the owner learns that a setting was damaged, so it does without those that it cannot read.
  const chains = await read(listChains).catch(() => [])
  const directoryOf = memoize((id: number) => loadDirectory(id).catch((): Directory => new Map()))
  const knownChain = (id: number) => [...chains, ...defaultChains].find((chain) => chain.id === id)
  const timeUp = memoize(() => new Promise<undefined>((resolve) => setTimeout(resolve, lookupMs)))
  let lookups = 0
  const lookUp = memoize(async (chainId: number, contract: Address) => {
    const chain = chains.find(({ id }) => id === chainId)
    if (++lookups > maxLookups) return undefined
    const asked = chain && (await Promise.race([cachedTokenFacts(chain, contract).catch(() => undefined), timeUp()]))
    return asked?.hasCode ? asked : ((await recordedElsewhere(chainId, contract)) ?? asked)
  })

  return async (entries, assets = []) => {
    const chainId = entries[0]?.chain_id ?? 0
    const chain = chains.find(({ id }) => id === chainId)
    const directory = await directoryOf(chainId)
    const tokens = new Map(entries.flatMap((entry) => Object.entries(entry.tokens ?? {}) as [Address, TokenFacts][]))
    let isComplete = true
    async function tokenFacts(contract: Address): Promise<TokenFacts> {
      if (directory.get(contract)?.token) return { standard: 'erc20', hasCode: true }
      const facts = tokens.get(contract) ?? (await lookUp(chainId, contract))
      if (facts) tokens.set(contract, facts)
      else isComplete = false
      return facts?.hasCode ? facts : unchecked
    }
    const named = new Set(
      [...JSON.stringify([entries, assets]).matchAll(assetId)].map(([, contract]) => contract as Address),
    )
    await Promise.all([...named].map((contract) => tokenFacts(checksumAddress(contract))))

    const display = { currency: knownChain(chainId)?.currency ?? removedCurrency, directory, tokens }
    const naming: Naming = {
      amount: (asset, amount) => ceilingValue(display, asset, amount),
      address: (address) => addressValue(display, address),
      chain: (id) => knownChain(id)?.name ?? `Chain ${id}`,
      sentence: (stored) => inPlainWords(display, stored),
    }
    const decoding = { tokenFacts, library: chain && decoderLibraryFor(chain) }
    return { naming, display, decoding, isComplete: () => isComplete }
  }
}
