import { type Hex, hexToString, stringToHex } from 'viem'
import { invalidParams } from '../core/action/rpc-error.ts'
import { z } from '../core/action/zod.ts'
import { checksumOf, ciphertextSchema, kdfSchema, type Vault } from '../storage/vault.ts'
import { decrypt, deriveKey, encrypt } from './cipher.ts'
import { isKeyOf } from './lock.ts'

// The encrypted envelope of a backup file. backup-contents.ts defines the contents.

const format = 'countersign-backup'
const version = 1
const purpose = `${format} ${version}`

/** The file travels in one extension message, and this is half of the size limit of such a message. */
const maxLength = 32 * 1024 * 1024

const body = z.object({ kdf: kdfSchema, check: ciphertextSchema, contents: ciphertextSchema })
const header = z.object({ format: z.literal(format), version: z.unknown() })

// The checksum covers the values and not the text, so a file stays valid if its line endings or indents change.
const checksumOfBody = (fields: z.input<typeof body>) => checksumOf(JSON.stringify(body.parse(fields)))

const fileSchema = z.strictObject({
  ...header.shape,
  version: z.literal(version),
  ...body.shape,
  checksum: z.string(),
})

const refusal = (cause: string) => invalidParams(`${cause} Nothing was changed.`)
const notABackup = () => refusal('This file is not a Countersign backup.')
const altered = () => refusal('This backup was edited or damaged after it was made. Try another copy.')
export const newerBackup = () =>
  refusal('This backup was made by a newer version of Countersign. Update, then try again.')

/** Encrypts under the vault's current password, which the file will need even after the password is changed. */
export async function encryptBackup({ kdf, check }: Vault['password'], key: Hex, contents: unknown): Promise<string> {
  const fields = { kdf, check, contents: await encrypt(key, purpose, stringToHex(JSON.stringify(contents))) }
  const text = `${JSON.stringify({ format, version, ...fields, checksum: checksumOfBody(fields) }, null, 2)}\n`
  if (text.length > maxLength) throw invalidParams('A backup can be at most 32 MB. Remove some of the address book.')
  return text
}

function readJson(text: string): unknown {
  try {
    return JSON.parse(text.trim())
  } catch {
    if (text.trim() === '') throw refusal('This file is empty.')
    if (!text.includes(format)) throw notABackup()
    throw text.includes('"checksum"') && text.trim().endsWith('}')
      ? altered()
      : refusal('This backup is cut short. Try another copy.')
  }
}

function readFile(text: string) {
  if (text.length > maxLength) throw refusal('This file is over 32 MB, which no Countersign backup is.')
  const json = readJson(text)
  const { data: found } = header.safeParse(json)
  if (!found) throw notABackup()
  if (typeof found.version === 'number' && found.version > version) throw newerBackup()
  const { data: file } = fileSchema.safeParse(json)
  if (!file || file.checksum !== checksumOfBody(file)) throw altered()
  return file
}

export async function openBackup(text: string, password: string): Promise<{ key: Hex; contents: unknown }> {
  const file = readFile(text)
  const key = await deriveKey(password, file.kdf)
  if (!(await isKeyOf(file, key))) {
    throw refusal('That password does not open this backup. It needs the one that the wallet had when it was made.')
  }
  const contents = await decrypt(key, purpose, file.contents).catch(() => {
    throw altered()
  })
  return { key, contents: JSON.parse(hexToString(contents)) }
}
