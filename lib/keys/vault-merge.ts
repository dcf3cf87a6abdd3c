import type { Address, Hex } from 'viem'
import { signerPlaces } from '../core/action/device.ts'
import { type Account, isKeyless, isUnderPasskey, isWatched, secretOf, type Vault } from '../storage/vault.ts'
import { findAccount, findSigning, freeName, withAccount } from './account-list.ts'
import { accountsOf, findSecret, nextAccount } from './accounts.ts'
import type { Difference, WasTouched } from './backup-merge.ts'
import { accountOf, decryptSecret, encryptSecret, indexOf } from './secrets.ts'
import type { Edit } from './vault.ts'

// A merge only adds: a watched account gives way to its device or its key, and a device's account to its key.

const rankOf = (account?: Account) => (!account ? 0 : isWatched(account) ? 1 : isKeyless(account) ? 2 : 3)

const isGain = (vault: Vault, account: Account) => rankOf(account) > rankOf(findAccount(vault, account.address))

/**
 * Adds the secrets and accounts that only `other` has. A secret under a passkey in this vault stays so. One under a
 * passkey in `other` cannot be decrypted, and the result counts the accounts that cannot sign here for lack of it.
 * The `withheld` accounts stay as they are, and a secret that would serve only those is not added.
 */
export const mergeVault =
  (other: Vault, otherKey: Hex, withheld: Address[]): Edit<number> =>
  async (before, passwordKey) => {
    let vault = { ...before, former: [...new Set([...before.former, ...other.former])] }
    const isWanted = (account: Account) => isGain(vault, account) && !withheld.includes(account.address)
    for (const { id: otherId } of other.secrets.filter((each) => !isUnderPasskey(each))) {
      const secret = await decryptSecret(otherKey, other, otherId)
      const stored = await encryptSecret(passwordKey, secret)
      const id = findSecret(vault, secret) ?? stored.id
      const missing = accountsOf(other, otherId).filter((each) => isGain(vault, each))
      // A phrase is kept even if its accounts were all imported here as keys, and then needs an account of its own.
      if (missing.length === 0 && id === stored.id) missing.push(nextAccount(vault, id, secret))
      for (const { name, signer } of missing) {
        const account = accountOf(id, secret, indexOf(signer), freeName(vault, name))
        if (isWanted(account)) vault = withAccount(vault, account)
      }
      if (accountsOf(vault, stored.id).length > 0) vault = { ...vault, secrets: [...vault.secrets, stored] }
    }
    for (const account of other.accounts.filter(isKeyless)) {
      if (isWanted(account)) vault = withAccount(vault, { ...account, name: freeName(vault, account.name) })
    }
    const locked = other.secrets.filter(isUnderPasskey).flatMap(({ id }) => accountsOf(other, id))
    return { vault, result: locked.filter(({ address }) => !findSigning(vault, address)).length }
  }

/** The accounts that `after` has and `before` lacks, or has with less of a signer. */
export const gainedAccounts = (before: Vault, after: Vault) => after.accounts.filter((each) => isGain(before, each))

/** The device's account whose key would be in this wallet, if the secret of `account` were added. */
function exposedBy(account: Account, before: Vault, merged: Vault): Account | undefined {
  const id = secretOf(account)
  if (before.secrets.some((each) => each.id === id)) return undefined
  return accountsOf(merged, id)
    .map(({ address }) => findSigning(before, address))
    .find((held) => held && isKeyless(held))
}

/** `merged` has all that the backup can add. A key that the owner keeps on a device is stored only by choice. */
export function accountDifferences(before: Vault, merged: Vault, wasTouched: WasTouched): Difference[] {
  return gainedAccounts(before, merged).map((account): Difference => {
    const { name, address, signer } = account
    const [id, held] = [`account ${address}`, findAccount(before, address)]
    const listed = { id, kind: 'Account' as const, name, address }
    const sides = {
      theirs: held || isKeyless(account) ? signerPlaces[signer.kind] : undefined,
      ours: held && signerPlaces[held.signer.kind],
    }
    if (held && !isWatched(held)) return { ...listed, ...sides, undoes: 'change' }
    // A watched account was never the owner's, so `former` does not list it.
    const wasRemoved = before.former.includes(address) || (isWatched(account) && wasTouched(id))
    const exposed = exposedBy(account, before, merged)
    if (!exposed) return { ...listed, ...sides, undoes: wasRemoved ? 'removal' : undefined }
    const theirs = `Its recovery phrase, which also gives the key of ${exposed.name}`
    return { ...listed, theirs, ours: `The key of ${exposed.name} is only on its device`, undoes: 'change' }
  })
}
