import { type Address, checksumAddress } from 'viem'
import type { Action, Call } from '../../core/action/action.ts'
import { permit2Address } from '../../core/action/asset.ts'
import { balanceFor, isStandard } from '../../core/action/guard/checks.ts'
import { flatten, isUnknownCall, type Reading } from '../../core/decode/reading.ts'
import type { Directory } from '../../core/policy/directory.ts'
import type { ChainContext } from '../bind/context.ts'
import type { Block } from '../rpc/blocks.ts'
import { loggedCandidates } from '../simulate/allowances.ts'
import { trial } from './traits.ts'

// Whose allowances each call could use. A router often has another contract, its conduit, take the tokens.

/**
 * `spenders` are the target and the contracts that it calls, which are all known only if it `isTraced`. Nothing says
 * what a function that `isUnknown` may call next time.
 */
export type Route = Pick<Call, 'target' | 'method'> & {
  spenders: Address[]
  isTraced: boolean
  isIdentified: boolean
  isUnknown: boolean
}

export const isBundled = (directory: Directory, address: Address) =>
  directory.get(address)?.source === 'contract' || directory.get(address)?.token !== undefined

/** The ERC-1155 collections that the action itself opens. No bound names the ids that their operators could take. */
export const operatorsIn = ({ grant_max }: Action) => grant_max.filter(({ asset }) => !balanceFor(asset))

export async function routesOf(
  chain: ChainContext,
  block: Block,
  action: Action,
  { readings, directory }: { readings: Reading[]; directory: Directory },
): Promise<Route[]> {
  const { account, calls } = action
  const results = await trial(chain, block, account, calls)
  return calls.map(({ target, method }, index) => {
    const [{ trace, logs = [] } = {}, reading] = [results[index], readings[index]]
    const called = trace?.frames.flatMap(({ to }) => (to ? checksumAddress(to) : [])) ?? [
      ...logs.map(({ address }) => address),
      ...(isStandard(method) ? [] : loggedCandidates(logs, account).map(({ spender }) => spender)),
    ]
    const operators = isStandard(method) ? [] : operatorsIn(action).map(({ spender }) => spender)
    const parts = reading ? flatten(reading) : []
    return {
      target,
      method,
      // Permit2 moves a token only for a spender that has an allowance there, and those are leads of their own.
      spenders: [...new Set([target, ...operators, ...called.filter((each) => each !== permit2Address)])],
      isTraced: trace !== undefined,
      isIdentified: parts.every((part) => part.isIdentified || isBundled(directory, part.target ?? target)),
      isUnknown: reading !== undefined && isUnknownCall(reading),
    }
  })
}
