import { type Address, zeroAddress } from 'viem'
import { beneficiaryNamed } from '../beneficiaries.ts'
import { mentionsBridging, namesDestinationChain, notSimulated } from '../bridges.ts'
import type { Beneficiary } from '../reading.ts'
import type { Formatted } from './formats.ts'
import type { Slot, Subject } from './slots.ts'
import { type Atom, addressIn, integerIn } from './tree.ts'

// Who gains from a described call or message, and where. A descriptor may hide them, so every argument counts.

export type Shown = Formatted & { slot: Slot }

/** Bridges pad a receiver to 32 bytes, or pass it as 20. */
function payeeIn({ datum }: Atom): Address | undefined {
  const isAddress = datum.type === 'address' || (datum.type === 'bytes' && /^0x(0{24})?.{40}$/.test(datum.value))
  return isAddress ? addressIn(datum) : undefined
}

export function beneficiariesIn(atoms: Atom[], shown: Shown[]): Beneficiary[] {
  // A callee is its inner call's target, and an address that stands for the sender is nobody else.
  const passedOver = new Set(
    shown.map(({ slot, value }) => {
      if (slot.format === 'calldata') return slot.param('callee')
      return slot.atom.datum.type === 'address' && value?.type === 'text' && value.text === 'Sender'
        ? slot.atom
        : undefined
    }),
  )
  const byName = atoms.flatMap((atom) => {
    const address = passedOver.has(atom) ? undefined : payeeIn(atom)
    return address ? beneficiaryNamed(atom.name, address) : []
  })
  const byLabel = shown.flatMap(({ slot: { atom, label, format, params }, value }) => {
    if (format === 'tokenTicker' || `${params.types}` === 'token') return []
    const address = value?.type === 'address' ? value.address : payeeIn(atom)
    if (!address || address === zeroAddress || passedOver.has(atom)) return []
    const [named] = beneficiaryNamed(atom.name, address)
    return named ? [named] : beneficiaryNamed(label, address)
  })
  return [...byName, ...byLabel]
}

export function deliveryCautions(atoms: Atom[], shown: Shown[], intent: string, { container }: Subject): string[] {
  const isAway = ({ name, datum }: Atom) => {
    const id = namesDestinationChain(name) ? integerIn(datum) : undefined
    // A bridge's own numbering of domains starts at zero.
    return id !== undefined && id !== BigInt(container.chainId) && (id !== 0n || /domain/i.test(name))
  }
  const crosses =
    mentionsBridging(intent) || atoms.some(isAway) || shown.some(({ elsewhere }) => elsewhere !== undefined)
  return crosses ? [notSimulated] : []
}
