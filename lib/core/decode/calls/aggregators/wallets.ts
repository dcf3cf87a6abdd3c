import { type Address, type Hex, zeroAddress } from 'viem'
import type { CallContext, CallInput } from '../../decoder.ts'
import { onChains } from '../../known-contract.ts'
import { lifi, lifiDiamond } from '../bridges/lifi.ts'
import { lowAddress, mainChains, routesAt, tradeIn } from '../trade/route.ts'
import { assetAt, feeCollector, handler, spend, type Trade } from '../trade/trade.ts'
import { innerSwap } from './inner-swap.ts'

// The routers of Rainbow and Binance Wallet. Both pay the sender whatever the aggregator returns, less a fee.

const rainbow = routesAt('Rainbow', {
  name: 'Rainbow Router',
  at: onChains(mainChains, '0x00000000009726632680FB29d3F7A9734E3010E2'),
})

type Quote = { sold?: Address; bought?: Address; target: Address; swap: Hex; amount?: bigint } & (
  | { fee: bigint }
  | { feeRate: bigint }
)

async function fillQuote(quote: Quote, call: CallInput, context: CallContext): Promise<Trade> {
  const { sold = zeroAddress, bought = zeroAddress, target, swap, amount = call.value } = quote
  const { proceeds, parties } = await innerSwap({ target, calldata: swap, asset: assetAt(bought) }, call, context)
  const whole = 10n ** 18n
  const kept = 'feeRate' in quote && quote.feeRate < whole ? whole - quote.feeRate : whole
  return {
    intent: 'Swap on Rainbow',
    spends: [spend(sold, amount, 'route')],
    proceeds: proceeds.map((each) => ({ ...each, least: (each.least * kept) / whole })),
    fees: ['fee' in quote ? { asset: assetAt(sold), amount: quote.fee } : { rate: [quote.feeRate, whole] }],
    parties,
  }
}

const binance = routesAt('Binance Wallet', {
  name: 'Binance Wallet Router',
  at: onChains(mainChains, '0xb300000b72DEAEb607a12d5f54773D1C19c7028d'),
})

/** Each token is in the low bits of a word, under a fee whose form is not published. */
type Proxied = {
  from: bigint
  amount: bigint
  to: bigint
  route: Hex
  router?: Address
  least?: bigint
  feeTo?: Address
}

async function proxied(args: Proxied, call: CallInput, context: CallContext): Promise<Trade> {
  const { amount, route: calldata, router, least = 0n, feeTo } = args
  const [spends, asset] = [
    [spend(lowAddress(args.from, context), amount, 'route')],
    assetAt(lowAddress(args.to, context)),
  ]
  const bridge = await tradeIn(lifi, { ...call, target: router ?? lifiDiamond, calldata }, context)
  if (bridge) return { ...bridge, spends, packedBytes: 0 }
  const inner = await innerSwap({ target: router, calldata, asset }, call, context)
  const collectors = feeTo && (args.from | args.to) >> 160n > 0n ? [feeTo] : []
  return {
    spends,
    proceeds: least > 0n ? [{ asset, least, heldBy: 'loose' }] : inner.proceeds,
    parties: [...inner.parties, ...(router ? [handler(router)] : []), ...collectors.map(feeCollector)],
  }
}

const target = 'address target, bytes swap'
const permit = '(uint256 value, uint256 nonce, uint256 deadline, bool isDaiStyle, uint8 v, bytes32 r, bytes32 s) permit'
const toNative = `address sold, ${target}, uint256 amount, uint256 feeRate` as const
const toToken = `address sold, address bought, ${target}, uint256 amount, uint256 fee` as const
const ends = 'uint256 from, uint256 amount, uint256 to'

export const walletRouters = [
  rainbow(`fillQuoteEthToToken(address bought, ${target}, uint256 fee)`, fillQuote),
  rainbow(`fillQuoteTokenToEth(${toNative})`, fillQuote),
  rainbow(`fillQuoteTokenToEthWithPermit(${toNative}, ${permit})`, fillQuote),
  rainbow(`fillQuoteTokenToToken(${toToken})`, fillQuote),
  rainbow(`fillQuoteTokenToTokenWithPermit(${toToken}, ${permit})`, fillQuote),
  binance(`proxySwap(address router, ${ends}, bytes route)`, proxied),
  binance(`proxySwapV2(address router, ${ends}, uint256 least, bytes route)`, proxied),
  binance(`proxySwapV3(address feeTo, address router, ${ends}, uint256 least, bytes route)`, proxied),
  ...(['callOneInch', 'callLiFi', 'callRango', 'callQuant'] as const).map((name) =>
    binance(`${name}(${ends}, bytes route)`, proxied),
  ),
]
