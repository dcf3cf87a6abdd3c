import { concat, encodeAbiParameters, pad, parseAbiParameters, slice, toHex, zeroAddress, zeroHash } from 'viem'
import { describe, expect, test } from 'vitest'
import { callTo, parties, readRoute } from './routes-support.js'
import { account, asset, bob, cautioned, encode, receive, refusal, router, send, shown, usdc, weth } from './support.js'

const [USDC, WETH] = [usdc, weth].map((token) => asset('erc20', token))
const guess = (limit) => ({ ...limit, basis: 'guess' })
const loose = (asset, amount, recipient) => ({ kind: 'receive', asset, amount, recipient, basis: 'guess' })
const openRoute = cautioned('cannot read all of this route')

const settle = (slippage, actions = []) =>
  encode('execute((address,address,uint256),bytes[],bytes32)', [slippage, actions, zeroHash])
const exec = (data) => [
  '0x AllowanceHolder',
  'exec',
  { operator: router, target: router, token: usdc, amount: 100n, data },
]

describe('MetaMask Swaps', () => {
  const types = parseAbiParameters('address, address, address, uint256, uint256, bytes, uint256, address, bool')
  const terms = (sold) =>
    slice(encodeAbiParameters(types, [account, sold, zeroAddress, 99n, 7n, '0x12', 1n, bob, false]), 32)
  const swap = (terms) =>
    readRoute('MetaMask Swaps', 'swap', { token: usdc, amount: 100n, terms }, { trailing: '0xf0' })

  test("promises what is taken, and not its adapter's minimum", async () => {
    const reading = await swap(terms(usdc))
    expect(reading.limits).toEqual([send(USDC, 100n), guess(receive('native', 7n, account, false))])
    expect(shown(reading.summary)).toEqual({ 'Service fee': [1n, USDC] })
    expect(parties(reading)).toEqual([
      ['recipient', account],
      ['Service fee goes to', bob],
    ])
    expect(reading).toMatchObject({ cautions: [], unexplained: [], trailingBytes: 1, hidesRecipient: undefined })
  })

  test.each([['0x1234'], [terms(weth)]])("says so when it cannot read an adapter's terms", async (terms) => {
    expect(await swap(terms)).toMatchObject({ limits: [send(USDC, 100n)], cautions: [openRoute], hidesRecipient: true })
  })
})

describe('0x', () => {
  test('the recipient and the contract that is handed the tokens are parties', async () => {
    const reading = await readRoute(...exec(settle([bob, weth, 7n])))
    expect(reading.limits).toEqual([send(USDC, 100n), guess(receive(WETH, 7n, bob, false))])
    expect(parties(reading)).toEqual([
      ['recipient', bob],
      ['Routed through', router],
    ])
  })

  test('without a final check, the minimum is that of the last swap, or none', async () => {
    const last = encode('UNISWAPV3(address,uint256,bytes,uint256)', [bob, 10_000n, '0x', 7n])
    const unchecked = [zeroAddress, zeroAddress, 0n]
    expect((await readRoute(...exec(settle(unchecked, [last])))).looseLimits).toEqual([loose(undefined, 7n, bob)])
    expect(await readRoute(...exec(settle(unchecked, ['0x12345678'])))).toMatchObject({
      looseLimits: [loose(undefined, 0n, account)],
      cautions: [cautioned('no minimum')],
    })
  })

  test('value beside a sale of tokens is warned of', async () => {
    const { cautions } = await readRoute(...exec(settle([account, weth, 7n])), { value: 1n })
    expect(cautions).toEqual([cautioned('no use for')])
  })
})

describe('OKX', () => {
  const request = { fromToken: (5n << 160n) | BigInt(usdc), toToken: weth, amount: 990n, minReturn: 7n, deadline: 9n }
  const swap = (trailing) => readRoute('OKX DEX Router', 'dagSwapTo', { request }, { trailing })
  const word = (flag, rate, to) => concat([flag, toHex(rate, { size: 6 }), to])

  test('a commission on the input is taken on top, and its words are not trailing bytes', async () => {
    const reading = await swap(concat([pad(usdc), word('0x3ca20afc2aaa', 10_000_000, bob)]))
    expect(reading.limits).toEqual([guess(send(USDC, 1000n)), receive(WETH, 7n, account, false)])
    expect(shown(reading.summary)).toEqual({ 'Service fee': '1%' })
    expect(reading).toMatchObject({ trailingBytes: 0, unexplained: [], cautions: [] })
  })

  test('everyone who shares in the output is a party, and the minimum is not promised', async () => {
    const trim = [word('0x777777771111', 0, pad('0x09', { size: 20 })), word('0x777777771111', 50, router)]
    const commissions = [word('0x22220afc2bbb', 1, usdc), pad(weth), word('0x22220afc2bbb', 2, bob)]
    const reading = await swap(concat([...trim, ...commissions]))
    expect(reading.beneficiaries.map(({ address }) => address)).toEqual([account, router, bob, usdc])
    expect(reading).toMatchObject({ trailingBytes: 0, looseLimits: [loose(WETH, 7n, account)] })
  })

  test('a long suffix of another kind stays unexplained', async () => {
    const reading = await swap(`0x${'ab'.repeat(128)}`)
    expect(reading).toMatchObject({ trailingBytes: 128, unexplained: [{}], looseLimits: [loose(WETH, 7n, account)] })
  })

  test('a recipient is found under an order id', async () => {
    const receiver = (5n << 160n) | BigInt(bob)
    expect(parties(await readRoute('OKX DEX Router', 'uniswapV3SwapTo', { receiver }))).toEqual([['recipient', bob]])
  })
})

