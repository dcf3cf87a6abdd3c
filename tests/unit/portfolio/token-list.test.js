import { expect, test } from 'vitest'
import { tokenListAsset } from '../../../scripts/token-list.mjs'

test('USDC is named as its own contract spells it', () => {
  const listed = JSON.parse(tokenListAsset().contents)
  expect(listed[1]['0xa0b86991c6218b36c1d19d4a2e9eb0ce3606eb48'].name).toBe('USD Coin')
})
