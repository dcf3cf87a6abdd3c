import { expect, test } from 'vitest'
import { hasUnknownEffects } from '../../../lib/core/decode/message.ts'
import { deadlinesOf } from '../../../lib/core/decode/reading.ts'
import { swap } from '../action/support.js'
import { described, inDomain, knowing, readTypedWith, typedData } from './erc7730-support.js'
import { bob, read, router, usdc } from './support.js'

test("a deadline is found in a built-in decoder's fields and in a descriptor's, and no other time is", async () => {
  const date = (path, label) => ({ path, label, format: 'date', params: { encoding: 'timestamp' } })
  const readings = [
    await read(router, swap({ deadline: 7n }).calldata),
    await described('bid(uint256 from, uint256 to)', [date('from', 'Starts'), date('to', 'Bid deadline')], [8n, 9n]),
  ]
  expect(deadlinesOf(readings)).toEqual([7n, 9n])
})

test("a descriptor's title stands for an approval, but not for a revocation", async () => {
  const approving = (amount) => described('approve(address to, uint256 amount)', [], [bob, amount], { target: usdc })
  expect(await approving(1n)).toMatchObject({ intent: 'Do it', isBuiltIn: false })
  expect(await approving(0n)).toMatchObject({ intent: 'Revoke allowance', isBuiltIn: false })
})

test('the effects of typed data are unknown without a descriptor, even if the owner trusts its type', async () => {
  const isUnknown = async (known) => hasUnknownEffects(await readTypedWith(known, typedData('Note(uint8 n)', { n: 1 })))
  const trusting = knowing([])
  trusting.library.trustsType = async () => true
  expect(await isUnknown(knowing([]))).toBe(true)
  expect(await isUnknown(trusting)).toBe(true)
  expect(await isUnknown(knowing([inDomain({ 'Note(uint8 n)': { fields: [{ path: 'n' }] } })]))).toBe(false)
})
