import { generateMnemonic } from '@scure/bip39'
import { wordlist } from '@scure/bip39/wordlists/english'
import type { Address, Hex } from 'viem'
import { quote } from '../core/action/parse.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { changedElsewhere } from '../core/action/stale-edit.ts'
import { type Account, isKeyless, isUnderPasskey, isWatched, secretOf, type Vault } from '../storage/vault.ts'
import { findAccount, findSigning, freeName, withAccount } from './account-list.ts'
import { accountOf, decryptSecret, encryptSecret, indexOf, keyOf, privateKeyOf, type Secret } from './secrets.ts'
import { type Edit, withVault } from './vault.ts'

// Every edit here keeps two invariants: an address is listed once, and every secret has at least one account.

export const newPhrase = () => generateMnemonic(wordlist)

export const accountsOf = ({ accounts }: Vault, id?: string) => accounts.filter((each) => id && secretOf(each) === id)

export function requireAccount(vault: Vault, address: Address): Account {
  const account = findAccount(vault, address)
  if (!account) throw invalidParams(`${address} is not an account of this wallet.`)
  return account
}

/** Derives the lowest unused index of a phrase, so that a removed account is the first to come back. */
export function nextAccount(vault: Vault, id: string, secret: Secret): Account {
  const taken = new Set(accountsOf(vault, id).map(({ signer }) => signer.kind === 'phrase' && signer.index))
  for (let index = 0; ; index++) {
    if (taken.has(index)) continue
    const account = accountOf(id, secret, index, freeName(vault))
    if (secret.kind === 'key' || !findSigning(vault, account.address)) return account
  }
}

/** The id of a stored duplicate of `secret`: the same phrase, or a key or phrase that gives the same key. */
export function findSecret(vault: Vault, secret: Secret): string | undefined {
  if (secret.kind === 'key') {
    const account = findAccount(vault, keyOf(secret).address)
    return account && secretOf(account)
  }
  // Phrases are compared by a derived address, because a stored phrase that is under a passkey cannot be decrypted.
  return vault.secrets.find(({ id }) => {
    const [first] = accountsOf(vault, id)
    return first?.signer.kind === 'phrase' && keyOf(secret, first.signer.index).address === first.address
  })?.id
}

export const addSecret =
  (secret: Secret): Edit<Address> =>
  async (vault, passwordKey) => {
    const id = findSecret(vault, secret)
    const existing = secret.kind === 'key' ? findSigning(vault, keyOf(secret).address) : accountsOf(vault, id)[0]
    if (existing && isKeyless(existing)) {
      throw invalidParams(
        `That key is on the device of ${quote(existing.name)}. Remove that account to store the key here.`,
      )
    }
    if (existing)
      throw invalidParams(`This wallet already holds that ${secret.kind}, for the account ${quote(existing.name)}.`)
    const stored = await encryptSecret(passwordKey, secret)
    const account = nextAccount(vault, stored.id, secret)
    return { vault: withAccount({ ...vault, secrets: [...vault.secrets, stored] }, account), result: account.address }
  }

export const deriveAccount =
  (wanted: { secret?: string; index?: number }, passkeyKey?: Hex): Edit<Address> =>
  async (vault, passwordKey) => {
    const id = vault.secrets.find((each) => each.kind === 'phrase' && each.id === (wanted.secret ?? each.id))?.id
    if (!id) throw invalidParams('More accounts need a recovery phrase, and this wallet has no such phrase.')
    const secret = await decryptSecret(passwordKey, vault, id, passkeyKey)
    const account =
      wanted.index === undefined ? nextAccount(vault, id, secret) : accountOf(id, secret, wanted.index, freeName(vault))
    return { vault: findSigning(vault, account.address) ? vault : withAccount(vault, account), result: account.address }
  }

/** `was` is the name that the owner saw when making the edit. */
export const renameAccount =
  (address: Address, name: string, was?: string): Edit =>
  async (vault) => {
    const renamed = requireAccount(vault, address)
    if (was !== undefined && was !== renamed.name)
      throw changedElsewhere(`This account was named ${quote(renamed.name)}`)
    // Cards show the owner's accounts by name, so two accounts must not share one.
    if (vault.accounts.some((each) => each !== renamed && each.name === name)) {
      throw invalidParams(`Another account is already called ${quote(name)}.`)
    }
    const accounts = vault.accounts.map((each) => (each === renamed ? { ...each, name } : each))
    return { vault: { ...vault, accounts }, result: undefined }
  }

/** A secret is removed with its last account, and the passkeys are removed with the last secret under them. */
export const removeAccount =
  (address: Address): Edit =>
  async (vault) => {
    const removed = requireAccount(vault, address)
    const accounts = vault.accounts.filter((each) => each !== removed)
    if (accounts.length === 0) throw invalidParams('This is the only account. Add another before you remove it.')
    const secrets = vault.secrets.filter(({ id }) => accounts.some((each) => secretOf(each) === id))
    const passkeys = secrets.some(isUnderPasskey) ? vault.passkeys : []
    const former = isWatched(removed) ? vault.former : [...new Set([...vault.former, address])]
    const id = vault.id ?? (secrets.length > 0 ? undefined : secretOf(removed))
    return { vault: { ...vault, accounts, secrets, passkeys, former, id }, result: undefined }
  }

/** Decrypts the account's private key, or the recovery phrase that the account is derived from. */
export function revealSecret(address: Address, what: Secret['kind'], passkeyKey?: Hex): Promise<Secret> {
  return withVault(async (vault, passwordKey): Promise<Secret> => {
    const { signer } = requireAccount(vault, address)
    if (!('secret' in signer)) throw invalidParams('This wallet does not hold the key of this account.')
    if (what === 'phrase' && signer.kind !== 'phrase') throw invalidParams('This account has no recovery phrase here.')
    const secret = await decryptSecret(passwordKey, vault, signer.secret, passkeyKey)
    if (what === 'phrase') return secret
    return { kind: 'key', key: privateKeyOf(secret, indexOf(signer)) }
  })
}
