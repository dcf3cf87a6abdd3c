import { TypedDataUtils } from '@metamask/eth-sig-util'
import { bytesToHex } from 'viem'
import { expect, test } from 'vitest'
import { parseTypedData, payloadDigest } from '../../lib/core/decode/payload.ts'
import { readCorpus } from './corpus.js'

test.each(readCorpus('ethers/typed-data.json'))('$name', ({ domain, types, primaryType, data, digest }) => {
  const input = { domain, types, primaryType, message: data }
  const payload = parseTypedData(input, 'v4')
  expect(payloadDigest(payload)).toBe(digest)
  expect(bytesToHex(TypedDataUtils.eip712Hash(payload.typedData, 'V4'))).toBe(digest)
  expect(parseTypedData(JSON.stringify(input), 'v4')).toEqual(payload)
})
