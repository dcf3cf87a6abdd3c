import { type Address, type Hex, size, slice, zeroAddress } from 'viem'
import type { CallContext } from '../../decoder.ts'
import { onChains } from '../../known-contract.ts'
import { OtherContract } from '../../reading.ts'
import { layout, mainChains, routesAt } from '../trade/route.ts'
import { assetAt, handler, type Proceeds, spend, spendValue, type Trade, unlessZero } from '../trade/trade.ts'

const allowanceHolder = routesAt('0x', {
  name: '0x AllowanceHolder',
  at: onChains(mainChains, '0x0000000000001fF3684f28c67538d4D072C22734'),
})

const execute = layout('execute((address to, address token, uint256 least) slippage, bytes[] actions, bytes32 id)')

/** The Settler's actions that can pay the buyer straight from a pool. */
const finalSwaps = [
  layout('UNISWAPV2(address to, address sold, uint256 share, address pool, uint24 info, uint256 least)'),
  layout('UNISWAPV3(address to, uint256 share, bytes path, uint256 least)'),
  layout(
    'UNISWAPV4(address to, address sold, uint256 share, bool taxed, uint256 mul, uint256 mod, bytes fills, uint256 least)',
  ),
]

/** 0x replaces its Settler every few weeks, and the call may name any contract. So no card promises its minimum. */
function settled(data: Hex, context: CallContext): Proceeds[] {
  const { slippage, actions = [] } = execute(data, context) ?? {}
  if (!slippage) return []
  const { to, token, least } = slippage
  if (token !== zeroAddress) return [{ asset: assetAt(token), least, to, heldBy: 'route' }]
  const last = finalSwaps.map((read) => read(actions.at(-1) ?? '0x', context)).find(Boolean)
  return [{ least: last?.least ?? 0n, to: last?.to, heldBy: 'loose' }]
}

const exchangeProxy = routesAt('0x', {
  name: '0x Exchange Proxy',
  at: {
    ...onChains([1, 137, 8453, 42161], '0xDef1C0ded9bec7F1a1670819833240f027b25EfF'),
    10: ['0xDEF1ABE32c034e558Cdd535791643C58a13aCC10'],
  },
})

type Sale = { sold?: Address; bought?: Address; amount?: bigint; least: bigint; to?: Address }

/** A token that the function leaves out is the native asset. */
function sale({ sold = zeroAddress, bought = zeroAddress, amount = 0n, least, to = zeroAddress }: Sale): Trade {
  return {
    spends: [spend(sold, amount)],
    proceeds: [{ asset: assetAt(bought), least, to: unlessZero(to), heldBy: 'contract' }],
  }
}

/** A V3 path is a token, and then a fee of three bytes and a token for each pool. */
function endsOf(path: Hex, { checksum }: CallContext) {
  if (size(path) < 43 || size(path) % 23 !== 20) throw new OtherContract('The path of this swap names no trade.')
  return { sold: checksum(slice(path, 0, 20)), bought: checksum(slice(path, -20)) }
}

const batch = '(uint8 id, uint256 sellAmount, bytes data)[] calls'

export const zeroEx = [
  allowanceHolder(
    'exec(address operator, address token, uint256 amount, address target, bytes data)',
    ({ operator, token, amount, target, data }, call, context) => ({
      spends: [assetAt(token) === 'native' ? spendValue(call) : spend(token, amount)],
      proceeds: settled(data, context),
      parties: [handler(target), handler(operator)],
    }),
  ),
  exchangeProxy(
    'transformERC20(address sold, address bought, uint256 amount, uint256 least, (uint32 nonce, bytes data)[] transformations)',
    sale,
  ),
  exchangeProxy('sellToUniswap(address[] tokens, uint256 amount, uint256 least, bool isSushi)', (args) => {
    if (args.tokens.length < 2) throw new OtherContract('The path of this swap names no trade.')
    return sale({ ...args, sold: args.tokens[0], bought: args.tokens.at(-1) })
  }),
  exchangeProxy('sellEthForTokenToUniswapV3(bytes path, uint256 least, address to)', (args, _, context) =>
    sale({ ...args, bought: endsOf(args.path, context).bought }),
  ),
  exchangeProxy(
    'sellTokenForEthToUniswapV3(bytes path, uint256 amount, uint256 least, address to)',
    (args, _, context) => sale({ ...args, sold: endsOf(args.path, context).sold }),
  ),
  exchangeProxy(
    'sellTokenForTokenToUniswapV3(bytes path, uint256 amount, uint256 least, address to)',
    (args, _, context) => sale({ ...args, ...endsOf(args.path, context) }),
  ),
  exchangeProxy(`multiplexBatchSellEthForToken(address bought, ${batch}, uint256 least)`, sale),
  exchangeProxy(`multiplexBatchSellTokenForEth(address sold, ${batch}, uint256 amount, uint256 least)`, sale),
  exchangeProxy(
    `multiplexBatchSellTokenForToken(address sold, address bought, ${batch}, uint256 amount, uint256 least)`,
    sale,
  ),
]
