import type { Address } from 'viem'
import { isPlaceholder } from '../decode/parties.ts'
import { flatten, type Power, type Reading } from '../decode/reading.ts'
import { inDetails } from './lines.ts'
import type { Row, Warning } from './model.ts'
import { type DisplayContext, textRow } from './values.ts'

// What the card says of authority other than an allowance: who gains it, and what they could do with it.

/** `whose` is "your", or "its sender's" in a call that a contract sends. */
const sentences: Record<Power, (holder: string, contract: string, whose: string) => string> = {
  code: (holder, contract) =>
    `this replaces the code behind ${contract} with the code at ${holder}, which then controls all that it holds.`,
  ownership: (holder, contract) =>
    `this hands ownership of ${contract} to ${holder}. Only the new owner can hand it back.`,
  administration: (holder, contract) => `this gives ${holder} an admin's control of ${contract}.`,
  role: (holder, contract) => `this gives ${holder} a role in ${contract}, with every power of that role.`,
  credit: (holder, contract, whose) =>
    `this lets ${holder} borrow through ${contract}, and the debt is in ${whose} name.`,
  votes: (holder, contract, whose) => `this delegates ${whose} voting power in ${contract} to ${holder}.`,
  agency: (holder, contract, whose) =>
    `this lets ${holder} manage ${whose} position in ${contract} without asking again, which may include taking it.`,
}

/** Only a name says that a power moves, so each warning says so. The account's own gain needs none. */
export function powerWarnings({ directory }: DisplayContext, readings: Reading[], account?: Address): Warning[] {
  const nameOf = (address: Address) => directory.get(address)?.name
  return readings.flatMap(flatten).flatMap(({ beneficiaries, target, sentBy }) =>
    beneficiaries.flatMap(({ address, power, isExplained }): Warning[] => {
      if (!power || isExplained || isPlaceholder(address) || address === (sentBy?.sender ?? account)) return []
      const contract = (target && nameOf(target)) ?? 'the contract'
      const text = `By its name, ${sentences[power](nameOf(address) ?? address, contract, sentBy ? "its sender's" : 'your')}`
      return [{ text, tone: power === 'votes' || (power !== 'code' && nameOf(address)) ? 'caution' : 'danger' }]
    }),
  )
}

/**
 * The row for an action that grants no allowance. Other rights are the business of the row of other records, so "none"
 * is said just of plain payments, and of calls that the wallet itself understands on contracts that it knows.
 */
export function noApprovalRows({ directory }: DisplayContext, readings: Reading[]): Row[] {
  const all = readings.flatMap(flatten)
  if (all.some(({ beneficiaries }) => beneficiaries.some(({ role }) => role === 'spender'))) return []
  const isUnderstood = ({ isBuiltIn, method, target, delegated, creates }: Reading) =>
    isBuiltIn && !delegated && !creates && (method === '' || !target || directory.has(target))
  return inDetails(textRow('Approvals', all.every(isUnderstood) ? 'none' : 'no token allowance'))
}
