import { expect, test } from 'vitest'
import { readMessage } from '../../lib/core/decode/message.ts'
import { parseSignIn } from '../../lib/core/decode/messages/sign-in-grammar.ts'
import { parsePersonalMessage } from '../../lib/core/decode/payload.ts'
import { readCorpus } from './corpus.js'

const read = (text, origin) => readMessage(parsePersonalMessage(text), { origin }, {})
const mismatch = { reason: 'DOMAIN_MISMATCH' }

test.each(Object.entries(readCorpus('siwe/parsing_positive.json')))('valid: %s', async (_, { message, fields }) => {
  expect(parseSignIn(message)).toEqual({
    ...fields,
    scheme: fields.scheme ?? undefined,
    chainId: BigInt(fields.chainId),
  })
  expect((await read(message, new URL(`https://${fields.domain}`).origin)).intent).toBe('Sign in')
  await expect(read(message, 'https://other.example')).rejects.toMatchObject(mismatch)
})

test.each(Object.entries(readCorpus('siwe/parsing_negative.json')))('invalid: %s', async (_, message) => {
  expect(parseSignIn(message)).toBeUndefined()
  await expect(read(message, 'https://other.example')).rejects.toMatchObject(mismatch)
})
