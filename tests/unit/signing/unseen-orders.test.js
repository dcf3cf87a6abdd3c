import { concat, toHex, zeroHash } from 'viem'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { ether } from '../../support/calls.js'
import { startChain } from '../../support/chain.js'
import { ask } from '../../support/everyday.js'
import { password } from '../../support/hosted.js'
import { walletOn } from '../../support/hosted-cards.js'
import { encode } from '../../support/protocol-calls.js'

// A CoW pre-signature moves nothing in its own transaction, and may sell anything later.

const settlement = '0x9008D19f58AAbD9eD0D60971565AA8510560ab41'
let chain
beforeAll(async () => {
  chain = await startChain({ chainId: 1 })
  await chain.rpc('anvil_setCode', [settlement, '0x00'])
  await chain.mine()
})
afterAll(() => chain.stop())

const plenty = { chain_id: 1, asset: 'native' }

test.each([
  [
    'allow_undescribed_typed_data',
    { limits: [{ ...plenty, per_day: String(ether(100)) }] },
    'the order that this call signs',
  ],
  ['require_passkey', { require_passkey: { above: [{ ...plenty, amount: String(ether(100)) }] } }, 'wants a passkey'],
])('it does not slip under an amount: %s', async (rule, sites, words) => {
  const [from] = chain.accounts
  const id = concat([zeroHash, from, toHex(2 ** 32 - 1)])
  const presign = (isSigned) => ({ from, to: settlement, data: encode('setPreSignature(bytes,bool)', [id, isSigned]) })
  const wallet = await walletOn(chain)
  await wallet.owner('policy.set', { policy: { version: 1, sites } }, password)
  expect((await ask(wallet, presign(true))).error).toMatchObject({
    data: { rule },
    message: expect.stringContaining(words),
  })
  expect((await ask(wallet, presign(false))).title).toBe('Cancel a swap order')
})
