import type { Address } from 'viem'
import { isFungible } from '../action/asset.ts'
import type { Reading } from './reading.ts'

/** The calls and messages that do nothing but pay. The empty one is a send of the native asset. */
const paying =
  /^(|transfer(From)?\((address,)+uint256\)|disperse(Ether|Token|TokenSimple)\(.*\)|(Transfer|Receive)WithAuthorization)$/

/**
 * Whom one call or message plainly pays, apart from its inner calls. Whoever gets a swap's proceeds, a vault's shares or
 * an NFT is not among them, and nor is anyone whom only a descriptor or an argument's name calls a recipient.
 */
export function payeesOf(reading: Reading & { paidToken?: Address }): Address[] {
  const { method, limits, sentBy, delegated, paidToken, beneficiaries } = reading
  if (paidToken) return beneficiaries.flatMap(({ role, address }) => (role === 'recipient' ? [address] : []))
  if (delegated || !paying.test(method)) return []
  return (sentBy?.limits ?? limits).flatMap((limit) =>
    limit.kind === 'receive' && limit.exact && !limit.basis && isFungible(limit.asset) ? [limit.recipient] : [],
  )
}
