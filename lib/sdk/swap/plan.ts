import type { View } from '../evidence.ts'
import type { IntentOf } from '../intents.ts'
import { isNative, type Plan, planApproval, requireHeld, tokenNamed } from '../tokens.ts'
import { findQuote, type Quote } from './quote.ts'

const defaultSlippageBps = 50
/** The wallet may send the later calls of a batch until this long after it expires. */
const graceSeconds = 600

/** `lifetime` is the action's or the proposal's, in seconds. */
export async function planSwap(
  view: View,
  intent: IntentOf<'swap'>,
  lifetime: number,
): Promise<Plan & { quote: Quote }> {
  const { to, amount_in: amountIn, slippage_bps = defaultSlippageBps } = intent
  const recipient = to ? view.directory.resolve(to, 'party', 'recipient').address : view.account
  const { quote, venue } = await findQuote(view, intent)
  const { path, fees, amount_out: amountOut } = quote
  const token = tokenNamed(view, intent.token_in)
  const [held, approval] = await Promise.all([
    requireHeld(view, token, amountIn),
    token && planApproval(view, token, venue.router, amountIn),
  ])
  // The gap is rounded down, so that the slippage is never a fraction above what was asked for.
  const minimum = intent.min_amount_out ?? amountOut - (amountOut * BigInt(slippage_bps)) / 10_000n
  // A local chain's clock may be ahead of the real one.
  const deadline = BigInt(Math.max(view.pin.time, view.block.timestamp) + lifetime + graceSeconds)
  const sides = { paysNative: !token, getsNative: isNative(intent.token_out) }
  const calldata = venue.encode({ path, fees, amountIn, amountOut, minimum, recipient, deadline, ...sides })
  return {
    quote,
    calls: [...(approval?.calls ?? []), { target: venue.router, value: token ? 0n : amountIn, calldata }],
    evidence: [...quote.evidence, ...held, ...(approval?.evidence ?? [])],
  }
}
