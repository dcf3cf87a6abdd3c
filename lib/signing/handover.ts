import type { Address, Hex } from 'viem'
import type { Device } from '../core/action/device.ts'
import { type DeviceStep, stepsOf, verifiedSignature } from '../core/action/device-steps.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { digestRows, fieldRows } from '../core/card/device.ts'
import type { Row } from '../core/card/model.ts'
import type { Currency } from '../core/card/values.ts'
import { type Header, payloadOf } from '../keys/payload.ts'
import { announceChange } from '../platform/changes.ts'
import { sessionValue } from '../platform/session.ts'
import { actionOf, type ReviewIn } from '../storage/review.ts'

// An approved review of a device's account waits here while the device signs. Its approval is not yet consumed, so
// nothing is counted or sent, and a rejection or an expiry ends it as it would end any open review.

/**
 * The signatures are in session storage, which outlasts the worker and never reaches the disk: until the last checks
 * have passed, they must not be kept.
 */
export type Handover = { device: Device; steps: number; signatures: Hex[]; hasBaseFee: boolean }

/** By review id. */
export const handovers = sessionValue<Record<string, Handover>>('handovers', {})

export const handoverOf = async (id: string) => (await handovers.get())[id]

export const isAwaitingDevice = (handover: Handover | undefined) =>
  handover !== undefined && handover.signatures.length < handover.steps

export const forgetHandover = (id: string) => handovers.update(({ [id]: _, ...others }) => others)

async function store(id: string, handover: Handover): Promise<void> {
  await handovers.update((all) => ({ ...all, [id]: handover }))
  announceChange()
}

/** Every check of the approval must have passed. */
export function handOver(review: ReviewIn<'approved'>, device: Device, pinned: Header | undefined): Promise<void> {
  const steps = stepsOf(payloadOf(review, pinned)).length
  return store(review.id, { device, steps, signatures: [], hasBaseFee: pinned?.baseFee !== undefined })
}

/** What the window carries to the device. `index` counts from 0, and `fields` and `digests` are what the device's screen can show. */
export type DeviceRequest = {
  request: string
  account: Address
  chainId: number
  device: Device
  index: number
  steps: number
  step: DeviceStep
  fields: Row[]
  digests: Row[]
}

/** The review's UUID, ending in the step's number. So a code that was scanned before the browser restarted still counts. */
const requestIdOf = ({ id }: ReviewIn<'approved'>, { signatures }: Handover) =>
  id.slice(0, -3) + signatures.length.toString(16).padStart(3, '0')

function dueStep(review: ReviewIn<'approved'>, { signatures, hasBaseFee }: Handover): DeviceStep {
  const action = actionOf(review)
  const pinned = action && { hash: action.state_block_hash, baseFee: hasBaseFee ? 0n : undefined }
  const step = stepsOf(payloadOf(review, pinned), signatures)[signatures.length]
  if (!step || step.kind === 'pending') throw new Error('No step is due.')
  return step
}

export function deviceRequestOf(review: ReviewIn<'approved'>, handover: Handover, currency: Currency): DeviceRequest {
  const { device, steps, signatures } = handover
  const [{ account, chainId }, step] = [review, dueStep(review, handover)]
  const shown = { fields: fieldRows(step, currency), digests: digestRows(step, device.kind) }
  return {
    request: requestIdOf(review, handover),
    account,
    chainId,
    device,
    index: signatures.length,
    steps,
    step,
    ...shown,
  }
}

/** Keeps a signature of the step that is due. Any other changes nothing, so the owner can try again. */
export async function addSignature(review: ReviewIn<'approved'>, request: string, given: Hex): Promise<void> {
  const handover = await handoverOf(review.id)
  if (!handover || !isAwaitingDevice(handover)) throw invalidParams('This request is not waiting for a device.')
  if (request !== requestIdOf(review, handover)) {
    throw invalidParams(
      'That signature answers an earlier request or another step, and was not used. Sign this one on your device.',
    )
  }
  const signature = verifiedSignature(dueStep(review, handover), review.account, given)
  if (!signature) {
    throw invalidParams(
      "That is not this account's signature of what you approved, so it was not used. Check that the device holds this account, with the same passphrase, and sign again.",
    )
  }
  await store(review.id, { ...handover, signatures: [...handover.signatures, signature] })
}
