import { hashDomain, hashStruct, sha256 } from 'viem'
import type { Device } from '../action/device.ts'
import { type DeviceStep, digestOfStep, stepsOf } from '../action/device-steps.ts'
import type { Signable } from '../action/signable.ts'
import type { Card, Row } from './model.ts'
import { textRow } from './values.ts'

// What a device's own screen can show of a request, so that the owner can compare the two.

const hexRow = (label: string, hex: `0x${string}`): Row => ({ label, value: { type: 'hex', hex } })

export function digestRows(step: DeviceStep): Row[] {
  if (step.kind === 'transaction') return [hexRow('Unsigned transaction hash', digestOfStep(step))]
  if (step.kind === 'text') return [hexRow('Message SHA-256', sha256(step.bytes))]
  if (step.kind === 'authorization') {
    const { address, chainId, nonce } = step
    return [
      { label: 'Delegate to', value: { type: 'address', address } },
      textRow('On chain', chainId),
      textRow('Nonce', nonce),
    ]
  }
  const { domain, types, primaryType, message: data } = step.typedData
  return [
    hexRow('Domain hash', hashDomain({ domain, types })),
    ...(primaryType === 'EIP712Domain' ? [] : [hexRow('Message hash', hashStruct({ types, primaryType, data }))]),
  ]
}

export function withDevice(card: Card, kind: Device['kind'], payload: Signable): Card {
  const steps = stepsOf(payload).map((step) =>
    step.kind === 'pending'
      ? [textRow('Unsigned transaction hash', 'Shown once the authorisation is signed')]
      : digestRows(step),
  )
  // ERC-4527 has no request for an authorisation, so a QR signer cannot turn the guard on.
  const edits = kind === 'qr' ? { ...card.edits, guard: undefined } : card.edits
  return { ...card, edits, signer: { kind, steps } }
}

export const asWatchOnly = (card: Card): Card => ({
  ...card,
  edits: { ...card.edits, guard: undefined },
  signer: { kind: 'watch' },
})
