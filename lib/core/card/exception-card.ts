import type { UnknownAddress } from '../action/refusal.ts'
import type { ChangeGroup } from '../policy/changes.ts'
import type { Exception } from '../policy/exceptions.ts'
import { switches } from '../policy/wording.ts'
import type { Row, Warning } from './model.ts'
import { type KnownAddresses, partyWarnings, roleRow } from './parties.ts'
import { foreign } from './values.ts'

// What the owner is told of an exception, or of entries in the address book, before making them.

const ownList = (what: string) => `The site gets its own copy of your ${what}, which no longer follows the general one.`

function consequencesOf(exception: Exception) {
  return [
    exception.allow_unlimited_grants && 'The site can ask you to let anyone take any amount of a token.',
    exception.allow_undescribed_typed_data &&
      'The site can ask for signatures whose effect Countersign cannot tell. One could give away your funds.',
    exception.allow_unverified_readings && 'The site can ask for calls whose name may be false.',
    exception.allow_unknown_functions && 'The site can ask a guarded account for calls that Countersign cannot read.',
    exception.max_slippage_bps !== undefined && 'Its trades may turn out that much worse than their simulation.',
    exception.max_trailing_bytes !== undefined && 'Its calls may end in that much data that nothing explains.',
    exception.max_lifetime_seconds !== undefined && 'Its requests may stay open that long.',
    exception.max_fee && ownList('fee caps'),
    exception.limits && ownList('spending limits'),
  ]
}

/** Another rule can turn this one off, and then comparing its own values does not tell what changes for the site. */
const unverifiedTitle = switches.allow_unverified_readings.title

function unverifiedRows({ allow_unverified_readings: isAllowed }: Exception): Row[] {
  if (isAllowed === undefined) return []
  const text = isAllowed ? 'Refused → Allowed' : 'Stay refused, even if you allow them for other sites'
  return [{ label: unverifiedTitle, value: { type: 'text', text } }]
}

export function exceptionCard(exception: Exception, groups: ChangeGroup[]) {
  const changes = groups.flatMap(({ changes }) => changes).filter(({ what }) => what !== unverifiedTitle)
  const rows = changes.flatMap(({ what, address, before, after }): Row[] => [
    { label: what, value: foreign(`${before} → ${after}`) },
    ...(address ? [{ label: 'Token', value: { type: 'address' as const, address } }] : []),
  ])
  const consequences = consequencesOf(exception).filter((text) => typeof text === 'string')
  return { rows: [...rows, ...unverifiedRows(exception)], consequences }
}

const strangerCaution = 'The requester may have been misled. Check each address that no list names by another route.'

/** An entry's `name` is the one that a bundled list gives its address. */
export function addressesCard(known: KnownAddresses, unknown: UnknownAddress[]) {
  const entries = unknown.map(({ address, role }) => ({
    address,
    name: known.directory.get(address)?.name,
    row: roleRow(known, role, address),
  }))
  const strangers = entries.filter(({ name }) => name === undefined).map(({ address }) => address)
  const reach = 'Every site and agent can ask you to call, pay or grant to an address in your book.'
  const caution: Warning = { text: strangers.length > 0 ? `${strangerCaution} ${reach}` : reach, tone: 'caution' }
  return { entries, warnings: [...partyWarnings(known, strangers), caution] }
}

export type AddressesCard = ReturnType<typeof addressesCard>
