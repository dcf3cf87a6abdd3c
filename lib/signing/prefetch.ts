import { decodeCalls } from '../chain/bind/context.ts'
import { type DraftCall, witnessCalls } from '../chain/bind/draft.ts'
import { type Block, latestBlocks, pendingBlocks } from '../chain/rpc/blocks.ts'
import { isLocal } from '../chain/rpc/chain.ts'
import { isDevelopmentNode } from '../chain/rpc/development.ts'
import { suggestedTips } from '../chain/rpc/fees.ts'
import { pendingNonces } from '../chain/rpc/nonces.ts'
import { limitsOfKind } from '../core/decode/limits.ts'
import { assetsIn, fetchUnlistedTokens } from './card.ts'
import type { ReviewContext } from './context.ts'
import { type Phase, unwrap } from './facts.ts'
import { fetchSupplies } from './supplies.ts'

/**
 * Sends now the RPC requests that binding, simulating and drawing would send one after another, so that they share
 * round trips. The context remembers each answer. A failure is ignored here, and met again by the step that needs it.
 */
export function prefetch(context: ReviewContext, calls: DraftCall[], block: Promise<Block>, phase?: Phase): void {
  const chain = unwrap(context.chain)
  const { account } = context.wallet.scope
  for (const simulator of chain.panel.simulators) simulator.prefetch?.(witnessCalls(account, calls), block)
  async function decode() {
    const readings = await decodeCalls(chain, await block, account, calls)
    const spenders = limitsOfKind(readings, 'grant').map(({ spender }) => spender)
    await Promise.all([
      fetchSupplies(chain.network, limitsOfKind(readings, 'grant'), () => block),
      phase !== 'approval' && fetchUnlistedTokens(context, assetsIn(readings), spenders, await block),
    ])
  }
  const { network } = chain
  const pending = isLocal(network.chain) && pendingBlocks(network)
  void Promise.allSettled([
    latestBlocks(network),
    pending,
    isDevelopmentNode(network),
    pendingNonces(network, account),
    suggestedTips(network),
    decode(),
  ])
}
