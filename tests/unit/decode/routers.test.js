import { maxUint256, zeroAddress } from 'viem'
import { expect, test } from 'vitest'
import { decodeCall } from '../../../lib/core/decode/call.ts'
import { beneficiariesOf, flatten, limitsOf } from '../../../lib/core/decode/reading.ts'
import {
  ALL,
  action,
  command,
  ETH,
  encode,
  execute,
  multicall,
  pathOf,
  ROUTER,
  SENDER,
} from '../../support/protocol-calls.js'
import { account, asset, bob, cautioned, nft as dai, refusal, router, usdc, weth } from './support.js'

const context = {
  tokenFacts: async (contract) => ({
    standard: 'none',
    hasCode: true,
    links: contract === router ? { wrappedNative: weth } : {},
  }),
}
const read = (calldata, value = 0n, target = router) => decodeCall({ account, target, value, calldata }, context)

const names = {
  native: 'ETH',
  [asset('erc20', usdc)]: 'USDC',
  [asset('erc20', weth)]: 'WETH',
  [asset('erc20', dai)]: 'DAI',
  [account]: 'me',
  [bob]: 'Bob',
  [router]: 'router',
  [SENDER]: 'address 1',
}

function inWords({ kind, asset, amount, recipient, spender }) {
  const what = `${amount === maxUint256 ? 'any' : amount} ${names[asset]}`
  return kind === 'send'
    ? `send ${what}`
    : `${names[recipient ?? spender]} ${kind === 'grant' ? 'may take' : 'gets'} ${what}`
}

async function check({ calldata, value, limits, cautions = [] }) {
  const reading = await read(calldata, value)
  expect(limitsOf(reading).map(inWords)).toEqual(limits)
  expect(flatten(reading).flatMap((each) => each.cautions)).toEqual(cautions)
}

const table = (cases) => Object.entries(cases).map(([name, each]) => ({ name, ...each }))
const [noMinimum, left] = [cautioned('sets no minimum'), cautioned('This leaves tokens in the router', 'danger')]

const single = '(address,address,uint24,address,uint256,uint256,uint160)'
const sell = (to, amountIn, least, tokens = [usdc, weth]) =>
  encode(`exactInputSingle(${single})`, [[...tokens, 500, to, amountIn, least, 0n]])
const buy = (to, amountOut, most, priceLimit = 0n) =>
  encode(`exactOutputSingle(${single})`, [[weth, usdc, 500, to, amountOut, most, priceLimit]])
const unwrap = (least, to = account) => encode('unwrapWETH9(uint256,address)', [least, to])
const refund = encode('refundETH()')

