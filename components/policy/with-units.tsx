import type { ComponentChildren } from 'preact'
import type { OwnerResult } from '../../lib/owner/dispatch.ts'
import type { Threshold } from '../../lib/policy/document.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Loaded } from '../ui/loaded.tsx'

type Place = Pick<Threshold, 'chain_id' | 'asset'>
type Unit = OwnerResult<'policy.units'>[number]
type Props<Row> = { rows: Row[]; children(row: Row, unit: Unit, index: number): ComponentChildren }

/** Draws each amount of a rule once its asset's unit is known, and says so if that cannot be read. */
export function WithUnits<Row extends Place>({ rows, children }: Props<Row>) {
  const query = useOwnerQuery('policy.units', { places: rows.map(({ chain_id, asset }) => ({ chain_id, asset })) })
  if (query.state !== 'ready') {
    return (
      <li className="rule-wait">
        <Loaded query={query}>{() => null}</Loaded>
      </li>
    )
  }
  return rows.map((row, index) => query.data[index] && children(row, query.data[index], index))
}
