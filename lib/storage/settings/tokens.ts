import type { Address } from 'viem'
import { address } from '../../core/action/primitives.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'
import { type Reader, write } from '../database.ts'
import { storedRecord } from '../records.ts'

const maxTokensPerChain = 200

/**
 * The tokens whose balances the owner wants to see. Symbol and decimals are always read from the chain.
 * Cards still treat these tokens as unlisted, so a change here affects no review and advances no policy version.
 */
export const ownTokens = storedRecord(
  'tokens',
  z.strictObject({ version: z.literal(1), chains: z.record(z.string(), z.array(address)) }),
  { version: 1, chains: {} },
)

export async function listOwnTokens(reader: Reader, chainId: number): Promise<Address[]> {
  return (await ownTokens.get(reader)).chains[chainId] ?? []
}

function changeTokens(chainId: number, change: (tokens: Address[]) => Address[]): Promise<void> {
  return write(async (writer) => {
    const { chains } = await ownTokens.get(writer)
    await ownTokens.put(writer, { version: 1, chains: { ...chains, [chainId]: change(chains[chainId] ?? []) } })
  })
}

export function addToken(chainId: number, token: Address): Promise<void> {
  return changeTokens(chainId, (tokens) => {
    if (tokens.includes(token)) return tokens
    if (tokens.length >= maxTokensPerChain) {
      throw invalidParams(`A chain can have ${maxTokensPerChain} added tokens. Remove one first.`)
    }
    return [...tokens, token]
  })
}

export function removeToken(chainId: number, token: Address): Promise<void> {
  return changeTokens(chainId, (tokens) => tokens.filter((kept) => kept !== token))
}
