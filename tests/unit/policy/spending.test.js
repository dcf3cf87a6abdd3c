import { zeroAddress } from 'viem'
import { expect, test } from 'vitest'
import { rulesFor } from '../../../lib/core/policy/document.ts'
import { actionSpending, limitBroken, messageSpending, totalled } from '../../../lib/core/policy/spending.ts'
import { actionOf, approve, call, evidenceOf, moved, step, swap, transfer, usdcAsset } from '../action/support.js'
import { asset, bob, encode, grant, nft, router, send, usdc } from '../decode/support.js'

async function usdcCounted(calls, claims) {
  const evidence = await evidenceOf(...calls)
  return actionSpending(actionOf(calls, evidence, claims), evidence, 7n).find((each) => each.asset === usdcAsset)
    ?.amount
}

const refund = (amount) => ({ ...approve(router, 0n), measured: step([moved(usdcAsset, amount)]) })

const execute = 'execTransaction(address,uint256,bytes,uint8,uint256,uint256,uint256,address,address,bytes)'
const inSafe = ({ target, calldata }) =>
  call(router, encode(execute, [target, 0n, calldata, 0, 0n, 0n, 0n, zeroAddress, zeroAddress, '0x']), step([]))

test.each([
  ['a transfer', [transfer(bob, 100n)], {}, 100n],
  ['a tax on the sender', [transfer(bob, 100n, 100n, 105n)], {}, 105n],
  [
    'a bound that allows more than was simulated',
    [transfer(bob, 100n)],
    { send_max: [{ asset: usdcAsset, amount: 150n }] },
    150n,
  ],
  ['each step, though the money came back between', [transfer(bob, 100n), refund(100n), transfer(bob, 100n)], {}, 200n],
  ['a grant and the swap that uses it', [approve(router, 1000n), swap()], {}, 2000n],
  ['an allowance that is set twice', [approve(bob, 100n), approve(bob, 100n)], {}, 200n],
  [
    'a grant that only the bounds name',
    [swap()],
    { grant_max: [{ asset: usdcAsset, spender: bob, amount: 5n }] },
    1005n,
  ],
  ["what a Safe's call sends", [inSafe(transfer(bob, 100n))], {}, 100n],
  ["what a Safe's call grants", [inSafe(approve(bob, 100n))], {}, 100n],
  [
    "another holder's tokens",
    [call(usdc, encode('transferFrom(address,address,uint256)', [router, bob, 100n]), step([]))],
    {},
    100n,
  ],
  ['a revocation as nothing', [approve(bob, 0n)], {}, undefined],
])('counts %s', async (_, calls, claims, amount) => {
  expect(await usdcCounted(calls, claims)).toBe(amount)
})

test('a Permit2 allowance counts against its token, and an NFT against its collection', () => {
  const amounts = [asset('permit2', usdc), usdcAsset, asset('erc721', nft, 1), asset('erc721', nft, 2)].map((each) => ({
    asset: each,
    amount: 1n,
  }))
  expect(totalled(amounts)).toEqual([
    { asset: usdcAsset, amount: 2n },
    { asset: asset('erc721', nft), amount: 2n },
  ])
})

test('a message counts what a decoder knows it to give, or else every amount in it', () => {
  const fields = [{ label: 'Sell', value: { type: 'amount', asset: usdcAsset, amount: 9n } }]
  const reading = (limits) => ({ limits, fields, children: [] })
  expect(messageSpending(reading([send(usdcAsset, 3n), grant(usdcAsset, 4n, bob)]))).toEqual([
    { asset: usdcAsset, amount: 7n },
  ])
  expect(messageSpending(reading([]))).toEqual([{ asset: usdcAsset, amount: 9n }])
})

test('a limit may be met exactly, and holds for its own chain', () => {
  const limits = [{ chain_id: 1, asset: 'native', per_action: '10', per_day: '25' }]
  const rules = rulesFor({ version: 1, sites: { limits } }, 'owner')
  const native = (amount) => [{ asset: 'native', amount }]
  const judge = (amount, spent, chainId = 1) =>
    limitBroken({ chainId, spending: native(amount), spent: native(spent) }, rules)
  expect(judge(10n, 15n)).toBeUndefined()
  expect(judge(11n, 0n)).toContain('allows 10 of native at once')
  expect(judge(10n, 16n)).toContain('allows 25 of native a day')
  expect(judge(1n, 0n, 10)).toContain('do not list that asset on chain 10')
})
