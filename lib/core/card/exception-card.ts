import type { ChangeGroup } from '../policy/changes.ts'
import type { Exception } from '../policy/exceptions.ts'
import type { Row } from './model.ts'
import { foreign } from './values.ts'

// What the owner is told of an exception before making it.

const ownList = (what: string) => `The site gets its own copy of your ${what}, which no longer follows the general one.`

function consequencesOf(exception: Exception) {
  return [
    exception.known_addresses_only === false && 'The site can ask you to call, pay or grant to any address.',
    exception.allow_unlimited_grants && 'The site can ask you to let anyone take any amount of a token.',
    exception.allow_undescribed_typed_data &&
      'The site can ask for signatures whose effect Countersign cannot tell. One could give away your funds.',
    exception.allow_unverified_readings && 'The site can ask for calls whose name may be false.',
    exception.max_slippage_bps !== undefined && 'Its trades may turn out that much worse than their simulation.',
    exception.max_trailing_bytes !== undefined && 'Its calls may end in that much data that nothing explains.',
    exception.max_lifetime_seconds !== undefined && 'Its requests may stay open that long.',
    exception.max_fee && ownList('fee caps'),
    exception.limits && ownList('spending limits'),
  ]
}

/** A change that loosens nothing only keeps refusing what another rule refused before, so it is not listed. */
export function exceptionCard(exception: Exception, groups: ChangeGroup[]) {
  const loosened = groups.flatMap(({ changes }) => changes).filter(({ loosens }) => loosens)
  const rows = loosened.flatMap(({ what, address, before, after }): Row[] => [
    { label: what, value: foreign(`${before} → ${after}`) },
    ...(address ? [{ label: 'Token', value: { type: 'address' as const, address } }] : []),
  ])
  return { rows, consequences: consequencesOf(exception).filter((text) => typeof text === 'string') }
}
