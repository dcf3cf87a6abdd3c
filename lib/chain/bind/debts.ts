import type { Address } from 'viem'
import { type Asset, assetParts } from '../../core/action/asset.ts'
import { assetsMoved, type Simulation } from '../../core/action/simulation.ts'
import { type DecodeContext, limitsOf, type Reading } from '../../core/decode/reading.ts'

/** The account's debt tokens that the calls move. A token that a built-in decoder reads as paid is not asked. */
export async function findDebts(
  { tokenFacts }: DecodeContext,
  account: Address,
  readings: Reading[],
  simulations: Simulation[],
): Promise<Asset[]> {
  const paid = readings.flatMap(limitsOf).map(({ asset }) => asset)
  const moved = new Set(simulations.flatMap((simulation) => assetsMoved(simulation, account)))
  const debts = [...moved].map(async (asset) => {
    const parts = assetParts(asset)
    if (parts.standard !== 'erc20' || paid.includes(asset)) return []
    return (await tokenFacts(parts.contract)).links?.debtOf ? [asset] : []
  })
  return (await Promise.all(debts)).flat()
}
