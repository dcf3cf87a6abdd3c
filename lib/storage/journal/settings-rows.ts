import type { Row } from '../../core/card/model.ts'
import { foreign, formatAmount, formatTime, textRow } from '../../core/card/values.ts'
import type { RecordName } from '../schema.ts'
import type { JournalEntry } from './entry.ts'
import type { Naming } from './naming.ts'

// What the timeline says of a change to the settings. Fields that an older version did not record are left out.

const maxListed = 20

const recordNames: Record<RecordName, string> = {
  vault: 'Your keys',
  policy: 'The policy',
  revisions: 'The count of changes to the settings',
  chains: 'The chains',
  preferences: 'The preferences',
  tokens: 'The tokens that you added',
  nfts: 'The NFTs that you added or hid',
  bridge: "The bridge's name for this wallet",
  confirmed: 'The settings that a passkey confirmed',
  'used approvals': 'The approvals that were used',
  guards: 'The list of guarded accounts',
  coapprovals: 'The approvals that you gave',
}

const chainChanges = { added: 'Added', edited: 'Edited', removed: 'Removed' }

function listOf<Item>(items: Item[] = [], noun: string, rowOf: (item: Item) => Row): Row[] {
  const total = items.length > maxListed ? [textRow('In all', `${formatAmount(items.length)} ${noun}`)] : []
  return [...items.slice(0, maxListed).map(rowOf), ...total]
}

function bookRows(naming: Naming, { entries }: JournalEntry): Row[] {
  return listOf(entries, 'addresses', ({ chain_id, address, name, was, payments_only }) => ({
    label: name ?? 'Address',
    value: { type: 'address', address },
    remarks: [
      `on ${naming.chain(chain_id)}`,
      ...(was ? [`was ${was}`] : []),
      ...(payments_only ? ['payments only'] : []),
    ].map((text) => ({ text, tone: 'plain' })),
  }))
}

function payeeRows(naming: Naming, { payee }: JournalEntry): Row[] {
  if (!payee) return []
  return [
    { label: 'Name (not verified)', value: foreign(payee.name) },
    { label: 'Address', value: { type: 'address', address: payee.address } },
    textRow('Chain', naming.chain(payee.chain_id)),
  ]
}

function chainRows(naming: Naming, { chains, chain_ids }: JournalEntry): Row[] {
  if (chains) return chains.map(({ id, name, change }) => textRow(chainChanges[change], `${name} (${id})`))
  return (chain_ids ?? []).map((id) => textRow('Chain', naming.chain(id)))
}

function accessRows(naming: Naming, { accounts, passkeys, under_passkey = [] }: JournalEntry): Row[] {
  return [
    ...(accounts ?? []).map((each) => ({ label: 'Can see', value: naming.address(each) })),
    ...(accounts?.length === 0 ? [textRow('Can see', 'No account')] : []),
    ...(passkeys ?? []).map(({ name }) => ({ label: 'Passkey', value: foreign(name) })),
    ...(passkeys?.length === 0 ? [textRow('Passkeys', 'None')] : []),
    ...under_passkey.map((each) => ({ label: 'Under passkey', value: naming.address(each) })),
  ]
}

export function settingsRows(naming: Naming, entry: JournalEntry): Row[] {
  const { event, kind, lessons, ids, record, by_ms, created_at, through, through_hash, look_ups } = entry
  return [
    ...(created_at ? [textRow('Backup made', formatTime(Math.floor(Date.parse(created_at) / 1000)))] : []),
    ...(event === 'secret_revealed'
      ? [textRow('Shown', kind === 'key' ? 'Its private key' : 'Its recovery phrase')]
      : []),
    ...accessRows(naming, entry),
    ...chainRows(naming, entry),
    ...bookRows(naming, entry),
    ...payeeRows(naming, entry),
    ...listOf(lessons, 'decoders', ({ name }) => ({ label: 'Decoder', value: foreign(name) })),
    ...(ids && !lessons ? [textRow('Decoders', formatAmount(ids.length))] : []),
    ...(look_ups ? [textRow('Look-ups', look_ups.allowed ? 'On' : 'Off'), textRow('Server', look_ups.server)] : []),
    ...(through ? [textRow('Entries', `up to ${formatAmount(through)}`)] : []),
    ...(through_hash ? [{ label: 'Hash of the last', value: { type: 'hex' as const, hex: through_hash } }] : []),
    ...(record ? [textRow('Setting', recordNames[record])] : []),
    ...(by_ms ? [textRow('By', `${formatAmount(Math.ceil(by_ms / 60_000))} min`)] : []),
  ]
}
