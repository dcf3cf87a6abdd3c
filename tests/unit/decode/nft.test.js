import { maxUint256, zeroAddress } from 'viem'
import { expect, test } from 'vitest'
import {
  account,
  asset,
  bob,
  encode,
  grant,
  multi,
  nft,
  read,
  receive,
  refusal,
  router,
  send,
  shown,
} from './support.js'

const item = asset('erc721', nft, 7)
const batch = 'safeBatchTransferFrom(address,address,uint256[],uint256[],bytes)'

test.each([
  ['transferFrom(address,address,uint256)', []],
  ['safeTransferFrom(address,address,uint256)', []],
  ['safeTransferFrom(address,address,uint256,bytes)', ['0x']],
])('%s on an ERC-721 moves one id', async (signature, rest) => {
  const reading = await read(nft, encode(signature, [account, bob, 7n, ...rest]))
  expect(reading).toMatchObject({ intent: 'Send', source: 'Built-in ERC-721 decoder', unexplained: [] })
  expect(reading.limits).toEqual([send(item, 1n), receive(item, 1n, bob)])
})

test('approve(B, 0) on an ERC-721 grants token 0', async () => {
  const { intent, limits, beneficiaries } = await read(nft, encode('approve(address,uint256)', [bob, 0n]))
  expect(intent).toBe('Allow taking an NFT')
  expect(limits).toEqual([grant(asset('erc721', nft, 0), 1n, bob)])
  expect(beneficiaries).toEqual([{ role: 'spender', address: bob }])
})

test('approving the zero address revokes', async () => {
  const { intent, limits, beneficiaries } = await read(nft, encode('approve(address,uint256)', [zeroAddress, 7n]))
  expect([intent, limits, beneficiaries]).toEqual(['Revoke access to an NFT', [grant(item, 0n, zeroAddress)], []])
})

test.each([
  ['erc721', nft],
  ['erc1155', multi],
])('setApprovalForAll on an %s', async (standard, target) => {
  const set = (approved) => read(target, encode('setApprovalForAll(address,bool)', [bob, approved]))
  const [on, off] = [await set(true), await set(false)]
  expect(on.limits).toEqual([grant(asset(standard, target), maxUint256, bob)])
  expect(on.intent).toBe('Allow taking a whole collection')
  expect(off).toMatchObject({ intent: 'Revoke access to a collection', beneficiaries: [], cautions: [] })
  expect(off.limits).toEqual([grant(asset(standard, target), 0n, bob)])
})

test("an ERC-1155 transfer of another's items leaves its data unexplained", async () => {
  const calldata = encode('safeTransferFrom(address,address,uint256,uint256,bytes)', [router, bob, 7n, 3n, '0xbeef'])
  const { limits, unexplained } = await read(multi, calldata)
  expect(limits).toEqual([receive(asset('erc1155', multi, 7), 3n, bob)])
  expect(shown(unexplained)).toEqual({ 'Data for the recipient': '0xbeef' })
})

test('a batch pairs each id with its amount', async () => {
  const [one, two] = [1, 2].map((id) => asset('erc1155', multi, id))
  const { fields, limits } = await read(multi, encode(batch, [account, bob, [1n, 2n], [10n, 20n], '0x']))
  expect(shown(fields)).toEqual({ 'Item 1': [10n, one], 'Item 2': [20n, two], From: account, Recipient: bob })
  expect(limits).toEqual([send(one, 10n), receive(one, 10n, bob), send(two, 20n), receive(two, 20n, bob)])
})

test('a batch with lists of two lengths is opaque', async () => {
  const calldata = encode(batch, [account, bob, [1n], [10n, 20n], '0x'])
  await expect(read(multi, calldata)).rejects.toMatchObject(refusal('1 for ids and 2 for amounts'))
})
