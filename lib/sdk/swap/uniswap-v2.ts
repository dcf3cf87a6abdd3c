import { encodeFunctionData, parseAbi } from 'viem'
import { wordOf } from '../../chain/rpc/tokens.ts'
import { addressFrom, callInTurn } from '../evidence.ts'
import type { Order, VenueOpener } from './venue.ts'

const abi = parseAbi([
  'function WETH() view returns (address)',
  'function getAmountsOut(uint256, address[]) view returns (uint256[])',
  'function swapExactETHForTokens(uint256, address[], address, uint256) payable',
  'function swapExactTokensForETH(uint256, uint256, address[], address, uint256)',
  'function swapExactTokensForTokens(uint256, uint256, address[], address, uint256)',
])

function encode({ amountIn, minimum, path, recipient, deadline, paysNative, getsNative }: Order) {
  const args = [minimum, path, recipient, deadline] as const
  if (paysNative) return encodeFunctionData({ abi, functionName: 'swapExactETHForTokens', args })
  const functionName = getsNative ? 'swapExactTokensForETH' : 'swapExactTokensForTokens'
  return encodeFunctionData({ abi, functionName, args: [amountIn, ...args] })
}

export const openV2: VenueOpener = async (view, router) => {
  const request = { to: router, data: encodeFunctionData({ abi, functionName: 'WETH' }) }
  const wrappedNative = await addressFrom(view, `the router at ${router}`, request)
  if (!wrappedNative) return undefined
  return {
    protocol: 'uniswap-v2',
    router,
    wrappedNative,
    encode,
    async offer(path, amountIn) {
      const data = encodeFunctionData({ abi, functionName: 'getAmountsOut', args: [amountIn, path] })
      const { value, sources } = await callInTurn(view, 'a Uniswap V2 quote', { to: router, data })
      // The result is an array: its offset, its length, and then one amount for each token on the path.
      const amountOut = wordOf(value, 1 + path.length)
      return amountOut === undefined ? undefined : { value: { path, amountOut }, sources }
    },
  }
}
