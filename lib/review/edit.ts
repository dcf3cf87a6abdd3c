import { invalidParams } from '../action/rpc-error.ts'
import { parseAmount } from '../action/typed.ts'
import { readCalls } from '../bind/workbench.ts'
import type { FeeLevel } from '../card/model.ts'
import { unitOf } from '../card/values.ts'
import { isLowerable, lowerAllowance } from '../decode/allowance.ts'
import { limitsOfKind } from '../decode/limits.ts'
import { getReview } from '../journal/transitions.ts'
import { read } from '../store/database.ts'
import { reviewAgain } from './again.ts'
import { contextOf } from './cards.ts'
import { openSetting } from './case.ts'

export const changeFee = (id: string, feeLevel: FeeLevel) => reviewAgain(id, { feeLevel, fees: undefined })

/** `typed` is in the units that the card shows. */
export async function lowerAllowanceOf(id: string, index: number, typed: string): Promise<void> {
  const review = await read((reader) => getReview(reader, id))
  const calls = (review.subject.kind === 'action' && review.subject.draft?.calls) || []
  const call = calls[index]
  const setting = openSetting(review)
  const [reading] = call ? await readCalls(await setting.bench(), await setting.head(), review.account, [call]) : []
  const [grant] = reading && isLowerable(reading) ? limitsOfKind([reading], 'grant') : []
  if (!call || !grant) throw invalidParams('This call has no allowance that can be lowered.')

  const { decimals = 0 } = unitOf(await contextOf(setting, setting.head, [grant.asset], []), grant.asset)
  const { asked = call.calldata } = call
  const calldata = lowerAllowance(asked, parseAmount(typed, decimals))
  if (!calldata) throw invalidParams('An allowance can only be lowered here, and that is more than was asked for.')
  // The requester's gas limit was for its own calldata.
  await reviewAgain(id, { calls: calls.with(index, { ...call, calldata, asked, gas_limit: undefined }) })
}
