import type { Chain } from '../../lib/chain/rpc/chain.ts'
import { Select } from '../ui/field.tsx'

export const nameOfChain = (chains: Chain[], id: number) =>
  chains.find((chain) => chain.id === id)?.name ?? `Chain ${id}`

type ChainSelectProps = { chains: Chain[]; hint?: string; value: number; onChange: (id: number) => void }

export function ChainSelect({ chains, onChange, ...rest }: ChainSelectProps) {
  return (
    <Select label="Chain" onChange={({ currentTarget: target }) => onChange(Number(target.value))} {...rest}>
      {chains.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </Select>
  )
}