test.each(
  table({
    'a swap to the sender': { calldata: sell(SENDER, 100n, 95n), limits: ['send 100 USDC', 'me gets 95 WETH'] },
    'a path for an exact output runs backwards': {
      calldata: encode('exactOutput((bytes,address,uint256,uint256))', [[pathOf(dai, weth, usdc), bob, 90n, 100n]]),
      limits: ['send 100 USDC', 'Bob gets 90 DAI'],
    },
    'the first router knows no stand-in for the sender': {
      calldata: encode('exactInput((bytes,address,uint256,uint256,uint256))', [
        [pathOf(usdc, weth), zeroAddress, 1n, 100n, 95n],
      ]),
      limits: ['send 100 USDC'],
      cautions: [left],
    },
    'a price limit lifts the check on an exact output': {
      calldata: buy(SENDER, 90n, 100n, 7n),
      limits: ['send 100 WETH'],
      cautions: [cautioned('price limit')],
    },
    'the value pays for the wrapped token': {
      calldata: multicall(buy(SENDER, 90n, 100n), refund),
      value: 100n,
      limits: ['send 100 ETH', 'me gets 90 USDC'],
    },
    'change that is not refunded': {
      calldata: buy(SENDER, 90n, 100n),
      value: 100n,
      limits: ['send 100 ETH', 'me gets 90 USDC'],
      cautions: [cautioned('not refunded')],
    },
    'a value does not pay for another token': {
      calldata: sell(SENDER, 100n, 95n),
      value: 100n,
      limits: ['send 100 ETH', 'send 100 USDC', 'me gets 95 WETH'],
      cautions: [cautioned('not used or refunded', 'danger')],
    },
    'a split route, checked as it is unwrapped': {
      calldata: multicall(sell(ROUTER, 60n, 0n), sell(ROUTER, 40n, 0n), unwrap(95n)),
      limits: ['send 100 USDC', 'me gets 95 ETH'],
    },
    "the swap's minimum reaches the next step": {
      calldata: multicall(sell(ROUTER, 100n, 95n), unwrap(0n)),
      limits: ['send 100 USDC', 'me gets 95 ETH'],
    },
    'but not past a token that could empty the router': {
      calldata: multicall(sell(ROUTER, 100n, 95n), encode('sweepToken(address,uint256)', [dai, 0n]), unwrap(0n)),
      limits: ['send 100 USDC', 'me gets 0 ETH'],
      cautions: [noMinimum],
    },
    "an amount of zero is the router's balance": {
      calldata: multicall(
        sell(ROUTER, 100n, 0n),
        encode('swapExactTokensForTokens(uint256,uint256,address[],address)', [0n, 90n, [weth, dai], SENDER]),
      ),
      limits: ['send 100 USDC', 'me gets 90 DAI'],
    },
    'a fee comes out of the minimum': {
      calldata: multicall(
        sell(ROUTER, 100n, 0n),
        encode('sweepTokenWithFee(address,uint256,uint256,address)', [weth, 1000n, 100n, bob]),
      ),
      limits: ['send 100 USDC', 'me gets 990 WETH'],
    },
    'a sweep takes a stand-in for a real address': {
      calldata: multicall(sell(ROUTER, 100n, 95n), unwrap(95n, SENDER)),
      limits: ['send 100 USDC', 'address 1 gets 95 ETH'],
      cautions: [cautioned('is lost', 'danger')],
    },
    "a permit in DAI's form": {
      calldata: multicall(
        encode('selfPermitAllowed(address,uint256,uint256,uint8,bytes32,bytes32)', [
          usdc,
          0n,
          1n,
          27,
          ...Array(2).fill(`0x${'01'.repeat(32)}`),
        ]),
        sell(SENDER, 100n, 95n),
      ),
      limits: ['send 100 USDC', 'me gets 95 WETH', 'router may take any USDC'],
    },
  }),
)('V3: $name', check)

const toWeth = (to, least, amountIn = 100n) => command.v3In(to, amountIn, least, pathOf(usdc, weth), true)
const hop = (currency) => [currency, 500, 10, zeroAddress, '0x']
const v4Sell = (least) => action.inWithPrices([usdc, [hop(ETH)], [], 100n, least])

