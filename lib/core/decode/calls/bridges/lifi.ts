import { type Address, type Hex, size, slice } from 'viem'
import { chainNumbered, chainWithId, nonEvm, solana } from '../../chain-names.ts'
import type { ArgsOf, CallContext } from '../../decoder.ts'
import { isKnownAs, type KnownContract, onChains } from '../../known-contract.ts'
import { addressIn } from '../trade/delivery.ts'
import { layout, lowAddress, mainChains, packedReader, type Route, routesAt } from '../trade/route.ts'
import { assetAt, type Delivery, handler, spend, spendValue, type Trade } from '../trade/trade.ts'
import { acrossDelivery } from './across.ts'
import { mayanDelivery } from './mayan.ts'
import { stargateDelivery, stargateTerms } from './stargate.ts'
import { thorchainSwap, vaultOf } from './thorchain.ts'

// LI.FI has a facet for each bridge. All take the same record of the transfer, and then terms of their own.

export const lifiDiamond = '0x1231DEB6f5749EF6cE6943a275A1D3E7486F4EaE'

const contract: KnownContract = { name: 'LI.FI', at: onChains(mainChains, lifiDiamond) }
const diamond = routesAt('LI.FI', contract)

export const lifiChain = (id: bigint) =>
  chainWithId(id, { 1151111081099710: solana, 20000000000001: nonEvm('Bitcoin'), 9270000000000000: nonEvm('Sui') })

/** The record's receiver, where the real one is not an Ethereum address. */
const nonEvmReceiver = '0x11f111f111f111F111f111f111F111f111f111F1'

const record =
  '(bytes32 id, string bridge, string integrator, address referrer, address token, address receiver, uint256 amount, uint256 chainId, bool hasSwaps, bool hasCall) transfer'
const swapList =
  '(address target, address spender, address fromToken, address toToken, uint256 amount, bytes callData, bool takesFromSender)[]'

type Transfer = ArgsOf<`f(${typeof record})`>['transfer']
type Swaps = ArgsOf<`f(${typeof swapList} swaps)`>['swaps']

/** LI.FI's contracts that take a delivery from Across V3 and V4, Stargate and Chainflip, and make its swaps. */
const receivers: KnownContract = {
  name: 'LI.FI Receiver',
  at: onChains(
    mainChains,
    '0xca6e6B692F568055adA0bF72A06D1EBbC938Fb23',
    '0x33b255b5db44A78c34381f89f1a454bc0Ef49871',
    '0x1493e7B8d4DfADe0a178dAD9335470337A3a219A',
    '0x37F584941242C8eada60bd6D8480cC0B6E36a0Cf',
  ),
}
const instructions = layout(`f(bytes32 id, ${swapList} swaps, address receiver)`, 'bare')

/**
 * What a facet's own terms say. The bridge goes by them, so they replace what the record says.
 * `callReceiver` is paid only if the record has a call, and `message` is what the bridge hands over with the funds.
 */
type OwnTerms = Delivery & { otherReceiver?: Hex; callReceiver?: Address; message?: Hex; trade?: Trade }
type ReadTerms<Terms> = (terms: Terms, context: CallContext, transfer: Transfer) => OwnTerms

function tradeOf(transfer: Transfer, swaps: Swaps | undefined, terms: OwnTerms, context: CallContext): Trade {
  const { token, amount, receiver, chainId, hasCall } = transfer
  const { otherReceiver, callReceiver, message = '0x', trade, ...delivery } = terms
  const paid = swaps?.filter(({ takesFromSender }) => takesFromSender).map((swap) => spend(swap.fromToken, swap.amount))
  const stated = receiver === nonEvmReceiver ? otherReceiver : receiver
  const chain = delivery.chain ?? lifiChain(chainId)
  const payee = delivery.to ?? (hasCall ? callReceiver : undefined) ?? stated
  const address = typeof payee === 'string' ? addressIn(payee, context, chain) : undefined
  // Only LI.FI's own contract is known to pass the funds on. It pays whom the message names, whatever the record says.
  const isPassedOn = hasCall && address && isKnownAs([receivers], chain.id, address)
  return {
    ...trade,
    spends: paid ?? [spend(token, amount)],
    delivery: {
      ...delivery,
      chain,
      to: isPassedOn ? (instructions(message, context)?.receiver ?? stated) : payee,
      bridged: { asset: assetAt(token), amount },
      runsCall: hasCall || delivery.runsCall,
    },
  }
}

