import { concat, type Hex, zeroHash } from 'viem'
import { onChains } from '../../known-contract.ts'
import { across } from '../bridges/across.ts'
import { deBridge } from '../bridges/debridge.ts'
import { lifi, lifiChain } from '../bridges/lifi.ts'
import { mayan } from '../bridges/mayan.ts'
import { relay } from '../bridges/relay.ts'
import { socket } from '../bridges/socket.ts'
import { layout, routesAt, tradeIn } from '../trade/route.ts'
import { assetAt, handler, spend } from '../trade/trade.ts'

// Both contracts take `amount`, and hand it to an adapter that MetaMask has registered under the given name.

const swaps = routesAt('MetaMask Swaps', {
  name: 'MetaMask Swaps',
  at: {
    1: ['0x881D40237659C251811CEC9c364ef91dC08D300C'],
    137: ['0x1a1ec25DC08e98e5E93F1104B5e5cdD298707d31'],
    ...onChains([10, 8453, 42161], '0x9dDA6Ef3D919c9bC8885D5560999A3640431e8e6'),
  },
})

const bridges = routesAt('MetaMask Bridge', {
  name: 'MetaMask Bridge',
  at: {
    1: ['0x0439e60F02a8900a951603950d8D4527f400C3f1'],
    10: ['0xB90357f2b86dbfD59c3502215d4060f71DF8ca0e'],
    137: ['0x3A0b42cE6166abB05d30DdF12E726c95a83D7a16'],
    8453: ['0xa20ECbC821fB54064aa7B5C6aC81173b8b34Df71'],
    42161: ['0x23981fC34e69eeDFE2BD9a0a9fCb0719Fe09DbFC'],
  },
})

/** What the aggregators' adapters take. The minimum is what is left after the fee. */
const swapTerms = layout(
  'terms(address sender, address sold, address bought, uint256 amount, uint256 least, bytes route, uint256 fee, address feeTo, bool isFeeOnOutput)',
  'bare',
)

const bridgeTerms = layout(
  'terms(address sender, address target, address spender, uint256 chainId, address sold, address bought, uint256 amount, bytes route, uint256 fee, address feeTo)',
  'bare',
)

/** The contract puts the sender before the terms, and their offsets count that word. */
const withSender = (terms: Hex) => concat([zeroHash, terms])

const carriers = [...lifi, ...relay, ...across, ...mayan, ...deBridge, ...socket]

export const metaMask = [
  swaps('swap(string adapter, address token, uint256 amount, bytes terms)', (args, _, context) => {
    const trade = { intent: 'Swap on MetaMask', spends: [spend(args.token, args.amount)] }
    const terms = swapTerms(withSender(args.terms), context)
    if (terms?.sold !== args.token) return trade
    const { sold, bought, least, fee, feeTo, isFeeOnOutput } = terms
    return {
      ...trade,
      proceeds: [{ asset: assetAt(bought), least, heldBy: 'route' }],
      fees: [{ asset: assetAt(isFeeOnOutput ? bought : sold), amount: fee, to: feeTo }],
    }
  }),
  bridges('bridge(string adapter, address token, uint256 amount, bytes terms)', async (args, call, context) => {
    // No source of this contract was found, so no card promises what it takes.
    const spends = [spend(args.token, args.amount, 'route')]
    const terms = bridgeTerms(withSender(args.terms), context)
    if (terms?.sold !== args.token) return { spends, delivery: {} }
    const { target, sold, amount, route, fee, feeTo } = terms
    const asset = assetAt(sold)
    const inner = await tradeIn(
      carriers,
      { ...call, target, calldata: route, value: asset === 'native' ? amount : 0n },
      context,
    )
    const [passedOn] = inner?.spends ?? []
    const {
      chain = lifiChain(terms.chainId),
      bridged = { asset: passedOn?.asset ?? asset, amount: passedOn?.amount ?? amount },
    } = inner?.delivery ?? {}
    return {
      spends,
      delivery: { ...inner?.delivery, chain, bridged },
      terms: inner?.terms,
      cautions: inner?.cautions,
      fees: [{ asset, amount: fee, to: feeTo }, ...(inner?.fees ?? [])],
      parties: [handler(target), handler(terms.spender), ...(inner?.parties ?? [])],
    }
  }),
]
