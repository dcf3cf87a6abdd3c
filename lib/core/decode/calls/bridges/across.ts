import { type Address, type Hex, zeroAddress } from 'viem'
import { chainWithId, solana } from '../../chain-names.ts'
import type { CallContext, CallInput } from '../../decoder.ts'
import { onChains } from '../../known-contract.ts'
import { lowAddress, mainChains, routesAt } from '../trade/route.ts'
import { assetAt, type Delivery, handler, spend, type Trade } from '../trade/trade.ts'

const spokePool = routesAt('Across', {
  name: 'Across SpokePool',
  at: {
    1: ['0x5c7BCd6E7De5423a257D81B442095A1a6ced35C5'],
    10: ['0x6f26Bf09B1C792e3228e5467807a900A503c0281'],
    137: ['0x9295ee1d8C5b022Be115A2AD3c30C72E34e7F096'],
    8453: ['0x09aea4b2242abC8bb4BB78D537A67a245A7bEC64'],
    42161: ['0xe35e9842fceaCA96570B734083f4a58e8F7C5f2A'],
  },
})

const periphery = routesAt('Across', {
  name: 'Across Periphery',
  at: onChains(mainChains, '0x97CCDBea4632140639aD5eA9b944aa034eb15fD4'),
})

export type AcrossOrder = {
  depositor: Hex
  recipient: Hex
  inputAmount?: bigint
  outputToken: Hex
  outputAmount: bigint
  chainId: bigint
  message: Hex
}

/** The depositor gets the money back if no relayer fills the order, so it need not be the sender. */
export function acrossDelivery(order: AcrossOrder): Delivery {
  const { depositor, recipient, inputAmount, outputToken, outputAmount, chainId, message } = order
  // An output token of zero stands for the input token's counterpart.
  const isSameToken = BigInt(outputToken) === 0n
  const share = inputAmount === undefined ? undefined : { share: [outputAmount, inputAmount] as [bigint, bigint] }
  return {
    chain: chainWithId(chainId, { 34268394551451: solana }),
    to: recipient,
    due: isSameToken ? share : { token: outputToken, amount: outputAmount },
    refundTo: depositor,
    runsCall: message !== '0x',
  }
}

/** With value, the input token is the wrapped native token, and the pool wraps the value itself. */
const inputOf = (token: Address, { value }: CallInput) => (value > 0n ? zeroAddress : token)

function deposit(
  args: AcrossOrder & { inputToken: Hex; inputAmount: bigint },
  call: CallInput,
  context: CallContext,
): Trade {
  const token = inputOf(lowAddress(args.inputToken, context), call)
  return { spends: [spend(token, args.inputAmount)], delivery: acrossDelivery(args) }
}

const order = <Party extends string>(type: Party) =>
  `${type} depositor, ${type} recipient, ${type} inputToken, ${type} outputToken, uint256 inputAmount, uint256 outputAmount, uint256 chainId, ${type} relayer` as const
const later = 'uint32 quotedAt, uint32 fillBy, uint32 exclusivity, bytes message'
const now = 'uint32 fillWithin, uint32 exclusivity, bytes message'

export const across = [
  spokePool(`depositV3(${order('address')}, ${later})`, deposit),
  spokePool(`depositV3Now(${order('address')}, ${now})`, deposit),
  spokePool(`deposit(${order('bytes32')}, ${later})`, deposit),
  spokePool(`depositNow(${order('bytes32')}, ${now})`, deposit),
  // The periphery pays whichever pool the call names.
  periphery(
    `depositNative(address pool, address depositor, bytes32 recipient, address inputToken, uint256 inputAmount, bytes32 outputToken, uint256 outputAmount, uint256 chainId, bytes32 relayer, ${later})`,
    (args, call, context) => ({ ...deposit(args, call, context), parties: [handler(args.pool)] }),
  ),
  periphery(
    `swapAndBridge(((uint256 amount, address to) fee, (address inputToken, bytes32 outputToken, uint256 outputAmount, address depositor, bytes32 recipient, uint256 chainId, bytes32 relayer, ${later}) order, address token, address exchange, uint8 transferType, uint256 amount, uint256 least, bytes route, bool isProportional, address pool, uint256 nonce) swap)`,
    ({ swap: { order, token, amount, least, pool } }, call) => ({
      spends: [spend(inputOf(token, call), amount, 'route')],
      delivery: { ...acrossDelivery(order), bridged: { asset: assetAt(order.inputToken), amount: least } },
      parties: [handler(pool)],
    }),
  ),
]
