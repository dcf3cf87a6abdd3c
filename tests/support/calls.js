import { encodeFunctionData, erc20Abi, parseUnits, toHex } from 'viem'

export const usdc = (amount) => parseUnits(String(amount), 6)
/** Also for DAI and WETH, which have 18 decimals too. */
export const ether = (amount) => parseUnits(String(amount), 18)

/** A transaction as `eth_sendTransaction` names it, renamed for `countersign_prepare`. */
export const toCall = ({ to, data = '0x', value = '0x0' }) => ({ target: to, calldata: data, value })

/** A site's commonest requests, however its `request` reaches the wallet. */
export const shorthands = (request) => ({
  send: (transaction) => request('eth_sendTransaction', [transaction]),
  prepare: (transactions, fields) =>
    request('countersign_prepare', [{ calls: [transactions].flat().map(toCall), ...fields }]),
  submit: (bound) => request('countersign_submit', [bound]),
  status: (hash) => request('countersign_getStatus', [hash]),
})

/** Builders of `{ from, to, data, value }`, from account 0. Each has a default for every argument. */
export function callBuilders({ accounts, addresses, abis, publicClient }) {
  const call = (to, abi, functionName, args, value = 0n) => ({
    from: accounts[0],
    to,
    data: encodeFunctionData({ abi, functionName, args }),
    value: toHex(value),
  })

  async function quote(amountIn, path) {
    const router = { address: addresses.router, abi: abis.router }
    const amounts = await publicClient.readContract({
      ...router,
      functionName: 'getAmountsOut',
      args: [amountIn, path],
    })
    return amounts.at(-1)
  }

  async function swapTerms(amountIn, path, { amountOutMin, slippageBps = 50, to = accounts[0], deadline }) {
    return [
      amountOutMin ?? ((await quote(amountIn, path)) * BigInt(10_000 - slippageBps)) / 10_000n,
      path,
      to,
      deadline ?? (await publicClient.getBlock({ blockTag: 'pending' })).timestamp + 1200n,
    ]
  }

  return {
    call,
    quote,
    pay: ({ to = accounts[1], amount = ether(1) } = {}) => ({ from: accounts[0], to, value: toHex(amount) }),
    transfer: ({ token = addresses.usdc, to = accounts[1], amount = usdc(100) } = {}) =>
      call(token, erc20Abi, 'transfer', [to, amount]),
    approve: ({ token = addresses.usdc, spender = addresses.router, amount = usdc(1000) } = {}) =>
      call(token, erc20Abi, 'approve', [spender, amount]),
    /** Needs an allowance: put `approve()` before it in a batch, or `await chain.send(chain.approve())`. */
    async swap({ amountIn = usdc(1000), path = [addresses.usdc, addresses.weth], ...terms } = {}) {
      const args = [amountIn, ...(await swapTerms(amountIn, path, terms))]
      return call(addresses.router, abis.router, 'swapExactTokensForTokens', args)
    },
    async swapEth({ amountIn = ether(1), path = [addresses.weth, addresses.usdc], ...terms } = {}) {
      const args = await swapTerms(amountIn, path, terms)
      return call(addresses.router, abis.router, 'swapExactETHForTokens', args, amountIn)
    },
  }
}
