import { type Address, type Hex, zeroAddress } from 'viem'
import type { TypedData } from '../../action/hash.ts'
import { formatMembers, standardDomain } from '../eip712/types.ts'
import type { KnownContract } from '../known-contract.ts'

/** A whole EIP-712 domain. A `chainId` of `any` must be there, with any value. */
export type Domain = {
  name: string
  version: string
  chainId?: number | 'any'
  verifyingContract?: Address
  salt?: Hex
}

/** The domain's `verifyingContract`, even if it is zero. */
export function declaredVerifier({ types, domain }: TypedData): Address | undefined {
  const isAddress = types.EIP712Domain?.some(({ name, type }) => name === 'verifyingContract' && type === 'address')
  return isAddress ? (domain.verifyingContract as Address) : undefined
}

/** The contract that checks the signature. A service that checks it off chain often writes the zero address. */
export function verifierOf(typedData: TypedData): Address | undefined {
  const declared = declaredVerifier(typedData)
  return declared === zeroAddress ? undefined : declared
}

/** Whether the signed domain is this one and no more: with one more member, another verifier could accept it. */
export function hasDomain({ types, domain }: TypedData, expected: Domain): boolean {
  const members = standardDomain.filter(({ name }) => name in expected)
  return (
    formatMembers(types.EIP712Domain) === formatMembers(members) &&
    Object.entries(expected).every(([key, value]) => value === 'any' || `${domain[key]}` === `${value}`)
  )
}

/** One domain for each deployment of a contract. */
export const domainsAt = (name: string, version: string, at: KnownContract['at']): Domain[] =>
  Object.entries(at).flatMap(([chainId, addresses]) =>
    addresses.map((verifyingContract) => ({ name, version, chainId: Number(chainId), verifyingContract })),
  )
