import type { ContextModule } from '@ledgerhq/context-module'
import {
  type Command,
  type DeviceActionState,
  DeviceActionStatus,
  type DeviceManagementKit,
  type DiscoveredDevice,
  isSuccessCommandResult,
} from '@ledgerhq/device-management-kit'
import { SignerEthBuilder } from '@ledgerhq/device-signer-kit-ethereum'
import { lastValueFrom, type Observable } from 'rxjs'
import { bytesToHex, type Hex, hexToBytes } from 'viem'

// One connection of Ledger's kit, as promises.

/** The kit's own context module posts each request, and a report of each signature, to Ledger's servers. */
const noContext: ContextModule = {
  getContexts: async () => [],
  getFieldContext: () => Promise.reject(new Error('No context is loaded.')),
  getTypedDataFilters: async () => ({ type: 'error', error: new Error('No context is loaded.') }),
  report: async () => {},
}

export async function outputOf<Output>(action: {
  observable: Observable<DeviceActionState<Output, unknown, unknown>>
}): Promise<Output> {
  const state = await lastValueFrom(action.observable)
  if (state.status === DeviceActionStatus.Completed) return state.output
  throw state.status === DeviceActionStatus.Error ? state.error : new Error('The action was stopped.')
}

export async function connect(dmk: DeviceManagementKit, device: DiscoveredDevice) {
  const sessionId = await dmk.connect({ device })
  // Stopped before its first poll, the kit never learns the app's version. It then does not make a Stax or Flex offer
  // Transaction Check, which cannot work without Ledger's servers.
  dmk.disableDeviceSessionRefresher({ sessionId, blockerId: 'countersign' })
  return {
    signer: new SignerEthBuilder({ dmk, sessionId }).withContextModule(noContext).build(),
    async send<Data, Args, Codes>(command: Command<Data, Args, Codes>, abortTimeout?: number): Promise<Data> {
      const result = await dmk.sendCommand({ sessionId, command, abortTimeout })
      if (isSuccessCommandResult(result)) return result.data
      throw result.error
    },
    /** For the commands of the Ethereum app that the kit does not export. */
    async exchange(apdu: Hex): Promise<Uint8Array> {
      const { statusCode, data } = await dmk.sendApdu({ sessionId, apdu: hexToBytes(apdu) })
      const errorCode = bytesToHex(statusCode).slice(2)
      if (errorCode === '9000') return data
      throw Object.assign(new Error(`The Ledger answered ${errorCode}.`), { errorCode })
    },
  }
}

export type Ledger = Awaited<ReturnType<typeof connect>>

/** The kit takes a path without its leading "m/". */
export const kitPath = (path: string) => path.slice(2)
