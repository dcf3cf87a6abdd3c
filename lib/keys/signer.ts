import type { Address, Hex } from 'viem'
import type { LocalAccount } from 'viem/accounts'
import { joinSignatures } from '../core/action/device-steps.ts'
import type { Transaction } from '../core/action/plan.ts'
import { read } from '../storage/database.ts'
import { hashedObjectOf } from '../storage/review.ts'
import { requireVault } from '../storage/vault.ts'
import type { ConsumedApproval } from './approval.ts'
import { requirePasswordKey } from './lock.ts'
import { decryptSecret, indexOf, keyOf } from './secrets.ts'

// The only code that signs. tests/unit/imports.test.js lets signing/pipeline.ts alone import it.

/**
 * Signs the payload of a consumed approval, and gives each signed transaction, or a message's one signature.
 * It rejects if the key is out of reach.
 */
export type Signer = { sign(approval: ConsumedApproval): Promise<Hex[]> }

async function decryptKey(address: Address, passkeyKey?: Hex): Promise<LocalAccount> {
  const vault = await read(requireVault)
  const source = vault.accounts.find((account) => account.address === address)?.signer
  if (!source || !('secret' in source)) throw new Error('The vault has no key for this account.')
  const secret = await decryptSecret(await requirePasswordKey(), vault, source.secret, passkeyKey)
  const key = keyOf(secret, indexOf(source))
  if (key.address !== address) throw new Error("The account's key belongs to another address.")
  return key
}

async function signTransaction(key: LocalAccount, { authorization, ...transaction }: Transaction): Promise<Hex> {
  if (!authorization) return key.signTransaction(transaction)
  const { to } = transaction
  if (transaction.type !== 'eip1559' || !to || !key.signAuthorization)
    throw new Error('This cannot carry an authorisation.')
  const authorizationList = [await key.signAuthorization(authorization)]
  return key.signTransaction({ ...transaction, type: 'eip7702', to, authorizationList })
}

/** Signs with a key of the vault, which it decrypts for that one use. A key under a passkey needs `passkeyKey`. */
export function vaultSigner(passkeyKey?: Hex): Signer {
  return {
    async sign({ review, payload }) {
      const key = await decryptKey(hashedObjectOf(review.subject).account, passkeyKey)
      if (payload.kind === 'text') return [await key.signMessage({ message: { raw: payload.bytes } })]
      if (payload.kind === 'typedData') return [await key.signTypedData(payload.typedData)]
      return Promise.all(payload.transactions.map((transaction) => signTransaction(key, transaction)))
    },
  }
}

/**
 * Signs with what a device gave while the review was handed over to it. The payload is the consumed approval's, so a
 * signature of anything else, or by any other key, yields nothing.
 */
export function deviceSigner(signatures: Hex[]): Signer {
  return {
    sign: async ({ review, payload }) => joinSignatures(payload, hashedObjectOf(review.subject).account, signatures),
  }
}
