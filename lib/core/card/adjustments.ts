import { formatGwei } from 'viem'
import type { Action, Fees } from '../action/action.ts'
import { caution } from '../decode/reading.ts'
import type { Card, Warning } from './model.ts'
import { formatAmount } from './values.ts'
import { loudestFirst } from './warnings.ts'

type Asked = { calls: { gas_limit?: number }[]; fees?: Partial<Fees> }

function adjustment<Figure extends bigint | number>(
  what: string,
  asked: Figure | undefined,
  used: Figure,
  show: (figure: Figure) => string,
  more = '',
): Warning[] {
  if (asked === undefined || asked === used) return []
  const fault = asked < used ? 'too low' : 'too high'
  return [
    caution(`The request asked for ${what} of ${show(asked)}, which is ${fault}. This uses ${show(used)}${more}.`),
  ]
}

/** Says where the wallet has replaced a gas limit or a price that the requester gave. */
export function withAdjustments(card: Card, asked: Asked, action: Action, isGuarded = false): Card {
  const inGwei = (price: bigint) => `${formatGwei(price)} gwei`
  const { max_fee_per_gas: cap, max_priority_fee_per_gas: tip } = action
  const ofPrice = adjustment('a gas price', asked.fees?.max_fee_per_gas, cap, inGwei)
  // A legacy transaction has no tip of its own, and one warning is enough if the whole price was replaced.
  const isTipApart = ofPrice.length === 0 && tip !== cap
  const guardsGas = isGuarded ? ', and more for the guard' : ''
  const adjustments = [
    ...action.calls.flatMap(({ gas_limit }, at) =>
      adjustment('a gas limit', asked.calls[at]?.gas_limit, gas_limit, formatAmount, guardsGas),
    ),
    ...ofPrice,
    ...(isTipApart ? adjustment('a tip', asked.fees?.max_priority_fee_per_gas, tip, inGwei) : []),
  ]
  return { ...card, warnings: loudestFirst([...card.warnings, ...adjustments]) }
}
