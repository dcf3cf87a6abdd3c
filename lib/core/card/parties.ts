import { type Address, zeroAddress } from 'viem'
import { contractOf } from '../action/asset.ts'
import type { Beneficiary, Reading } from '../decode/reading.ts'
import type { Listing } from '../policy/directory.ts'
import { inDetails } from './lines.ts'
import type { Remark, Row, Warning } from './model.ts'
import { addressValue, type DisplayContext } from './values.ts'

/** What the wallet knows, apart from the request, when it builds a card. */
export type CardContext = DisplayContext & {
  chain: string
  /** Set if another wallet will sign the request, and this one only approves it. */
  isForApprover?: boolean
  /** Everyone whom the owner has paid or granted to. */
  familiar: ReadonlySet<Address>
  /** The address book of every chain. */
  booked?: Address[]
  /** Others may imitate these. Watching one vouches for nothing, so it may be a look-alike itself. */
  watched?: Address[]
}

/** Whose assets move. */
export const subjectOf = ({ isForApprover }: CardContext) => (isForApprover ? 'They' : 'You')

const sourceRemarks: Record<Listing['source'], Remark> = {
  account: { text: 'your account', tone: 'good' },
  watched: { text: 'watch-only', tone: 'plain' },
  deployment: { text: 'deployed by you', tone: 'plain' },
  book: { text: 'in your address book', tone: 'good' },
  payee: { text: 'a payee in your address book', tone: 'good' },
  token: { text: 'a listed token', tone: 'plain' },
  contract: { text: 'a listed contract', tone: 'plain' },
}

export const endsOf = (address: Address) => (address.slice(2, 5) + address.slice(-3)).toLowerCase()

export type KnownAddresses = Pick<CardContext, 'directory' | 'familiar' | 'booked' | 'watched'>

/** Finds a known address with the same first and last digits, which is how address poisoning fools people. */
function lookalikeOf(
  { directory, familiar, booked = [], watched = [] }: KnownAddresses,
  address: Address,
): Address | undefined {
  if (directory.has(address) || booked.includes(address)) return undefined
  const ends = endsOf(address)
  return [...directory.keys(), ...booked, ...familiar, ...watched].find(
    (known) => known !== address && endsOf(known) === ends,
  )
}

export function partyRemarks(context: KnownAddresses, address: Address): Remark[] {
  const listing = context.directory.get(address)
  if (listing) return [sourceRemarks[listing.source]]
  if (lookalikeOf(context, address)) return [{ text: 'looks like another address', tone: 'danger' }]
  if (context.familiar.has(address)) return [{ text: 'used before', tone: 'plain' }]
  return [{ text: 'first time in Countersign', tone: 'caution' }]
}

export function partyRow(context: KnownAddresses, label: string, address: Address): Row {
  return { label, value: addressValue(context, address), remarks: partyRemarks(context, address) }
}

export const partyLabels = { recipient: 'Recipient', spender: 'Spender', contract: 'Contract', unknown: 'Other party' }

export function roleRow(context: KnownAddresses, role: keyof typeof partyLabels, address: Address): Row {
  return { ...partyRow(context, partyLabels[role], address), ...(role !== 'unknown' && { role }) }
}

/** A token needs no row in the first view as the contract, because its amount there already says which it is. */
export function contractRows(context: KnownAddresses, contracts: Address[], amounts: Row[]): Row[] {
  const figures = amounts
    .flatMap(({ lines = [] }) => lines)
    .flatMap((line) => (line.kind === 'amount' ? [line.figure] : []))
  const isShown = (contract: Address) => figures.some(({ asset }) => asset && contractOf(asset) === contract)
  return [...new Set(contracts)].flatMap((contract) => {
    const row = roleRow(context, 'contract', contract)
    return isShown(contract) ? inDetails(row) : [row]
  })
}

/** The parties that get a row. One of unknown role needs none if it has a name, or if the summary shows it. */
export function listedParties({ directory }: KnownAddresses, { beneficiaries, summary = [] }: Reading): Beneficiary[] {
  const shown = new Set(summary.flatMap(({ value }) => (value.type === 'address' ? [value.address] : [])))
  return beneficiaries.filter(
    ({ role, address }) => role !== 'unknown' || !(directory.has(address) || shown.has(address)),
  )
}

export function partyWarnings(context: KnownAddresses, addresses: Address[]): Warning[] {
  return [...new Set(addresses)].flatMap((address): Warning[] => {
    const known = address === zeroAddress ? undefined : lookalikeOf(context, address)
    if (!known) return []
    const name = context.directory.get(known)?.name ?? 'the address that you know'
    const text = `This is not ${name}. Thieves plant addresses that start and end alike. This request has ${address} and the real one is ${known}`
    return [{ text, tone: 'danger' }]
  })
}