/** A facet's two functions: with swaps first, and without. */
function facet<const Terms extends string>(
  name: string,
  terms?: Terms,
  read?: ReadTerms<ArgsOf<`f(${Terms})`>>,
): Route[] {
  const own = terms ? `, (${terms}) terms` : ''
  return [
    `startBridgeTokensVia${name}(${record}${own})`,
    `swapAndStartBridgeTokensVia${name}(${record}, ${swapList} swaps${own})`,
  ].map((signature) =>
    diamond(signature, (args: { transfer: Transfer; swaps?: Swaps; terms: ArgsOf<`f(${Terms})`> }, _, context) =>
      tradeOf(args.transfer, args.swaps, read?.(args.terms, context, args.transfer) ?? {}, context),
    ),
  )
}

/** For a bridge that goes by an order on a server, or by bytes that are not read. */
const stated = ({ otherReceiver, refundTo }: { otherReceiver?: Hex; refundTo?: Address }) => ({
  otherReceiver,
  refundTo,
  isStated: true,
})

const fill = 'uint32 quotedAt, uint32 fillBy, uint32 exclusivity, bytes message'

/** After a swap the facet works the output out again, from what the swap gave. */
const viaAcross = ({
  to,
  refundTo,
  token,
  amount,
  message,
}: Record<'to' | 'refundTo' | 'token' | 'message', Hex> & { amount: bigint }) => ({
  to,
  refundTo,
  due: { token, amount },
  message,
  runsCall: message !== '0x',
})

const viaMayan: ReadTerms<{ otherReceiver: Hex; order: Hex }> = ({ otherReceiver, order }, context) => {
  const delivery = mayanDelivery(order, context)
  return delivery.to ? { ...delivery, otherReceiver } : stated({ otherReceiver })
}

const gasZipChain = chainNumbered('Gas.zip chain', {
  ...{ 15: 43114, 16: 100, 17: 137, 21: 42220, 54: 8453, 55: 10, 57: 42161, 96: 81457, 110: 2741, 143: 80094 },
  ...{ 255: 1, 296: 33139 },
})

/** Gas.zip pads an Ethereum address on the right, and splits the amount among chains of two bytes each. */
const viaGasZip: ReadTerms<{ to: Hex; chains: bigint }> = ({ to, chains }) => ({
  to: /0{24}$/.test(to) ? slice(to, 0, 20) : to,
  chain: chains >> 16n > 0n ? { name: 'several chains' } : gasZipChain(chains),
})

const viaThorchain: ReadTerms<{ vault: Address; memo: string }> = ({ vault, memo }, _, { amount }) => {
  const swap = thorchainSwap(memo, amount)
  const chain = swap && (swap.delivery?.chain ?? { name: 'another chain' })
  return { ...swap?.delivery, chain, isStated: true, trade: { ...swap, parties: [vaultOf(vault)] } }
}

