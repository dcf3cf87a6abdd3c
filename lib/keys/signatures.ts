import { type Hex, hexToString, stringToHex } from 'viem'
import { bytes } from '../core/action/primitives.ts'
import { z } from '../core/action/zod.ts'
import { sessionValue } from '../platform/session.ts'
import { read, type Writer, write } from '../storage/database.ts'
import { ciphertextSchema } from '../storage/vault.ts'
import { decrypt, encrypt } from './cipher.ts'
import { requirePasswordKey } from './lock.ts'

// A message's signature can be worth as much as a payment (a permit, an order), so the wallet stores none in the clear.

/** By review, the latest last. A requester's call is repeated if the worker stops, and must get the same signature. */
const recent = sessionValue<[string, Hex][]>('signatures', [])
const maxRecent = 64

export const keepForRequester = (review: string, signature: Hex) =>
  recent.update((all) => [...all.slice(1 - maxRecent), [review, signature]])

export const signatureFor = async (review: string) => new Map(await recent.get()).get(review)

// The owner's approvals of other wallets' requests must last until they have been sent back, which can take days.

const maxCoapprovals = 10
const purpose = 'coapprovals 1'
const storedSchema = z.strictObject({ version: z.literal(1), sealed: ciphertextSchema })
const listSchema = z.array(z.tuple([z.string(), bytes]))

type Coapprovals = z.output<typeof listSchema>

/** A record that does not decrypt was written under another vault, and counts as empty. */
async function decryptCoapprovals(passwordKey: Hex): Promise<Coapprovals> {
  const { data } = storedSchema.safeParse(await read((reader) => reader.objectStore('records').get('coapprovals')))
  const json = data && (await decrypt(passwordKey, purpose, data.sealed).catch(() => undefined))
  return json ? listSchema.parse(JSON.parse(hexToString(json))) : []
}

/** Gives the write that stores them, since encrypting would close a transaction that waited for it. */
async function encryptCoapprovals(passwordKey: Hex, coapprovals: Coapprovals) {
  const sealed = await encrypt(passwordKey, purpose, stringToHex(JSON.stringify(coapprovals)))
  return (writer: Writer) => writer.objectStore('records').put({ version: 1, sealed }, 'coapprovals')
}

/** By review, the latest last. */
export const loadCoapprovals = async () => new Map(await decryptCoapprovals(await requirePasswordKey()))

/** It takes the vault's lock, so that the password cannot change in the middle. */
export function keepCoapproval(review: string, signature: Hex): Promise<void> {
  return navigator.locks.request('vault', async () => {
    const passwordKey = await requirePasswordKey()
    const earlier = (await decryptCoapprovals(passwordKey)).slice(1 - maxCoapprovals)
    await write(await encryptCoapprovals(passwordKey, [...earlier, [review, signature]]))
  })
}

export const reencryptCoapprovals = async (oldKey: Hex, newKey: Hex) =>
  encryptCoapprovals(newKey, await decryptCoapprovals(oldKey))
