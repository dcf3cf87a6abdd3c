import { type Address, checksumAddress, isAddress } from 'viem'
import { parse, quote } from '../core/action/parse.ts'
import { address } from '../core/action/primitives.ts'
import { z } from '../core/action/zod.ts'
import { BlockError } from './errors.ts'

const entrySchema = z.object({
  address,
  name: z.string(),
  kind: z.enum(['account', 'watched', 'book', 'token']).default('book'),
  payments_only: z.boolean().optional(),
  symbol: z.string().optional(),
  decimals: z.int().min(0).max(77).optional(),
})

/** A `token` entry comes from a public list and not from the owner, so it can be called but not paid or approved. */
export type DirectoryEntry = z.input<typeof entrySchema>
type ParsedEntry = z.output<typeof entrySchema>

/** A `payee` gets a plain payment, a `party` gets anything else or is approved, and a `contract` is only called. */
type Role = 'payee' | 'party' | 'contract'

function mayBe(role: Role, { kind, payments_only, symbol }: ParsedEntry): boolean {
  if (role === 'contract') return !payments_only || symbol !== undefined
  return kind !== 'token' && (role === 'payee' || !payments_only)
}

const normalized = (name: string) => name.normalize().trim().replace(/\s+/g, ' ').toLowerCase()

/** Every address in a built action comes from this directory. Names must match exactly, apart from case and spacing. */
export function openDirectory(given: readonly DirectoryEntry[], account: Address, isWatched = false) {
  const listed = parse(z.array(entrySchema), given, 'directory')
  const own: ParsedEntry = { address: account, name: 'this account', kind: isWatched ? 'watched' : 'account' }
  const entries = listed.some((entry) => entry.address === account) ? listed : [own, ...listed]

  function matching(text: string, role: Role): ParsedEntry[] {
    const wanted = normalized(text)
    const exact = isAddress(wanted, { strict: false }) && checksumAddress(wanted)
    const isNamed = ({ name, symbol }: ParsedEntry) =>
      [name, symbol].some((each) => each && normalized(each) === wanted)
    const usable = entries.filter((entry) => mayBe(role, entry))
    const found = usable.filter((entry) => (exact ? entry.address === exact : isNamed(entry)))
    return [...new Map(found.map((entry) => [entry.address, entry])).values()]
  }

  const has = (text: string, role: Role) => matching(text, role).length > 0

  /** Throws unless exactly one entry matches. `what` names the field in the error. */
  function resolve(text: string, role: Role, what: string): ParsedEntry {
    const [entry, ...others] = matching(text, role)
    if (entry && others.length === 0) return entry
    if (entry) {
      const addresses = [entry, ...others].slice(0, 5).map((each) => each.address)
      throw new BlockError('AMBIGUOUS_NAME', `The ${what} ${quote(text)} could be any of ${addresses.join(', ')}.`)
    }
    if (has(text, 'payee')) {
      const message = `The ${what} ${quote(text)} is in the address book for payments only. Only the owner can allow more.`
      throw new BlockError('UNKNOWN_ADDRESS', message)
    }
    const cause = has(text, 'contract')
      ? "is only a listed token, and not in the owner's address book"
      : 'is not in the directory'
    const wayOut = role === 'payee' && !has(text, 'contract') ? ' An agent can ask for a payee with requestPayee.' : ''
    throw new BlockError('UNKNOWN_ADDRESS', `The ${what} ${quote(text)} ${cause}. Only the owner can add it.${wayOut}`)
  }

  return { entries, resolve, has }
}

export type Directory = ReturnType<typeof openDirectory>
