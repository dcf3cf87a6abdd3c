import { searchable } from '../../lib/core/action/user-input.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Notice } from '../ui/notice.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'

/** An account has its name on every chain, so it has no `chain_id`. */
type Named = { name: string; address: string; chain_id?: number }

const isSameAddress = (one: Named, other: Named) =>
  searchable(one.address).slice(-40) === searchable(other.address).slice(-40)
const sharesChain = (one: Named, other: Named) => !one.chain_id || !other.chain_id || one.chain_id === other.chain_id

/** Warns if any of `added` would have the name of another address, in the book, among the accounts or in `added`. */
export function Namesakes({ added }: { added: Named[] }) {
  const [book, own] = [useOwnerQuery('book.list', {}), useOwnerQuery('accounts.list', {})]
  if (book.state !== 'ready' || own.state !== 'ready') return null
  const keyOf = ({ chain_id, address }: Named) => `${chain_id} ${address}`
  const renamed = new Set(added.map(keyOf))
  const held: Named[] = [...own.data.accounts, ...book.data]
  const byName = Map.groupBy([...held.filter((each) => !renamed.has(keyOf(each))), ...added], ({ name }) =>
    searchable(name),
  )
  const others = added.flatMap(
    (each) =>
      byName.get(searchable(each.name))?.find((other) => sharesChain(each, other) && !isSameAddress(each, other)) ?? [],
  )
  const [first] = others
  if (!first || searchable(first.name) === '') return null
  const more = new Set(others.map(({ name }) => searchable(name))).size - 1
  const text = `“${first.name}” is also the name of ${first.address}. Cards will show both under this name, so only the address will tell them apart.`
  return (
    <Notice tone="caution" role="status">
      <UntrustedText text={more > 0 ? `${text} The same goes for ${more} more of these names.` : text} />
    </Notice>
  )
}