describe('Odos', () => {
  const compact = (to, rest = '0x00000000000000000001') =>
    readRoute(
      'Odos Router V3',
      'swapCompact',
      {},
      {
        trailing: concat([
          '0x0001',
          usdc,
          '0x0000',
          '0x0164',
          '0x0203e8',
          '0x333333',
          '0x0002',
          '0x0000',
          to,
          rest,
          zeroHash,
        ]),
      },
    )

  test('the minimum is the quote less its tolerance', async () => {
    const reading = await compact(concat(['0x0001', bob]))
    expect(reading).toMatchObject({ limits: [send(USDC, 100n), receive('native', 800n, bob, false)], trailingBytes: 0 })
  })

  test("a recipient from the router's own list is not taken for the sender", async () => {
    expect(await compact('0x0005')).toMatchObject({ limits: [send(USDC, 100n)], hidesRecipient: true })
  })

  test('a call that ends early is refused', () =>
    expect(compact('0x0000', '0x00000000000000000002')).rejects.toMatchObject(refusal('end too early')))
})

describe('Rango', () => {
  const request = { fromToken: usdc, toToken: weth, amountIn: 100n, affiliateFee: 2n, isFeeOnInput: true }
  const swap = (least, step) =>
    readRoute('Rango', 'onChainSwaps', { request: { ...request, least }, steps: [step], receiver: account })

  test("fees and a step's own tokens count as sent", async () => {
    const { limits } = await swap(7n, { fromToken: usdc, amount: 5n, takesFromSender: true })
    expect(limits).toEqual([send(USDC, 102n), send(USDC, 5n), receive(WETH, 7n, account, false)])
  })

  test('the receiver of a swap that buys nothing is a recipient', async () => {
    const reading = await readRoute('Rango', 'onChainSwaps', { request, steps: [{ target: router }], receiver: bob })
    expect(parties(reading)).toEqual([
      ['recipient', bob],
      ['Routed through', router],
    ])
  })

  test('a swap that buys nothing is a payment to its route, and one that buys needs a minimum', async () => {
    const payment = await swap(0n, { target: router })
    expect(payment).toMatchObject({ intent: 'Send through Rango', cautions: [openRoute], hidesRecipient: true })
    expect(parties(payment)).toEqual([['Routed through', router]])
    expect((await swap(0n, { toToken: weth })).cautions).toEqual([cautioned('no minimum')])
  })
})

test("a wallet's router takes its minimum from the aggregator's call, less its fee, with whoever that call pays", async () => {
  const { target, calldata: swap } = callTo(...exec(settle([bob, weth, 1000n])))
  const quote = { sold: usdc, target, swap, amount: 100n, feeRate: 10n ** 16n }
  const reading = await readRoute('Rainbow Router', 'fillQuoteTokenToEth', quote)
  expect(reading.looseLimits).toEqual([loose('native', 990n, account)])
  expect(parties(reading)).toEqual([
    ['recipient', account],
    ['recipient', bob],
  ])
  const unknown = await readRoute('Rainbow Router', 'fillQuoteTokenToEth', { ...quote, target: router })
  expect(unknown).toMatchObject({ looseLimits: [], cautions: [openRoute], hidesRecipient: true })
})

test('Sushi promises its minimum, and Mimic, which takes its fee afterwards, does not', async () => {
  const swap = { tokenIn: usdc, tokenOut: weth, amountIn: 100n, amountOutMin: 7n, minAmountOut: 7n, recipient: bob }
  expect((await readRoute('Sushi RedSnwapper', 'snwap', swap)).limits).toContainEqual(receive(WETH, 7n, bob, false))
  expect((await readRoute('Mimic Swapper', 'call', swap)).looseLimits).toEqual([loose(WETH, 7n, account)])
})
