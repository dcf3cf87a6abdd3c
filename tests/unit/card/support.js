import { deriveBounds } from '../../../lib/chain/bind/bounds.ts'
import { slippageOf } from '../../../lib/core/action/bounds.ts'
import { localPayees } from '../../../lib/core/decode/limits.ts'
import { actionOf, evidenceOf } from '../action/support.js'
import { account, bob, router, usdc, weth } from '../decode/support.js'

const listed = (symbol, decimals) => ({ source: 'token', name: symbol, token: { symbol, decimals } })

export const context = {
  chain: 'Ethereum',
  currency: { symbol: 'ETH', decimals: 18 },
  directory: new Map([
    [account, { source: 'account', name: 'Main' }],
    [router, { source: 'book', name: 'Router' }],
    [usdc, listed('USDC', 6)],
    [weth, listed('WETH', 18)],
  ]),
  tokens: new Map(),
  familiar: new Set(),
}

/** The calls as the wallet would bind them, with `fields` on top. */
export async function bound(calls, fields) {
  const evidence = await evidenceOf(...calls)
  const payees = localPayees(evidence.readings).map(({ address }) => address)
  const bounds = deriveBounds(evidence, [account, bob, ...payees], [], 50)
  const slippage_bps = slippageOf({ account, ...bounds }, evidence.simulation)
  return { evidence, action: actionOf(calls, evidence, { ...bounds, slippage_bps, ...fields }) }
}
