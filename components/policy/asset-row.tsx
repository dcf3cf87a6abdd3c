import type { ComponentProps, VNode } from 'preact'
import { contractOf } from '../../lib/action/asset.ts'
import type { Place } from '../../lib/policy/comparison.ts'
import type { Unit } from '../../lib/policy/wording.ts'
import { nameOfChain } from '../settings/chain-select.tsx'
import { Opener, RowButton } from '../settings/section.tsx'
import { HexView } from '../values/value.tsx'
import type { Editing } from './draft.ts'
import { RuleRow } from './parts.tsx'

type AssetRowProps = Pick<Editing, 'chains'> & {
  place: Place
  unit: Unit
  value: ComponentProps<typeof RuleRow>['value']
  dialog: VNode
  onRemove: () => void
}

/** An amount that a rule sets for one asset on one chain. `dialog` changes it. */
export function AssetRow({ chains, place, unit, value, dialog, onRemove }: AssetRowProps) {
  const name = `${unit.name} on ${nameOfChain(chains, place.chain_id)}`
  const contract = contractOf(place.asset)
  const actions = (
    <>
      <Opener of={name} dialog={dialog}>
        Change
      </Opener>
      <RowButton of={name} onClick={onRemove}>
        Remove
      </RowButton>
    </>
  )
  return (
    <RuleRow name={name} value={value} actions={actions}>
      {contract ? <HexView hex={contract} /> : 'Fees included.'}
    </RuleRow>
  )
}
