import type { Address, Hex } from 'viem'
import type { LocalAccount } from 'viem/accounts'
import type { Transaction } from '../action/transactions.ts'
import { read } from '../store/database.ts'
import { requirePasswordKey } from './lock.ts'
import { requireVault } from './record.ts'
import { indexOf, keyOf, openSecret } from './secrets.ts'

// The only code that signs. The linter lets only lib/review import it.

async function signerOf(address: Address, passkeyKey?: Hex): Promise<LocalAccount> {
  const vault = await read(requireVault)
  const signer = vault.accounts.find((account) => account.address === address)?.signer
  if (!signer) throw new Error('The vault has no such account.')
  const secret = await openSecret(await requirePasswordKey(), vault, signer.secret, passkeyKey)
  const key = keyOf(secret, indexOf(signer))
  if (key.address !== address) throw new Error("The account's key belongs to another address.")
  return key
}

export async function signTransactions(
  address: Address,
  transactions: Transaction[],
  passkeyKey?: Hex,
): Promise<Hex[]> {
  const signer = await signerOf(address, passkeyKey)
  return Promise.all(transactions.map((transaction) => signer.signTransaction(transaction)))
}

export async function signDigest(address: Address, digest: Hex, passkeyKey?: Hex): Promise<Hex> {
  const { sign } = await signerOf(address, passkeyKey)
  if (!sign) throw new Error('This kind of account cannot sign a digest.')
  return sign({ hash: digest })
}
