import { type Address, maxUint48 } from 'viem'
import { toAsset } from '../action/asset.ts'
import type { Allowance } from './effects.ts'
import { field, numbered } from './fields.ts'
import type { Field } from './reading.ts'

// Permit2's structs, as calls and signed messages share them.

type Details = { token: Address; amount: bigint; expiration: bigint | number }
type PermitDetails = Details & { nonce: bigint | number }
export const detailsTuple = '(address token, uint160 amount, uint48 expiration, uint48 nonce)'
type TokenPermissions = { token: Address; amount: bigint }
export type OneOrMany<Item> = Item | readonly Item[]

export const listed = <Item>(items: OneOrMany<Item>) => [items].flat() as Item[]

/** Permit2 stores an expiration of zero as the time of the block that sets it, which is `lastChance` at the latest. */
export function allowanceOf({ token, amount, expiration }: Details, spender: Address, lastChance: bigint): Allowance {
  const until = BigInt(expiration) || lastChance
  return { asset: toAsset('permit2', token), amount, spender, ...(amount > 0n && until < maxUint48 && { until }) }
}

export function allowanceFields({ token, amount, expiration }: Details): Field[] {
  const label = 'Allowance ends'
  return [
    field.amount('Allowance', toAsset('permit2', token), amount),
    BigInt(expiration) === 0n ? field.text(label, 'With the block that sets it') : field.time(label, expiration),
  ]
}

export type AllowancePermit = { details: OneOrMany<PermitDetails>; spender: Address; sigDeadline: bigint }

export function readAllowancePermit({ details, spender, sigDeadline }: AllowancePermit) {
  return {
    allowances: listed(details).map((one) => allowanceOf(one, spender, sigDeadline)),
    fields: [
      ...numbered(listed(details), (one) => [...allowanceFields(one), field.text('Nonce', one.nonce)]),
      field.address('Spender', spender),
      field.time('Signature deadline', sigDeadline),
    ],
  }
}

export type TransferPermit = { permitted: OneOrMany<TokenPermissions>; nonce: bigint; deadline: bigint }

export function transferPermitFields({ permitted, nonce, deadline }: TransferPermit): Field[] {
  return [
    ...numbered(listed(permitted), ({ token, amount }) => [field.amount('Permitted', toAsset('erc20', token), amount)]),
    field.text('Nonce', nonce),
    field.time('Signature deadline', deadline),
  ]
}
