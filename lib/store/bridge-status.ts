import { announceChange } from './changes.ts'

/** `cause` is absent where no host is installed, which is no fault. */
export type BridgeStatus = { isUp: boolean; cause?: string }

let status: BridgeStatus = { isUp: false }

export const bridgeStatus = () => status

export function setBridgeStatus(next: BridgeStatus): void {
  if (next.isUp === status.isUp && next.cause === status.cause) return
  status = next
  announceChange()
}