test.each(
  table({
    'a portion is a fee, and the sweep holds the minimum': {
      calldata: execute(toWeth(ROUTER, 0n), command.portion(weth, bob, 25n), command.sweep(weth, SENDER, 95n)),
      limits: ['send 100 USDC', 'me gets 95 WETH'],
    },
    'a large portion is no fee': {
      calldata: execute(toWeth(ROUTER, 100n), command.portion(weth, bob, 9000n), command.sweep(weth, SENDER, 0n)),
      limits: ['send 100 USDC', 'Bob gets 90 WETH', 'me gets 10 WETH'],
    },
    'nor is a large transfer': {
      calldata: execute(toWeth(ROUTER, 0n), command.transfer(weth, bob, 90n), command.sweep(weth, SENDER, 5n)),
      limits: ['send 100 USDC', 'Bob gets 90 WETH', 'me gets 5 WETH'],
    },
    ...Object.fromEntries(
      Object.entries({
        'a sweep': [command.sweep(weth, SENDER, 0n), 'WETH'],
        'a whole portion': [command.portion(weth, SENDER, 10_000n), 'WETH'],
        'a transfer of the balance': [command.transfer(weth, SENDER, ALL), 'WETH'],
        'an unwrap': [command.unwrap(SENDER, 0n), 'ETH'],
      }).map(([name, [step, paid]]) => [
        `no minimum behind ${name}`,
        {
          calldata: execute(toWeth(ROUTER, 0n), step),
          limits: ['send 100 USDC', `me gets 0 ${paid}`],
          cautions: [noMinimum],
        },
      ]),
    ),
    'no minimum behind a wrap': {
      calldata: execute(
        command.v4(v4Sell(0n), action.settle(usdc, 0n, true), action.take(ETH, ROUTER, 0n)),
        command.wrap(SENDER, ALL),
      ),
      limits: ['send 100 USDC'],
      cautions: [noMinimum],
    },
    'proceeds that stay': { calldata: execute(toWeth(ROUTER, 95n)), limits: ['send 100 USDC'], cautions: [left] },
    "the router's balance, taken from the sender, is any amount": {
      calldata: execute(toWeth(SENDER, 95n, ALL), toWeth(SENDER, 5n)),
      limits: ['send any USDC', 'me gets 100 WETH'],
    },
    'a group that may fail promises nothing': {
      calldata: execute(command.mayFail(command.subPlan(toWeth(SENDER, 95n)))),
      limits: ['send 100 USDC', 'me gets 0 WETH'],
      cautions: [noMinimum],
    },
    'a swap cannot fail alone, whatever its flag': {
      calldata: execute(command.mayFail(toWeth(SENDER, 95n))),
      limits: ['send 100 USDC', 'me gets 95 WETH'],
    },
    "a refund to the proceeds' recipient sets no limit": {
      calldata: execute(
        command.wrap(ROUTER, 100n),
        command.v2Out(bob, 90n, 100n, [weth, usdc], false),
        command.unwrap(bob, 0n),
      ),
      value: 100n,
      limits: ['send 100 ETH', 'Bob gets 90 USDC'],
    },
    'a mixed route pays a V2 pool midway': {
      calldata: execute(toWeth(bob, 0n), command.v2In(SENDER, ALL, 90n, [weth, dai], false)),
      limits: ['send 100 USDC', 'me gets 90 DAI'],
      cautions: [cautioned('as a pool would be')],
    },
    'V4 settles no more than its swaps owe': {
      calldata: execute(
        command.v4(
          v4Sell(95n),
          action.settleAll(usdc, maxUint256),
          action.takePortion(ETH, bob, 200n),
          action.takeAll(ETH, 0n),
        ),
      ),
      limits: ['send 100 USDC', 'me gets 94 ETH'],
    },
    'a V4 path swap that an older router would misread promises nothing beside another swap': {
      calldata: execute(
        command.v4(v4Sell(95n), v4Sell(0n), action.settleAll(usdc, maxUint256), action.takeAll(ETH, 0n)),
      ),
      limits: ['send 200 USDC'],
    },
    'V4 settles first, then swaps what is open': {
      calldata: execute(
        command.v4(
          action.settle(usdc, 100n, true),
          action.in([usdc, [hop(ETH)], 0n, 95n]),
          action.take(ETH, SENDER, 0n),
        ),
      ),
      limits: ['send 100 USDC', 'me gets 95 ETH'],
    },
    'V4 does not check an exact output, so a split with it has no floor': {
      calldata: execute(
        command.v3Out(SENDER, 50n, 60n, pathOf(weth, usdc), true),
        command.v4(
          action.out([weth, [hop(usdc)], 40_000n, 45n]),
          action.settle(usdc, 0n, true),
          action.take(weth, SENDER, 0n),
        ),
      ),
      limits: ['send 105 USDC'],
    },
  }),
)('Universal Router: $name', check)

test('a fee recipient is a beneficiary, and the router is not', async () => {
  const reading = await read(execute(toWeth(ROUTER, 0n), command.portion(weth, bob, 25n), command.unwrap(SENDER, 95n)))
  expect(beneficiariesOf(reading)).toEqual([
    { role: 'recipient', address: account },
    { role: 'recipient', address: bob, label: 'Fee recipient' },
  ])
})

test.each([
  ['command 0x14', execute(toWeth(SENDER, 1n), [0x14, '0x'])],
  ['command 0x40', execute([0x40, toWeth(SENDER, 1n)[1]])],
  ['V4 action 0x02', execute(command.v4([0x02, '0x']))],
  ['canonical encoding of the arguments of SWEEP', execute(command.sweep(weth, SENDER, 2n ** 160n))],
  ['whole pools', execute(command.v3In(SENDER, 1n, 1n, `${pathOf(usdc, weth)}00`, true))],
  ['inputs for 0', encode('execute(bytes,bytes[])', ['0x00', []])],
  ['more than 128 steps', execute(...Array(129).fill(command.unwrap(SENDER, 0n)))],
  [
    'more than 16 deep',
    execute(Array.from({ length: 17 }).reduce((inner) => command.subPlan(inner), command.unwrap(SENDER, 0n))),
  ],
])('refuses: %s', (cause, calldata) => expect(read(calldata)).rejects.toMatchObject(refusal(cause)))

test("another contract's function is not read as the router's", () =>
  expect(read(unwrap(1n), 0n, bob)).rejects.toMatchObject(refusal('does not answer as a Uniswap V3 router')))

test('a V4 path swap whose amount a newer router would take for an offset is refused', async () => {
  const swap = action.in([ETH, [hop(usdc)], 288n, 10n ** 9n])
  await expect(read(execute(command.v4(swap, action.takeAll(usdc, 0n))))).rejects.toThrow('Two versions of the router')
})
