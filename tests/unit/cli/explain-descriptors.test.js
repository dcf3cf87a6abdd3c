import { maxUint256, zeroHash } from 'viem'
import { expect, test } from 'vitest'
import { countersign } from '../../support/command.js'
import { callTo } from '../decode/routes-support.js'
import { account, bob, encode, nft, router, weth } from '../decode/support.js'

const usdc = '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48'
const aavePool = '0x87870Bca3F3fD6335C3F4ce8392D69350B4fA4E2'
const supply = (token) => encode('supply(address,uint256,address,uint16)', [token, 1_234_500_000n, bob, 7])
const onPool = (data) => ({ chainId: 1, to: aavePool, data })
const pairs = (lines) => lines.map(({ label, value }) => [label, value])

function explained(value, ...flags) {
  const outcome = countersign(['explain', '-', ...flags], JSON.stringify(value))
  expect(outcome).toMatchObject({ status: 0, stderr: '' })
  return outcome.stdout
}

test("gives a bundled descriptor's own words, and all else as unexplained", () => {
  const withdraw = encode('withdraw(address,uint256,address)', [usdc, maxUint256, bob])
  const input = [onPool(supply(usdc)), onPool(supply(nft)), onPool(withdraw), { ...onPool(supply(usdc)), chainId: 5 }]
  const [listed, unlisted, all, elsewhere] = JSON.parse(explained(input, '--json'))
  expect(listed).toMatchObject({ intent: 'Supply', source: expect.stringContaining('Bundled ERC-7730 descriptor') })
  expect(pairs(listed.fields)).toEqual([
    ['Amount to supply', '1234.5 USDC'],
    ['Collateral recipient', bob],
  ])
  expect(pairs(listed.unexplained)).toEqual([['referralCode', '7']])
  expect(unlisted.fields[0].value).toBe('1234500000')
  expect(pairs(unlisted.unexplained)).toContainEqual(['Amount to supply is in base units of', nft])
  expect(all.fields[0].value).toBe('Max USDC')
  expect(all.unexplained.map(({ value }) => value)).toEqual([`${maxUint256}`])
  expect(elsewhere).toMatchObject({ intent: 'Call supply', source: 'The bundled dictionary' })
  expect(elsewhere.warnings).toEqual([expect.stringContaining('The name is an unverified guess')])
})

test('an inner call is given on one line, in parts, and as a tree', () => {
  const batch = onPool(encode('multicall(bytes[])', [[supply(usdc)]]))
  const { fields, unexplained } = JSON.parse(explained(batch, '--json'))
  expect(fields).toMatchObject([
    {
      value: `Supply, at ${aavePool} (Amount to supply: 1234.5 USDC; Collateral recipient: ${bob})`,
      call: { intent: 'Supply', target: aavePool, fields: [{ value: '1234.5 USDC' }, { value: bob }] },
    },
  ])
  expect(pairs(unexplained)).toEqual([['referralCode', '7']])
  expect(explained(batch)).toContain(`: Supply, at ${aavePool}\n    Amount to supply: 1234.5 USDC\n`)
})

test("gives a recipient that is packed inside a route's bytes, and warns if it is not the sender", () => {
  const swapFor = (to) => {
    const data = encode('execute((address,address,uint256),bytes[],bytes32)', [[to, weth, 7n], [], zeroHash])
    const call = callTo('0x AllowanceHolder', 'exec', {
      operator: router,
      target: router,
      token: usdc,
      amount: 9n,
      data,
    })
    return { chainId: 1, from: account, to: call.target, data: call.calldata }
  }
  const [own, diverted] = JSON.parse(explained([swapFor(account), swapFor(bob)], '--json'))
  expect(own.warnings).toEqual([])
  expect(pairs(diverted.fields)).toContainEqual(['Recipient', bob])
  expect(diverted.warnings).toEqual([expect.stringContaining('the proceeds go to an address that is not yours')])
})
