import { generateMnemonic } from '@scure/bip39'
import { wordlist } from '@scure/bip39/wordlists/english'
import type { Address, Hex } from 'viem'
import { quote } from '../action/parse.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { type Edit, withVault } from './change.ts'
import { isUnderPasskey } from './protection.ts'
import type { Account, Vault } from './record.ts'
import { accountOf, indexOf, keyOf, openSecret, privateKeyOf, type Secret, sealSecret } from './secrets.ts'

// Each address is listed once, and each secret has at least one account.

export const newPhrase = () => generateMnemonic(wordlist)

const findAccount = ({ accounts }: Vault, address: Address) => accounts.find((each) => each.address === address)
const accountsOf = ({ accounts }: Vault, id?: string) => accounts.filter(({ signer }) => signer.secret === id)
const withAccount = (vault: Vault, account: Account) => ({ ...vault, accounts: [...vault.accounts, account] })

export function requireAccount(vault: Vault, address: Address): Account {
  const account = findAccount(vault, address)
  if (!account) throw invalidParams(`${address} is not an account of this wallet.`)
  return account
}

function freeName({ accounts }: Vault, wanted?: string): string {
  let name = wanted
  for (let number = accounts.length + 1; !name || accounts.some((each) => each.name === name); number++) {
    name = `Account ${number}`
  }
  return name
}

/** The lowest index that the wallet lacks, so that an account that was removed is the first to come back. */
function nextAccount(vault: Vault, id: string, secret: Secret): Account {
  const taken = new Set(accountsOf(vault, id).map(({ signer }) => signer.kind === 'phrase' && signer.index))
  for (let index = 0; ; index++) {
    if (taken.has(index)) continue
    const account = accountOf(id, secret, index, freeName(vault))
    if (secret.kind === 'key' || !findAccount(vault, account.address)) return account
  }
}

/** The id of the stored secret that makes this one needless: the same phrase, or whatever gives the same key. */
export function findSecret(vault: Vault, secret: Secret): string | undefined {
  if (secret.kind === 'key') return findAccount(vault, keyOf(secret).address)?.signer.secret
  // By address, since the stored phrase may be under a passkey.
  return vault.secrets.find(({ id }) => {
    const [first] = accountsOf(vault, id)
    return first?.signer.kind === 'phrase' && keyOf(secret, first.signer.index).address === first.address
  })?.id
}

export const addSecret =
  (secret: Secret): Edit<Address> =>
  async (vault, passwordKey) => {
    const id = findSecret(vault, secret)
    const held = secret.kind === 'key' ? findAccount(vault, keyOf(secret).address) : accountsOf(vault, id)[0]
    if (held) throw invalidParams(`This wallet already holds that ${secret.kind}, for the account ${quote(held.name)}.`)
    const stored = await sealSecret(passwordKey, secret)
    const account = nextAccount(vault, stored.id, secret)
    return { vault: withAccount({ ...vault, secrets: [...vault.secrets, stored] }, account), result: account.address }
  }

export const deriveAccount =
  (wanted: { secret?: string; index?: number }, passkeyKey?: Hex): Edit<Address> =>
  async (vault, passwordKey) => {
    const id = vault.secrets.find((each) => each.kind === 'phrase' && each.id === (wanted.secret ?? each.id))?.id
    if (!id) throw invalidParams('More accounts need a recovery phrase, and this wallet has no such phrase.')
    const secret = await openSecret(passwordKey, vault, id, passkeyKey)
    const account =
      wanted.index === undefined ? nextAccount(vault, id, secret) : accountOf(id, secret, wanted.index, freeName(vault))
    return { vault: findAccount(vault, account.address) ? vault : withAccount(vault, account), result: account.address }
  }

export const renameAccount =
  (address: Address, name: string): Edit =>
  async (vault) => {
    const renamed = requireAccount(vault, address)
    // A card names the owner's accounts, so one name must not stand for two.
    if (vault.accounts.some((each) => each !== renamed && each.name === name)) {
      throw invalidParams(`Another account is already called ${quote(name)}.`)
    }
    const accounts = vault.accounts.map((each) => (each === renamed ? { ...each, name } : each))
    return { vault: { ...vault, accounts }, result: undefined }
  }

/** A secret goes with its last account, and the passkeys with the last secret that is under them. */
export const removeAccount =
  (address: Address): Edit =>
  async (vault) => {
    const removed = requireAccount(vault, address)
    const accounts = vault.accounts.filter((each) => each !== removed)
    if (accounts.length === 0) throw invalidParams('This is the only account. Add another before you remove it.')
    const secrets = vault.secrets.filter(({ id }) => accounts.some(({ signer }) => signer.secret === id))
    const passkeys = secrets.some(isUnderPasskey) ? vault.passkeys : []
    const former = [...new Set([...vault.former, address])]
    return { vault: { ...vault, accounts, secrets, passkeys, former }, result: undefined }
  }

/**
 * Adds what another vault holds and this one lacks, and takes nothing away. A secret that is under a passkey here stays
 * so, and one that is under a passkey there cannot be opened: its accounts are `left`, unless they are here already.
 */
export const mergeVault =
  (other: Vault, otherKey: Hex): Edit<{ added: number; left: number }> =>
  async (before, passwordKey) => {
    let vault = { ...before, former: [...new Set([...before.former, ...other.former])] }
    for (const { id: otherId } of other.secrets.filter((each) => !isUnderPasskey(each))) {
      const secret = await openSecret(otherKey, other, otherId)
      let id = findSecret(vault, secret)
      if (!id) {
        const stored = await sealSecret(passwordKey, secret)
        vault = { ...vault, secrets: [...vault.secrets, stored] }
        id = stored.id
      }
      for (const { name, signer } of accountsOf(other, otherId)) {
        const account = accountOf(id, secret, indexOf(signer), freeName(vault, name))
        if (!findAccount(vault, account.address)) vault = withAccount(vault, account)
      }
      if (accountsOf(vault, id).length === 0) vault = withAccount(vault, nextAccount(vault, id, secret))
    }
    const left = other.accounts.filter(({ address }) => !findAccount(vault, address)).length
    return { vault, result: { added: vault.accounts.length - before.accounts.length, left } }
  }

/** The account's own key, or the whole phrase that it comes from. */
export function revealSecret(address: Address, what: Secret['kind'], passkeyKey?: Hex): Promise<Secret> {
  return withVault(async (vault, passwordKey): Promise<Secret> => {
    const { signer } = requireAccount(vault, address)
    if (what === 'phrase' && signer.kind !== 'phrase') throw invalidParams('This account has no recovery phrase here.')
    const secret = await openSecret(passwordKey, vault, signer.secret, passkeyKey)
    if (what === 'phrase') return secret
    return { kind: 'key', key: privateKeyOf(secret, indexOf(signer)) }
  })
}
