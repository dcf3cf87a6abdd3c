import { type Address, zeroAddress } from 'viem'
import type { Chain } from '../chain/rpc/chain.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { parseAddress } from '../core/action/user-input.ts'
import { resolveName } from './ens.ts'

/** An account is watched on every chain, so a chain's prefix or an explorer's link around its address changes nothing. */
function onlyAddressIn(text: string): string | undefined {
  const [first, ...others] = text.match(/\b0x[0-9a-f]{40}\b/gi) ?? []
  return others.length === 0 ? first : undefined
}

/** An address or an ENS name, as typed. A name is resolved once: the account does not follow it afterwards. */
export async function findWatched(
  text: string,
  chain: Chain,
  chains: Chain[],
): Promise<{ address: Address; ens?: string }> {
  const isName = text.includes('.') && !/[:/]/.test(text)
  const resolved = isName ? await resolveName(text.trim(), chain, chains) : undefined
  const address = resolved?.address ?? parseAddress(onlyAddressIn(text) ?? text)
  if (address === zeroAddress) throw invalidParams('That is the zero address, which is no account.')
  return { address, ens: resolved?.name }
}
