import { deviceSchema } from '../core/action/device.ts'
import { quote } from '../core/action/parse.ts'
import { address } from '../core/action/primitives.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { z } from '../core/action/zod.ts'
import { type KeylessAccount, secretOf, type Vault } from '../storage/vault.ts'
import { findAccount, freeName, withAccount } from './account-list.ts'

// Accounts whose key the wallet does not hold: those of a device, and those that are only watched.

export const deviceAccounts = z
  .array(z.strictObject({ address, signer: deviceSchema }))
  .min(1, 'must have at least one account')
  .max(100, 'must have at most 100 accounts')

export type NewKeyless = Omit<KeylessAccount, 'name'> & { name?: string }

const prefixes = { ledger: 'Ledger', qr: 'QR signer', watch: 'Watched' }

/** A device's account may be paired again, as from a new device with the same phrase. It keeps its name. */
export function withKeyless<Of extends Pick<Vault, 'accounts'>>(vault: Of, added: NewKeyless[]): Of {
  return added.reduce((list, { address, signer, name }) => {
    const held = findAccount(list, address)
    if (held && (signer.kind === 'watch' || secretOf(held))) {
      const wayOut =
        signer.kind === 'watch' ? '' : ' Its key is stored here, so remove it first to use the device instead.'
      throw invalidParams(`This wallet already has ${address}, as ${quote(held.name)}.${wayOut}`)
    }
    return withAccount(list, { address, signer, name: freeName(list, name, prefixes[signer.kind]) })
  }, vault)
}
