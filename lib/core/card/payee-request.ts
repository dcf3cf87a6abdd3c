import type { Address } from 'viem'
import { searchable } from '../action/user-input.ts'
import type { Row, Warning } from './model.ts'
import { type KnownAddresses, partyRow, partyWarnings } from './parties.ts'
import { foreign } from './values.ts'

type Named = { address: Address; name: string }

/** A thief's first try is the name of someone whom the owner already pays. */
function namesakeWarnings({ directory }: KnownAddresses, asked: Named, rivals: Named[]): Warning[] {
  const wanted = searchable(asked.name)
  const isNamesake = ({ address, name }: Named) => address !== asked.address && searchable(name) === wanted
  const namesakes = [...directory]
    .flatMap(([address, { name, token, source }]) =>
      [name, ...(token ? [token.symbol] : [])].map((name) => ({ address, name, source })),
    )
    .filter(isNamesake)
  const known = namesakes.find(({ source }) => source !== 'token' && source !== 'contract')
  if (known) {
    const text = `“${known.name}” is already the name of another address. If they have changed address, ask them in a way that you trust. The one that you know is ${known.address}`
    return [{ text, tone: 'danger' }]
  }
  const rival = rivals.find(isNamesake)
  if (rival) return [{ text: `Another request gives this name to ${rival.address}`, tone: 'danger' }]
  return namesakes.slice(0, 1).map(({ name, source }) => ({
    text: `“${name}” is also the name of a listed ${source}, which this address is not.`,
    tone: 'caution',
  }))
}

/** What the inbox shows of an agent's request for a payee. `rivals` are the requests that wait on the same chain. */
export function payeeRequestCard(known: KnownAddresses, asked: Named & { note?: string }, rivals: Named[]) {
  const { address, name, note } = asked
  const rows: Row[] = [
    { label: 'Name (not verified)', value: foreign(name) },
    partyRow(known, 'Address', address),
    ...(note ? [{ label: 'Note (not verified)', value: foreign(note) }] : []),
  ]
  return { rows, warnings: [...partyWarnings(known, [address]), ...namesakeWarnings(known, asked, rivals)] }
}
