import { announceChange } from '../../platform/changes.ts'

// The bridge's in-memory state. It need not be stored, because it describes connections that end with the worker.

/** The requests to pair that wait for the owner. */
export const waitingToPair = new Set<string>()

/** Whether the native host is listening. A host that is not installed is not an error, so it has no `cause`. */
export type BridgeStatus = { isUp: boolean; cause?: string }

let status: BridgeStatus = { isUp: false }

export const bridgeStatus = () => status

export function setBridgeStatus(next: BridgeStatus): void {
  if (next.isUp === status.isUp && next.cause === status.cause) return
  status = next
  announceChange()
}
