import { encodeFunctionData, encodePacked, type Hex, numberToHex, parseAbi, zeroAddress, zeroHash } from 'viem'
import type { Call } from '../action.ts'
import { assetParts } from '../asset.ts'
import type { BalanceCheck } from './checks.ts'
import { enforcers } from './contracts.ts'

// The calldata of a guarded transaction, which the account sends to itself.

export const accountAbi = parseAbi([
  'function executeBatch((address target, uint256 value, bytes data)[] calls)',
  'error ExecuteError(uint256 index, bytes data)',
])

const hookParameters = 'bytes terms, bytes, bytes32 mode, bytes, bytes32 key, address, address'
export const enforcerAbi = parseAbi([`function beforeHook(${hookParameters})`, `function afterHook(${hookParameters})`])

/** A check takes about 55,000 gas when its two slots are first used. The rest is for a `balanceOf` behind a proxy. */
export const batchGas = { base: 25_000, per_call: 20_000, per_check: 110_000 }

type Hook = 'beforeHook' | 'afterHook'

/** An enforcer keeps a balance under the key, so each check of a transaction has its own. */
function hookCall(enforcer: keyof typeof enforcers, functionName: Hook, terms: Hex, key: number) {
  const args = [terms, '0x', zeroHash, '0x', numberToHex(key, { size: 32 }), zeroAddress, zeroAddress] as const
  return {
    target: enforcers[enforcer].address,
    value: 0n,
    data: encodeFunctionData({ abi: enforcerAbi, functionName, args }),
  }
}

function balanceHook(hook: Hook, { asset, holder, least }: BalanceCheck, key: number) {
  const [isDecrease, amount] = least <= 0n ? [true, -least] : [false, least]
  const parts = assetParts(asset)
  if (parts.standard === 'native')
    return hookCall('native', hook, encodePacked(['bool', 'address', 'uint256'], [isDecrease, holder, amount]), key)
  const { standard, contract, id } = parts
  const numbers = id === undefined ? [amount] : [id, amount]
  const terms = encodePacked(['bool', 'address', 'address', 'uint256[]'], [isDecrease, contract, holder, numbers])
  return hookCall(standard === 'permit2' ? 'erc20' : standard, hook, terms, key)
}

/** `deadline` is the first second at which the transaction reverts, by the chain's clock. */
export type GuardedBatch = { deadline: number; checks: BalanceCheck[]; calls: Omit<Call, 'gas_limit' | 'method'>[] }

export function encodeBatch({ deadline, checks, calls }: GuardedBatch): Hex {
  const batch = [
    hookCall('time', 'beforeHook', encodePacked(['uint128', 'uint128'], [0n, BigInt(deadline)]), 0),
    ...checks.map((check, key) => balanceHook('beforeHook', check, key)),
    ...calls.map(({ target, value, calldata }) => ({ target, value, data: calldata })),
    ...checks.map((check, key) => balanceHook('afterHook', check, key)),
  ]
  return encodeFunctionData({ abi: accountAbi, functionName: 'executeBatch', args: [batch] }).toLowerCase() as Hex
}