const facets = [
  facet(
    'AcrossV3',
    `address to, address refundTo, address token, uint256 amount, uint64 share, address relayer, ${fill}`,
    viaAcross,
  ),
  facet(
    'AcrossV4',
    `bytes32 to, bytes32 refundTo, bytes32 inputToken, bytes32 token, uint256 amount, uint128 multiplier, bytes32 relayer, ${fill}`,
    viaAcross,
  ),
  facet('AcrossV4Swap', 'uint8 target, bytes callData, bytes signature', () => stated({})),
  facet(
    'AllBridge',
    'bytes32 to, uint256 fees, bytes32 token, uint256 nonce, uint8 messenger, bool paysInToken',
    ({ to, fees, paysInToken }) => ({ to, fee: paysInToken ? fees : 0n }),
  ),
  facet('ArbitrumBridge', 'uint256 submissionCost, uint256 maxGas, uint256 gasPrice', () => ({
    chain: chainWithId(42161),
  })),
  facet('CelerCircleBridge'),
  facet('CelerCircleBridge', 'uint256 maxFee, uint32 minFinality', ({ maxFee }) => ({ fee: maxFee })),
  facet(
    'Chainflip',
    `bytes otherReceiver, uint32 token, address callReceiver, ${swapList} swaps, uint256 gas, bytes parameters`,
    (terms) => ({ ...stated(terms), callReceiver: terms.callReceiver }),
  ),
  facet('DeBridgeDln', 'bytes token, bytes to, bytes refundTo, uint256 amount', (terms) =>
    viaAcross({ ...terms, message: '0x' }),
  ),
  facet(
    'Eco',
    'bytes otherReceiver, address prover, uint64 expiry, bytes route, bytes32 tokenAccount, address refundTo',
    stated,
  ),
  facet(
    'Garden',
    'address redeemer, address refundTo, uint256 timelock, bytes32 secretHash, bytes32 otherReceiver',
    (terms) => ({ ...stated(terms), trade: { parties: [handler(terms.redeemer)] } }),
  ),
  facet('GasZip', 'bytes32 to, uint256 chains', viaGasZip),
  facet('Glacis', 'bytes32 to, address refundTo, uint256 nativeFee, bytes32 token', ({ to, refundTo }) => ({
    to,
    refundTo,
  })),
  facet('GnosisBridge', undefined, () => ({ chain: chainWithId(100) })),
  facet('Mayan', 'bytes32 otherReceiver, address protocol, bytes order', viaMayan),
  facet(
    'NEARIntents',
    'bytes32 otherReceiver, address depositTo, bytes32 quoteId, uint256 expiry, uint256 least, address refundTo, bytes signature',
    (terms) => ({ ...stated(terms), trade: { parties: [handler(terms.depositTo)] } }),
  ),
  facet('OmniBridge', undefined, () => ({ chain: chainWithId(100) })),
  facet('OptimismBridge', 'address remoteToken, uint32 gasLimit, bool isSynthetix', () => ({ chain: chainWithId(10) })),
  facet('Pioneer', 'address refundTo', stated),
  facet('PolygonBridge', undefined, () => ({ chain: chainWithId(137) })),
  facet(
    'PolymerCCTP',
    'uint256 fee, uint256 maxFee, bytes32 otherReceiver, bytes32 tokenAccount, uint32 minFinality',
    ({ otherReceiver, fee, maxFee }) => ({ otherReceiver, fee: fee + maxFee }),
  ),
  facet('Relay', 'bytes32 orderId, bytes32 otherReceiver, bytes32 token, bytes signature', stated),
  facet('RelayDepository', 'bytes32 orderId, address refundTo', stated),
  facet(
    'Squid',
    'uint8 routeType, string chain, string target, string symbol, address token, (uint8 kind, address target, uint256 value, bytes callData, bytes payload)[] calls, bytes payload, uint256 fee, bool isExpress',
    () => stated({}),
  ),
  facet('Stargate', `uint16 assetId, ${stargateTerms}`, (terms) => ({
    ...stargateDelivery(terms),
    message: terms.send.message,
  })),
  facet(
    'Symbiosis',
    'bytes firstSwap, bytes secondSwap, address middleToken, address firstRouter, address secondRouter, address[] tokens, address target, bytes callData',
    () => stated({}),
  ),
  facet('ThorSwap', 'address vault, string memo, uint256 expiry', viaThorchain),
]

const packedAcross = routesAt('LI.FI', contract, {
  name: 'LI.FI Across Facet',
  at: onChains(mainChains, '0x8CD89Ea14345F24d0299c2180Aec97a417Ca34E3'),
})

/** Both packed functions start with an id and the parties, and end with a relayer, three times and the message. */
function packedOrder(data: Hex, context: CallContext) {
  const reader = packedReader(data, context)
  const [, depositor, recipient] = [reader.bytes(8), reader.bytes(32), reader.bytes(32)]
  function finish(output: { outputToken: Hex; outputAmount: bigint; chainId: bigint }): Trade {
    reader.bytes(32 + 3 * 4)
    const message = reader.bytes(size(data) - reader.offset())
    return { delivery: acrossDelivery({ depositor, recipient, message, ...output }), packedBytes: size(data) }
  }
  return { ...reader, finish }
}

export const lifi = [
  ...facets.flat(),
  packedAcross('startBridgeTokensViaAcrossV4NativePacked()', (_, call, context) => {
    const { bytes, number, finish } = packedOrder(call.trailing, context)
    return {
      spends: [spendValue(call)],
      ...finish({ outputToken: bytes(32), outputAmount: number(32), chainId: number(8) }),
    }
  }),
  packedAcross('startBridgeTokensViaAcrossV4ERC20Packed()', (_, call, context) => {
    const { bytes, number, finish } = packedOrder(call.trailing, context)
    const [token, outputToken, amount] = [lowAddress(bytes(32), context), bytes(32), number(16)]
    return { spends: [spend(token, amount)], ...finish({ outputToken, outputAmount: number(32), chainId: number(8) }) }
  }),
]
