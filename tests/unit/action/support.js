import { maxUint256 } from 'viem'
import { hashSimulation } from '../../../lib/core/action/hash.ts'
import { account, asset, encode, read, router, usdc, weth } from '../decode/support.js'

export const [usdcAsset, wethAsset] = [asset('erc20', usdc), asset('erc20', weth)]

export const moved = (asset, change, holder = account) => ({ asset, holder, change })
export const step = (movements, grants = []) => ({ movements, grants })

/** A call, with the step that a simulation is taken to have measured for it. */
export const call = (target, calldata, measured, value = 0n) => ({ target, calldata, value, measured })

export function transfer(to, amount, delivered = amount, taken = amount) {
  const measured = step([moved(usdcAsset, -taken), moved(usdcAsset, delivered, to)])
  return call(usdc, encode('transfer(address,uint256)', [to, amount]), measured)
}

export function approve(spender, amount) {
  const grants = amount > 0n ? [{ asset: usdcAsset, spender, amount }] : []
  return call(usdc, encode('approve(address,uint256)', [spender, amount]), step([], grants))
}

export function swap({ amountIn = 1000n, least = 995n, out = 1000n, to = account, deadline = maxUint256 } = {}) {
  const signature = 'swapExactTokensForTokens(uint256,uint256,address[],address,uint256)'
  const measured = step([moved(usdcAsset, -amountIn), moved(wethAsset, out, to)])
  return call(router, encode(signature, [amountIn, least, [usdc, weth], to, deadline]), measured)
}

export async function evidenceOf(...calls) {
  const readings = await Promise.all(calls.map(({ target, calldata, value }) => read(target, calldata, value)))
  return { account, readings, simulation: { steps: calls.map(({ measured }) => measured) } }
}

export const now = 1_800_000_000

/** An action of these calls. It has no bounds but those in `fields`. */
export function actionOf(calls, { readings, simulation }, fields = {}) {
  return {
    intent_id: 'one',
    requester: 'https://app.example',
    chain_id: 1,
    account,
    nonce: 0,
    calls: calls.map(({ measured: _, ...each }, at) => ({ ...each, method: readings[at].method, gas_limit: 100_000 })),
    max_fee_per_gas: 2_000_000_000n,
    max_priority_fee_per_gas: 1_000_000_000n,
    send_max: [],
    receive_min: [],
    grant_max: [],
    quote_id: '',
    slippage_bps: 0,
    state_block: 7,
    state_block_hash: `0x${'07'.repeat(32)}`,
    policy_version: '1-00000000',
    simulation_hash: hashSimulation(simulation),
    expires_at: now + 300,
    ...fields,
  }
}
