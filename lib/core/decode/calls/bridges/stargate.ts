import type { Address, Hex } from 'viem'
import { chainNumbered, nonEvm, solana } from '../../chain-names.ts'
import type { CallContext, CallInput } from '../../decoder.ts'
import { isKnownAs, type KnownContract } from '../../known-contract.ts'
import { routesAt } from '../trade/route.ts'
import { type Delivery, spendValue, type Trade } from '../trade/trade.ts'

const nativePool: KnownContract = {
  name: 'Stargate ETH Pool',
  at: {
    1: ['0x77b2043768d28E9C9aB44E1aBfC95944bcE57931'],
    10: ['0xe8CDF27AcD73a434D661C84887215F7598e7d0d3'],
    8453: ['0xdc181Bd607330aeeBEF6ea62e03e5e1Fb4B6F7C7'],
    42161: ['0xA45B5130f36CDcA45667738e2a258AB09f4A5f7F'],
  },
}

const pool = routesAt(
  'Stargate',
  nativePool,
  {
    name: 'Stargate USDC Pool',
    at: {
      1: ['0xc026395860Db2d07ee33e05fE50ed7bD583189C7'],
      10: ['0xcE8CcA271Ebc0533920C83d39F417ED6A0abB7D0'],
      137: ['0x9Aa02D4Fae7F58b8E8f34c66E756cC734DAc7fe4'],
      8453: ['0x27a16dc786820B16E5c9028b75B99F6f604b5d26'],
      42161: ['0xe8CDF27AcD73a434D661C84887215F7598e7d0d3'],
    },
  },
  {
    name: 'Stargate USDT Pool',
    at: {
      1: ['0x933597a323Eb81cAe705C5bC29985172fd5A3973'],
      10: ['0x19cFCE47eD54a88614648DC3f19A5980097007dD'],
      137: ['0xd47b03ee6d86Cf251ee7860FB2ACf9f91B9fD4d7'],
      42161: ['0xcE8CcA271Ebc0533920C83d39F417ED6A0abB7D0'],
    },
  },
)

const endpoint = chainNumbered('LayerZero endpoint', {
  ...{ 30101: 1, 30102: 56, 30106: 43114, 30109: 137, 30110: 42161, 30111: 10, 30145: 100, 30165: 324, 30181: 5000 },
  ...{ 30183: 59144, 30184: 8453, 30214: 534352, 30280: 1329, 30320: 130, 30324: 2741, 30332: 146, 30339: 57073 },
  ...{ 30340: 1868, 30362: 80094, 30367: 999, 30375: 747474, 30383: 9745, 30390: 143 },
  ...{ 30168: solana, 30343: nonEvm('TON'), 30420: nonEvm('Tron') },
})

export const stargateTerms =
  '(uint32 endpoint, bytes32 to, uint256 amount, uint256 least, bytes options, bytes message, bytes command) send, (uint256 nativeFee, uint256 tokenFee) fee, address refundTo'

type Terms = { send: { endpoint: number; to: Hex; amount: bigint; least: bigint; message: Hex }; refundTo: Address }

export const stargateDelivery = ({ send, refundTo }: Terms): Delivery => ({
  chain: endpoint(send.endpoint),
  to: send.to,
  due: { share: [send.least, send.amount] },
  refundTo,
  runsCall: send.message !== '0x',
})

function send(terms: Terms, call: CallInput, { library }: CallContext): Trade {
  const { amount } = terms.send
  const isNative = isKnownAs([nativePool], library?.chainId, call.target)
  return {
    spends: [isNative ? spendValue(call) : { amount, heldBy: 'loose' }],
    delivery: { ...stargateDelivery(terms), bridged: isNative ? { asset: 'native', amount } : undefined },
  }
}

export const stargate = [pool(`send(${stargateTerms})`, send), pool(`sendToken(${stargateTerms})`, send)]
