import { generateMnemonic } from '@scure/bip39'
import { wordlist } from '@scure/bip39/wordlists/english'
import type { Address, Hex } from 'viem'
import { invalidParams } from '../action/rpc-error.ts'
import { read, write } from '../store/database.ts'
import { newPasswordKey, requirePasswordKey } from './lock.ts'
import { loadVault, putVault, requireVault, type Vault } from './record.ts'
import { accountOf, openSecret, type Secret, sealSecret } from './secrets.ts'

export const newPhrase = () => generateMnemonic(wordlist)

/** Returns the password's key. A vault that exists, even a damaged one, is never written over. */
export async function createVault(typedPassword: string, secret: Secret): Promise<Hex> {
  const { key, password } = await newPasswordKey(typedPassword)
  const stored = await sealSecret(key, secret)
  const accounts = [accountOf(stored.id, secret, 0, 'Main')]
  await write(async (writer) => {
    if ((await loadVault(writer)).state !== 'absent')
      throw invalidParams('This browser already has a Countersign vault.')
    await putVault(writer, { password, secrets: [stored], accounts })
  })
  return key
}

/** One change at a time: the work between reading and writing is too slow to sit inside a database transaction. */
export function changeVault<Result>(
  change: (vault: Vault, passwordKey: Hex) => Promise<{ vault: Vault; result: Result }>,
): Promise<Result> {
  return navigator.locks.request('vault', async () => {
    const { vault, result } = await change(await read(requireVault), await requirePasswordKey())
    await write((writer) => putVault(writer, vault))
    return result
  })
}

export function deriveAccount(wanted: { secret?: string; index?: number }): Promise<Address> {
  return changeVault(async (vault, passwordKey) => {
    const id = vault.secrets.find((each) => each.kind === 'phrase' && each.id === (wanted.secret ?? each.id))?.id
    if (!id) throw invalidParams('More accounts need a recovery phrase, and this wallet has no such phrase.')
    const taken = vault.accounts.flatMap(({ signer }) =>
      signer.kind === 'phrase' && signer.secret === id ? [signer.index] : [],
    )
    const index = wanted.index ?? Math.max(-1, ...taken) + 1
    const account = accountOf(
      id,
      await openSecret(passwordKey, vault, id),
      index,
      `Account ${vault.accounts.length + 1}`,
    )
    const isNew = !vault.accounts.some(({ address }) => address === account.address)
    return { vault: isNew ? { ...vault, accounts: [...vault.accounts, account] } : vault, result: account.address }
  })
}
