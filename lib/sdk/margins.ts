import type { Bounds } from '../core/action/action.ts'
import { type Asset, toAsset } from '../core/action/asset.ts'
import { maxLeewayBps } from '../core/action/bounds.ts'
import { peakOutflow, sum } from '../core/action/simulation.ts'
import { type Evidence, legsOf, worstOf } from '../core/decode/limits.ts'
import type { Line } from './lines.ts'
import type { Flow } from './tokens.ts'

const assetOf = ({ token }: Flow): Asset => (token ? toAsset('erc20', token) : 'native')
const flowsOf = ({ spends, brings }: Line) =>
  [spends, brings].flatMap((flow) => (flow && !flow.isForOther ? [flow] : []))

/**
 * The wallet's own bounds suit an action that is signed at once. A proposal waits while prices move, so for each asset
 * that a swap or a vault prices, these bounds hold with every such line at the worst that it accepts.
 */
export function withMargins(bounds: Bounds, evidence: Evidence, lines: Line[]): Bounds {
  const { account } = evidence
  const flowsByCall = lines.flatMap((line) =>
    line.calls.map((call) => (call === line.calls.at(-1) ? flowsOf(line) : [])),
  )
  const priced = lines.filter(({ intent }) => ['swap', 'deposit', 'withdraw'].includes(intent.type)).flatMap(flowsOf)
  let { send_max, receive_min } = bounds
  for (const asset of new Set(priced.map(assetOf))) {
    const worst = legsOf(evidence, asset, account).map((leg, call) => {
      if (leg.limit !== undefined && leg.limit <= leg.simulated) return worstOf(leg)
      const size = leg.simulated < 0n ? -leg.simulated : leg.simulated
      const flow = leg.limit === undefined ? flowsByCall[call]?.find((each) => assetOf(each) === asset) : undefined
      return leg.simulated - (flow?.margin ?? (size * BigInt(maxLeewayBps)) / 10_000n)
    })
    const [most, least] = [peakOutflow(worst), sum(worst)]
    send_max = replaced(send_max, (bound) => bound.asset === asset, most > 0n && { asset, amount: most })
    const isOwn = (bound: Bounds['receive_min'][number]) => bound.asset === asset && bound.recipient === account
    const isBound = least > 0n || (least === 0n && receive_min.some(isOwn))
    receive_min = replaced(receive_min, isOwn, isBound && { asset, amount: least, recipient: account })
  }
  return { ...bounds, send_max, receive_min }
}

function replaced<Bound>(list: Bound[], isOld: (bound: Bound) => boolean, bound: Bound | false): Bound[] {
  const at = list.findIndex(isOld)
  return list.toSpliced(at < 0 ? list.length : at, 1, ...(bound ? [bound] : []))
}
