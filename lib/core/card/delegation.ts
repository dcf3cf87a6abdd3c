import { type Address, zeroAddress } from 'viem'
import { delegate } from '../action/guard/contracts.ts'
import { caution } from '../decode/reading.ts'
import type { GuardShown } from './guard.ts'
import type { Card, Row } from './model.ts'
import { textRow } from './values.ts'

// The words of the owner's own transaction that turns the guard on, or removes a delegation. Its call does nothing.

type Body = Pick<Card, 'title' | 'warnings' | 'rows'>

const foreignEnds = caution(
  'This account is delegated to another contract now. That ends, and so does whatever another wallet uses it for.',
)

const drawbacks = [
  textRow('Higher fees', 'About 55,000 gas for each balance, which can double a swap’s fee.'),
  textRow('Deposits', 'Payments to you with exactly 21,000 gas fail, as some exchanges’ withdrawals do.'),
  textRow('Contracts', 'A few refuse callers with code, and Permit2 refuses 64-byte signatures.'),
  textRow('Slower', 'Many nodes hold only one pending transaction of this account.'),
  textRow('It stays', 'Until you remove it, in any wallet with this key. Only Countersign adds the checks.'),
]

function turningOn(now: GuardShown['delegation']): Body {
  const contract: Row = {
    label: 'Delegate to',
    role: 'contract',
    value: { type: 'address', address: delegate.address, name: delegate.name },
    remarks: [{ text: now === 'guard' ? 'already in place' : 'hash matches', tone: 'good' }],
  }
  return {
    title: 'Turn on the guard',
    warnings: [
      ...(now === 'foreign' ? [foreignEnds] : []),
      caution('The guard uses contracts that others made, in a way that nobody has audited.'),
    ],
    rows: [
      textRow('What it does', 'A swap or a batch keeps the bounds that its card calls enforced, or reverts whole.'),
      contract,
      ...drawbacks,
    ],
  }
}

function removal(now: GuardShown['delegation']): Body {
  const effect =
    now === 'none'
      ? 'The account has no delegation on this chain, so this only turns the guard off.'
      : 'The account becomes a plain one again on this chain. Its assets and allowances stay as they are.'
  const unguarded = caution('After this, the chain no longer enforces a card’s bounds, and batches are not atomic.')
  return {
    title: now === 'guard' ? 'Remove the guard' : 'Remove the delegation',
    warnings: [now === 'foreign' ? foreignEnds : unguarded],
    rows: [textRow('What it does', effect)],
  }
}

/** The cancellation of a delegation carries an authorisation of its own, for what the account already has. */
export const restatement: Body = {
  title: 'Cancel a transaction',
  warnings: [],
  rows: [
    textRow('What it does', 'The account and the guard stay as they are. The pending change can then never be made.'),
  ],
}

/** `now` is the account's delegation before this transaction. */
export const delegationBody = (to: Address, now: GuardShown['delegation']): Body =>
  to === zeroAddress ? removal(now) : turningOn(now)
