import type { Block } from '../chain/rpc/blocks.ts'
import type { Network } from '../chain/rpc/network.ts'
import { readSupply } from '../chain/rpc/tokens.ts'
import { outcomesOf, type WitnessAnswer } from '../chain/simulate/consensus.ts'
import type { Send } from '../core/action/action.ts'
import { assetParts, isUnlimited, type Supplies, toAsset } from '../core/action/asset.ts'
import { largest, sum } from '../core/action/simulation.ts'

/** The total supply of each token that these amounts are of. `block` is called only if there is one to ask about. */
export async function fetchSupplies(network: Network, amounts: Send[], block: () => Promise<Block>): Promise<Supplies> {
  const tokens = amounts.flatMap(({ asset, amount }) => {
    const parts = assetParts(asset)
    const isToken = parts.standard === 'erc20' || parts.standard === 'permit2'
    return isToken && amount > 0n && !isUnlimited(amount) ? [parts.contract] : []
  })
  if (tokens.length === 0) return new Map()
  const { number } = await block()
  const asked = [...new Set(tokens)].map(async (token) => [token, await readSupply(network, token, number)] as const)
  // Some tokens keep no count of their supply, and answer zero.
  return new Map((await Promise.all(asked)).filter(([, supply]) => supply > 0n))
}

/** A batch may mint tokens and then approve them, so what its calls gain counts as part of the supply. */
export function withGains(supplies: Supplies, runs: WitnessAnswer[][]): Supplies {
  const steps = runs.flatMap((answers) => outcomesOf(answers).find((outcome) => outcome.ok)?.simulation.steps ?? [])
  const movements = steps.flatMap((step) => step.movements)
  return new Map(
    [...supplies].map(([token, supply]) => {
      const moved = movements.filter(({ asset }) => asset === toAsset('erc20', token))
      return [token, supply + sum(moved.map(({ change }) => largest([change])))]
    }),
  )
}
