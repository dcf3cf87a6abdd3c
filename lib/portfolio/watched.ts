import { type Address, zeroAddress } from 'viem'
import type { Chain } from '../chain/rpc/chain.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { parseAddress } from '../core/action/user-input.ts'
import { resolveName } from './ens.ts'

/** An address or an ENS name, as typed. A name is resolved once: the account does not follow it afterwards. */
export async function findWatched(
  text: string,
  chain: Chain,
  chains: Chain[],
): Promise<{ address: Address; ens?: string }> {
  const isName = text.includes('.') && !text.includes(':')
  const resolved = isName ? await resolveName(text.trim(), chain, chains) : undefined
  const address = resolved?.address ?? parseAddress(text)
  if (address === zeroAddress) throw invalidParams('That is the zero address, which is no account.')
  return { address, ens: resolved?.name }
}
