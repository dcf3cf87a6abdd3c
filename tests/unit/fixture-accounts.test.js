import { inspect } from 'node:util'
import { expect, test, vi } from 'vitest'
import { addAccount } from '../../lib/testing/accounts.ts'

const key = `0x${'4c'.repeat(32)}`
const address = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8'
const usage = 'takes either { privateKey } or { watch: address }'

test.for([
  ['nothing', undefined, usage],
  ['no option', {}, usage],
  ['a bare key', key, usage],
  ['both options', { privateKey: key, watch: address }, usage],
  ['a misspelt option', { privatekey: key }, usage],
  ['a key as the name of an option', { [key]: true }, usage],
  ['a key that is no string', { privateKey: BigInt(key) }, usage],
  ['a short key', { privateKey: key.slice(0, -1) }, 'must be 64 hex digits'],
  ["a number past the curve's order", { privateKey: `0x${'f'.repeat(64)}` }, 'not a valid private key'],
  ['a key to watch', { watch: key }, 'watch must be an address'],
  ['a mistyped address', { watch: address.replace('C5', 'c5') }, 'watch has a wrong checksum'],
])('addAccount refuses %s, changes nothing, and quotes no key', async ([, account, cause]) => {
  const call = vi.fn()
  const error = await addAccount(call, account).catch((thrown) => thrown)
  expect(error.message).toContain(cause)
  expect(inspect(error)).not.toMatch(/[0-9a-f]{16}/i)
  expect(call).not.toHaveBeenCalled()
})
