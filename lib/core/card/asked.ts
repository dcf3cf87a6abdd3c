import type { Address } from 'viem'
import { isFungible, tokenOf } from '../action/asset.ts'
import { type Limit, limitsOf, type Reading } from '../decode/reading.ts'
import { titleOf } from './action-card.ts'
import { limitRows } from './limits.ts'
import type { RefusalCard } from './model.ts'
import type { CardContext } from './parties.ts'
import { ownBeneficiaries } from './tree.ts'
import { unitOf } from './values.ts'

/** More would push a refusal's way out from the window, and a part of them would mislead. */
const maxBlocks = 3

/** What a refused request asked for. No simulation bears it out, so amounts are given only if all are known. */
export function askedOf(context: CardContext, account: Address, readings: Reading[]): RefusalCard['asked'] {
  const limits = readings.flatMap(limitsOf)
  const isGuess = (limit: Limit) => limit.kind !== 'grant' && limit.basis === 'guess'
  const lacksUnit = ({ asset }: Limit) =>
    isFungible(tokenOf(asset)) && (context.units?.[asset] ?? unitOf(context, asset)).decimals === undefined
  const isSure =
    limits.length > 0 && !limits.some(isGuess) && !limits.some(lacksUnit) && !readings.some(({ voucher }) => voucher)
  const rows = isSure ? limitRows(context, limits, ownBeneficiaries(context, readings), account) : []
  const blocks = rows.flatMap(({ lines }) => (lines?.length ? [lines] : []))
  return { title: titleOf(readings), blocks: blocks.length <= maxBlocks ? blocks : [] }
}
