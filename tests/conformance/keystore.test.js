import { hexToString } from 'viem'
import { expect, test } from 'vitest'
import { parseSecret } from '../../lib/keys/secret-input.ts'
import { keyOf } from '../../lib/keys/secrets.ts'
import { readCorpus } from './corpus.js'

const open = (file, password) => parseSecret({ kind: 'keystore', file, password })

test.each(Object.entries(readCorpus('keystore/basic_tests.json')))('%s', async (_, { json, password, priv }) => {
  expect(await open(JSON.stringify(json), password)).toEqual({ kind: 'key', key: `0x${priv}` })
})

test.each(readCorpus('ethers/wallets.json'))('$name', async ({ type, content, password, address }) => {
  const opening = open(content, hexToString(password))
  if (type === 'crowdsale') await expect(opening).rejects.toThrow('This is a 2014 presale wallet.')
  else expect(keyOf(await opening).address).toBe(address)
})
