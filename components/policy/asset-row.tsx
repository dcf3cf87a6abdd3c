import type { ComponentProps, ReactElement } from 'react'
import { contractOf } from '../../lib/core/action/asset.ts'
import type { ChainAsset } from '../../lib/core/policy/comparison.ts'
import type { Unit } from '../../lib/core/policy/wording.ts'
import { nameOfChain } from '../settings/chain-select.tsx'
import { DialogButton, RowButton } from '../settings/section.tsx'
import { HexView } from '../values/value.tsx'
import type { Editing } from './draft.tsx'
import { RuleRow } from './rule-controls.tsx'

type AssetRowProps = Pick<Editing, 'chains'> & {
  place: ChainAsset
  unit: Unit
  value: ComponentProps<typeof RuleRow>['value']
  dialog: ReactElement
  onRemove: () => void
}

/** The row for a rule's amount of one asset on one chain. Its Change button opens `dialog`. */
export function AssetRow({ chains, place, unit, value, dialog, onRemove }: AssetRowProps) {
  const name = `${unit.name} on ${nameOfChain(chains, place.chain_id)}`
  const contract = contractOf(place.asset)
  const actions = (
    <>
      <DialogButton of={name} dialog={dialog}>
        Change
      </DialogButton>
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
