import { formatUnits } from 'viem'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { parseAmount } from '../../core/action/user-input.ts'
import type { Builder } from '../../sdk/index.ts'
import { messageOf } from '../command.ts'
import { untrusted } from './results.ts'

// Tools take and give amounts in whole tokens, because models miscount zeros. An inexact conversion is refused.

/** `name` identifies the token to the builder, and `about` describes it in a tool's result. */
export type Unit = { name: string; decimals: number; about: object }

export async function currencyOf(chainId: number): Promise<{ symbol: string; decimals: number }> {
  const known = Object.values(await import('viem/chains')).find((chain) => 'id' in chain && chain.id === chainId)
  return known && 'nativeCurrency' in known ? known.nativeCurrency : { symbol: 'native', decimals: 18 }
}

export async function unitOf(builder: Builder, token: string): Promise<Unit> {
  const currency = await currencyOf(builder.context.chain_id)
  if (['native', currency.symbol.toLowerCase()].includes(token.trim().toLowerCase())) {
    return { name: 'native', decimals: currency.decimals, about: { token: 'native', symbol: currency.symbol } }
  }
  const { address, name, symbol, decimals, isListed } = await builder.token(token)
  const about = {
    token: name,
    address,
    symbol: isListed || symbol === undefined ? symbol : untrusted(symbol),
    ...(decimals === undefined && { note: 'This token has no decimals, so its amounts are in base units.' }),
  }
  return { name: address, decimals: decimals ?? 0, about }
}

export function toBaseUnits({ decimals }: Unit, typed: string, field: string): bigint {
  try {
    return parseAmount(typed, decimals)
  } catch (error) {
    throw invalidParams(`${field}: ${messageOf(error)}`)
  }
}

export const inTokens = ({ decimals, about }: Unit, amount: bigint | string) => ({
  amount: formatUnits(BigInt(amount), decimals),
  ...about,
})
