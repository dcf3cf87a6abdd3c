import type { Address, Hex } from 'viem'
import type { Device } from '../../lib/core/action/device.ts'
import type { Json } from '../../lib/core/action/json.ts'
import type { DeviceRequest } from '../../lib/signing/handover.ts'

// What each kind of device implements: one component that pairs, and one that signs.

export const deviceNames: Record<Device['kind'], string> = { ledger: 'Ledger', qr: 'QR signer' }

export type DeviceAccount = { address: Address; signer: Device }

export type PairingProps = {
  /** The addresses that the wallet signs for already. */
  held: Address[]
  onChosen(accounts: DeviceAccount[]): Promise<unknown>
}

export type SigningProps = {
  /** The step that is due. The component stays mounted when the next step takes its place. */
  request: Json<DeviceRequest>
  /** Gives the worker a signature, with the id of the request that it answers. It rejects if the worker refuses it. */
  deliver(request: string, signature: Hex): Promise<unknown>
  /** The place beside Reject, for a button that must stay in view. */
  footer: HTMLElement | null
}
