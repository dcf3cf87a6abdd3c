import type { DeviceAccount } from '../props.ts'
import { failWith, LedgerFailure } from './failures.ts'
import { addressAt, type Task, withLedger } from './session.ts'

/** Wallets have numbered a Ledger's accounts in these ways. The first two give the same first account. */
export const schemes = {
  live: { name: 'Ledger Live', pathOf: (index: number | 'x') => `m/44'/60'/${index}'/0/0` },
  standard: { name: 'BIP-44 standard', pathOf: (index: number | 'x') => `m/44'/60'/0'/0/${index}` },
  legacy: { name: 'Legacy', pathOf: (index: number | 'x') => `m/44'/60'/0'/${index}` },
}

export type Scheme = keyof typeof schemes

const pageSize = 5

/** The accounts that are `listed`, and the next few, all from one device. */
export function extendList(task: Task, scheme: Scheme, listed: DeviceAccount[]): Promise<DeviceAccount[]> {
  return withLedger({ ...task, holding: listed[0] }, async (ledger) => {
    const accounts = [...listed]
    while (accounts.length < listed.length + pageSize) {
      const path = schemes[scheme].pathOf(accounts.length)
      accounts.push({ address: await addressAt(ledger, path), signer: { kind: 'ledger', path } })
    }
    return accounts
  })
}

/** Resolves once the owner has confirmed this very address on the device's screen. */
export async function confirmAddress(task: Task, account: DeviceAccount): Promise<void> {
  const shown = await withLedger({ ...task, holding: account }, (ledger) =>
    addressAt(ledger, account.signer.path, true).catch(failWith({ '6985': 'addressRefused' })),
  ).catch((error) => {
    throw error instanceof LedgerFailure && error.reason === 'otherDevice' ? new LedgerFailure('otherAddress') : error
  })
  if (shown !== account.address) throw new LedgerFailure('otherAddress')
}
