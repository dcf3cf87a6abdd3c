import { type Hex, hexToString, stringToHex } from 'viem'
import { invalidParams } from '../action/rpc-error.ts'
import { z } from '../action/zod.ts'
import { isKeyOf } from './lock.ts'
import { checksumOf, type Vault } from './record.ts'
import { deriveKey, kdfSchema, seal, sealedSchema, unseal } from './seal.ts'

// The encrypted file around a backup. What goes inside is in lib/settings/backup.ts.

const format = 'countersign-backup'
const version = 1
const purpose = `${format} ${version}`

/** Half of what an extension message can carry. */
const maxLength = 32 * 1024 * 1024

const body = z.object({ kdf: kdfSchema, check: sealedSchema, contents: sealedSchema })
const heading = z.object({ format: z.literal(format), version: z.unknown() })

// Of the values and not the text, so that a file whose line ends or indents were changed is still good.
const checksumOfBody = (fields: z.input<typeof body>) => checksumOf(JSON.stringify(body.parse(fields)))

const fileSchema = z.strictObject({
  ...heading.shape,
  version: z.literal(version),
  ...body.shape,
  checksum: z.string(),
})

const refusal = (cause: string) => invalidParams(`${cause} Nothing was changed.`)
const notABackup = () => refusal('This file is not a Countersign backup.')
const altered = () => refusal('This backup was edited or damaged after it was made. Try another copy.')
export const newerBackup = () =>
  refusal('This backup was made by a newer version of Countersign. Update, then try again.')

/** The file opens with the password that the vault has now. */
export async function sealBackup({ kdf, check }: Vault['password'], key: Hex, contents: unknown): Promise<string> {
  const fields = { kdf, check, contents: await seal(key, purpose, stringToHex(JSON.stringify(contents))) }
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
  const { data: found } = heading.safeParse(json)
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
  const contents = await unseal(key, purpose, file.contents).catch(() => {
    throw altered()
  })
  return { key, contents: JSON.parse(hexToString(contents)) }
}
