import { checksumAddress, type Hex, hashDomain, hashStruct, parseTransaction, zeroAddress } from 'viem'
import type { Device } from '../action/device.ts'
import { type DeviceStep, digestOfStep, stepsOf } from '../action/device-steps.ts'
import { delegate } from '../action/guard/contracts.ts'
import type { TypedData } from '../action/hash.ts'
import type { Signable } from '../action/signable.ts'
import type { Card, Row } from './model.ts'
import { type Currency, formatAmount, textRow } from './values.ts'

// What a device's own screen can show of a request, so that the owner can compare the two. The labels are those of
// Ledger's Ethereum app. ERC-4527 does not say what a QR signer shows.

const hexRow = (label: string, hex: Hex): Row => ({ label, value: { type: 'hex', hex } })

const remarked = (row: Row, text: string): Row => ({ ...row, remarks: [{ text, tone: 'plain' }] })

/** With the domain as the primary type, the digest covers no message. */
export const typedDataHashes = ({ domain, types, primaryType, message: data }: TypedData) => ({
  domainHash: hashDomain({ domain, types }),
  messageHash: primaryType === 'EIP712Domain' ? undefined : hashStruct({ types, primaryType, data }),
})

function authorizationRows({ address, chainId, nonce }: Extract<DeviceStep, { kind: 'authorization' }>): Row[] {
  const network = (label: string) =>
    remarked(textRow(label, `Chain ${chainId}`), 'A Ledger shows its name, if it knows one.')
  const nonceRow = remarked(textRow('Nonce', nonce), 'A Ledger shows it if its “Nonce” setting is on.')
  if (address === zeroAddress) return [network('Revoke on network'), nonceRow]
  // The app shows a delegate's name in place of its address.
  const name = address === delegate.address ? delegate.name : undefined
  return [{ label: 'Delegate to', value: { type: 'address', address, name } }, network('Delegate on network'), nonceRow]
}

function hashRows(step: Exclude<DeviceStep, { kind: 'authorization' }>): Row[] {
  if (step.kind === 'transaction') return [hexRow('Transaction hash', digestOfStep(step))]
  if (step.kind === 'text') return [hexRow('Message hash', digestOfStep(step))]
  const { domainHash, messageHash } = typedDataHashes(step.typedData)
  return [hexRow('Domain hash', domainHash), ...(messageHash ? [hexRow('Message hash', messageHash)] : [])]
}

/** What the owner must know to find the hashes on the device, and not to take one for a transaction's id. */
function adviceOn(step: DeviceStep, kind: Device['kind']): string {
  const isTransaction = step.kind === 'transaction'
  const advice = isTransaction ? ['Taken before signing, so an explorer will show another.'] : []
  if (kind === 'qr') advice.push('Not every QR signer shows hashes.')
  else if (!isTransaction || parseTransaction(step.unsigned).data === undefined) {
    advice.push('If the Ledger leaves a hash out, turn on its “Transaction hash” setting.')
  }
  return advice.join(' ')
}

export function digestRows(step: DeviceStep, kind: Device['kind']): Row[] {
  if (step.kind === 'authorization') return authorizationRows(step)
  return hashRows(step).map((row, index, { length }) =>
    index === length - 1 ? remarked(row, adviceOn(step, kind)) : row,
  )
}

/** A transaction's own fields, which most devices spell out. The card has what the transaction does. */
export function fieldRows(step: DeviceStep, currency: Currency): Row[] {
  if (step.kind !== 'transaction') return []
  const { to, value = 0n, gas = 0n, maxFeePerGas, gasPrice = 0n } = parseTransaction(step.unsigned)
  const inCurrency = (label: string, amount: bigint): Row => ({
    label,
    value: { type: 'amount', number: formatAmount(amount, currency.decimals), unit: currency.symbol },
  })
  return [
    to ? { label: 'To', value: { type: 'address', address: checksumAddress(to) } } : textRow('To', 'A new contract'),
    inCurrency('Amount', value),
    inCurrency('Max fees', gas * (maxFeePerGas ?? gasPrice)),
  ]
}

export function withDevice(card: Card, kind: Device['kind'], payload: Signable): Card {
  const steps = stepsOf(payload).map((step) =>
    step.kind === 'pending'
      ? [textRow('Transaction hash', 'Shown once the authorisation is signed')]
      : digestRows(step, kind),
  )
  // ERC-4527 has no request for an authorisation, so a QR signer cannot turn the guard on.
  const edits = kind === 'qr' ? { ...card.edits, guard: undefined } : card.edits
  return { ...card, edits, signer: { kind, steps } }
}

/** Edits change what would be signed, so a card that is never signed has none. */
export const asWatchOnly = (card: Card): Card => ({
  ...card,
  rows: card.rows.map((row) => (row.role === 'signer' ? { ...row, label: 'From' } : row)),
  edits: { allowances: [] },
  signer: { kind: 'watch' },
})
