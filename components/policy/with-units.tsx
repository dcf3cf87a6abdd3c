import type { ReactNode } from 'react'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import type { Threshold } from '../../lib/core/policy/document.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Loaded } from '../ui/loaded.tsx'

type ChainAsset = Pick<Threshold, 'chain_id' | 'asset'>
type Unit = OwnerResult<'policy.units'>[number]
type Props<Row> = { rows: Row[]; children(row: Row, unit: Unit, index: number): ReactNode }

/** Loads the symbol and decimals of each row's asset, then renders the rows. It shows an error if the query fails. */
export function WithUnits<Row extends ChainAsset>({ rows, children }: Props<Row>) {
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
