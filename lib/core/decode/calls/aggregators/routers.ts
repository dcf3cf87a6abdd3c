import { onChains } from '../../known-contract.ts'
import { mainChains, routesAt } from '../trade/route.ts'
import { assetAt, spend, unlessZero } from '../trade/trade.ts'

// Routers that name both ends of a swap in their own arguments.

const sushi = routesAt('Sushi', {
  name: 'Sushi RedSnwapper',
  at: onChains(mainChains, '0xAC4c6e212A361c968F1725b4d055b47E63F80b75'),
})

const openOcean = routesAt('OpenOcean', {
  name: 'OpenOcean Exchange',
  at: onChains(mainChains, '0x6352a56caadC4F1E25CD6c75970Fa768A3304e64'),
})

const mimic = routesAt('Mimic', { name: 'Mimic Swapper', at: { 1: ['0x3c11F6265Ddec22f4d049Dde480615735f451646'] } })

export const routers = [
  sushi(
    'snwap(address tokenIn, uint256 amountIn, address recipient, address tokenOut, uint256 amountOutMin, address executor, bytes executorData)',
    ({ tokenIn, amountIn, recipient, tokenOut, amountOutMin }) => ({
      spends: [spend(tokenIn, amountIn)],
      proceeds: [{ asset: assetAt(tokenOut), least: amountOutMin, to: recipient, heldBy: 'contract' }],
    }),
  ),
  sushi(
    'snwapMultiple((address token, uint256 amountIn, address transferTo)[] inputs, (address token, address recipient, uint256 amountOutMin)[] outputs, (address executor, uint256 value, bytes data)[] executors)',
    ({ inputs, outputs }) => ({
      spends: inputs.map(({ token, amountIn }) => spend(token, amountIn)),
      proceeds: outputs.map(({ token, recipient, amountOutMin }, index) => {
        // Each minimum is checked against the same balance, so two of them for one token and payee do not add up.
        const isRepeat = outputs.findIndex((first) => first.token === token && first.recipient === recipient) < index
        return { asset: assetAt(token), least: amountOutMin, to: recipient, heldBy: isRepeat ? 'loose' : 'contract' }
      }),
    }),
  ),
  openOcean(
    'swap(address caller, (address srcToken, address dstToken, address srcReceiver, address dstReceiver, uint256 amount, uint256 minReturnAmount, uint256 guaranteedAmount, uint256 flags, address referrer, bytes permit) swap, (uint256 target, uint256 gasLimit, uint256 value, bytes data)[] calls)',
    ({ swap: { srcToken, dstToken, dstReceiver, amount, minReturnAmount } }) => ({
      spends: [spend(srcToken, amount, 'route')],
      proceeds: [{ asset: assetAt(dstToken), least: minReturnAmount, to: unlessZero(dstReceiver), heldBy: 'route' }],
    }),
  ),
  // Its vault checks the minimum first, and then takes a fee that its admin sets.
  mimic(
    'call(uint8 source, address tokenIn, address tokenOut, uint256 amountIn, uint256 minAmountOut, bytes route)',
    ({ tokenIn, tokenOut, amountIn, minAmountOut }) => ({
      spends: [spend(tokenIn, amountIn, 'route')],
      proceeds: [{ asset: assetAt(tokenOut), least: minAmountOut, heldBy: 'loose' }],
    }),
  ),
]
