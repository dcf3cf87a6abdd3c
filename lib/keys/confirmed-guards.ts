import { headOf } from '../chain/rpc/blocks.ts'
import { delegateAt } from '../chain/rpc/delegate.ts'
import { openNetwork } from '../chain/rpc/network.ts'
import { delegate } from '../core/action/guard/contracts.ts'
import { nowSeconds } from '../platform/clock.ts'
import { read } from '../storage/database.ts'
import { findChain } from '../storage/settings/chains.ts'
import type { GuardScope } from '../storage/settings/guards.ts'

/**
 * The guard's setting changes when a transaction is mined, and no passkey is there to confirm that. So the chain says
 * why a confirmed guard is not in the database: if the account still delegates to it, no transaction removed it.
 */
export async function isStillDelegated({ chainId, account }: GuardScope, block?: number): Promise<boolean> {
  const chain = await read((reader) => findChain(reader, chainId))
  if (!chain) return false
  const network = openNetwork(chain)
  const at = block ?? (await headOf(network, nowSeconds())).number
  return (await delegateAt(network, account, at)) === delegate.address
}
