import type { Address } from 'viem'
import type { Passkey } from '../action/passkey.ts'
import type { Reader } from '../store/database.ts'
import { loadVault, type StoredSecret, type Vault } from './record.ts'

// What a vault says of its passkeys while it is still sealed.

export const isUnderPasskey = ({ wrappers }: StoredSecret) => wrappers.every(({ kind }) => kind === 'passkey')

export const withoutSeals = ({ passkeys }: Vault): Passkey[] => passkeys.map(({ sealed: _, ...passkey }) => passkey)

export async function listPasskeys(reader: Reader): Promise<Passkey[]> {
  const loaded = await loadVault(reader)
  return loaded.state === 'present' ? withoutSeals(loaded.vault) : []
}

export function accountsUnderPasskey({ accounts, secrets }: Vault): Address[] {
  const ids = secrets.filter(isUnderPasskey).map(({ id }) => id)
  return accounts.filter(({ signer }) => ids.includes(signer.secret)).map(({ address }) => address)
}

/** For the journal, whose verifier checks each approval against it. */
export const passkeyState = (vault: Vault) => ({
  passkeys: withoutSeals(vault),
  under_passkey: accountsUnderPasskey(vault),
})
