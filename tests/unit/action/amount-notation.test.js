import { expect, test } from 'vitest'
import { amountOf, assetsNamedIn, rewriteAmounts } from '../../../lib/core/action/amount-notation.ts'
import { asset, nft, usdc } from '../decode/support.js'

const [token, permit] = [asset('erc20', usdc), asset('permit2', usdc)]
const sentence = `${amountOf(5n, 'native')}, then ${amountOf(2n ** 256n - 1n, token)} and ${amountOf(0n, permit)}.`

test('what is written is read back', () => {
  expect(assetsNamedIn(sentence)).toEqual(['native', token, permit])
  expect(rewriteAmounts(sentence, (_, amount) => `<${amount}>`)).toBe(`<5>, then <${2n ** 256n - 1n}> and <0>.`)
})

test('an amount that the caller cannot show stays as it was written, and an NFT is read back too', () => {
  expect(rewriteAmounts(sentence, () => undefined)).toBe(sentence)
  const item = amountOf(1n, asset('erc721', nft, 7))
  expect(rewriteAmounts(item, () => 'shown')).toBe('shown')
})
