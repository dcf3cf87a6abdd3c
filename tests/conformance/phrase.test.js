import { HDKey, hdKeyToAccount } from 'viem/accounts'
import { describe, expect, test } from 'vitest'
import { parseSecret } from '../../lib/keys/secret-input.ts'
import { keyOf } from '../../lib/keys/secrets.ts'
import { serveBundledFiles } from '../unit/keys/bundled.js'
import { readCorpus } from './corpus.js'

serveBundledFiles()

// The wallet never holds a vector's root key, so the two are compared by the account that comes from it.
describe.each(Object.entries(readCorpus('bip39/vectors.json')))('%s', (_, vectors) => {
  test.each(vectors)('%s', async (_entropy, phrase, _seed, rootKey) => {
    const secret = await parseSecret({ kind: 'phrase', phrase, passphrase: 'TREZOR' })
    expect(secret.phrase).toBe(phrase.normalize('NFKD'))
    expect(keyOf(secret).address).toBe(hdKeyToAccount(HDKey.fromExtendedKey(rootKey)).address)
  })
})
