import { type Address, zeroAddress } from 'viem'
import type { Listing } from '../policy/directory.ts'
import type { Remark, Row, Warning } from './model.ts'
import { addressValue, type Vocabulary } from './values.ts'

/** What a card is drawn against, besides the request. */
export type CardContext = Vocabulary & {
  chain: string
  /** Everyone whom the owner has paid or granted to. */
  familiar: ReadonlySet<Address>
  /** The address book of every chain. */
  booked?: Address[]
}

const sourceRemarks: Record<Listing['source'], Remark> = {
  account: { text: 'your account', tone: 'good' },
  deployment: { text: 'deployed by you', tone: 'plain' },
  book: { text: 'in your address book', tone: 'good' },
  token: { text: 'a listed token', tone: 'plain' },
  contract: { text: 'a listed contract', tone: 'plain' },
}

const endsOf = (address: Address) => (address.slice(2, 5) + address.slice(-3)).toLowerCase()

type Acquaintance = Pick<CardContext, 'directory' | 'familiar' | 'booked'>

/** Address poisoning relies on people reading only the ends. */
function lookalikeOf({ directory, familiar, booked = [] }: Acquaintance, address: Address): Address | undefined {
  if (directory.has(address) || booked.includes(address)) return undefined
  const ends = endsOf(address)
  return [...directory.keys(), ...booked, ...familiar].find((known) => known !== address && endsOf(known) === ends)
}

export function partyRemarks(context: CardContext, address: Address): Remark[] {
  const listing = context.directory.get(address)
  if (listing) return [sourceRemarks[listing.source]]
  if (lookalikeOf(context, address)) return [{ text: 'looks like another address', tone: 'danger' }]
  if (context.familiar.has(address)) return [{ text: 'used before', tone: 'plain' }]
  return [{ text: 'first time: never seen before', tone: 'caution' }]
}

export function partyRow(context: CardContext, label: string, address: Address): Row {
  return { label, value: addressValue(context, address), remarks: partyRemarks(context, address) }
}

export function partyWarnings(context: Acquaintance, addresses: Address[]): Warning[] {
  return [...new Set(addresses)].flatMap((address): Warning[] => {
    const known = address === zeroAddress ? undefined : lookalikeOf(context, address)
    if (!known) return []
    const name = context.directory.get(known)?.name ?? 'an address that you know'
    const text = `${address} starts and ends like ${name} (${known}), but is a different address. Thieves plant such look-alikes.`
    return [{ text, tone: 'danger' }]
  })
}
