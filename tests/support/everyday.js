import { encodeFunctionData, maxUint256, parseAbi, toHex } from 'viem'
import { plainText } from '../../lib/core/card/values.ts'
import { ether } from './calls.js'

/** 1inch's AggregationRouterV5, for which the wallet has a bundled descriptor on chain 1. */
export const oneInch = '0x1111111254EEB25477B68fb85Ed929f73A960582'

/** Deploys a contract of Everyday.sol, and lets it take account 0's tokens. `call` builds a transaction to it. */
export async function deployEveryday(chain, name, args = [], at = undefined) {
  const { abi, address: deployed } = await chain.deploy(name, args)
  const address = at ?? deployed
  if (at) await chain.rpc('anvil_setCode', [at, await chain.publicClient.getCode({ address: deployed })])
  for (const token of [chain.addresses.usdc, chain.addresses.dai])
    await chain.send(chain.approve({ token, spender: address, amount: maxUint256 }))
  const call = (functionName, values = [], value = 0n) => chain.call(address, abi, functionName, values, value)
  return { name, address, abi, call, run: (...asked) => chain.send({ ...call(...asked), from: chain.deployer }) }
}

/** A Chameleon that holds enough to pay out. `deal` tells it what to do on its next call. */
export async function deployChameleon(chain) {
  const chameleon = await deployEveryday(chain, 'Chameleon')
  const { usdc: taken, dai: paid } = chain.addresses
  await chain.send(chain.call(paid, chain.abis.token, 'mint', [chameleon.address, ether(1e9)]))
  await chain.rpc('anvil_setBalance', [chameleon.address, toHex(ether(1e6))])
  const idle = { taken, takes: 0n, paid, pays: 0n, paysEther: 0n, mints: 0n, payee: chain.accounts[0] }
  const deal = (terms) => ({ ...chameleon.call('setDeal', [{ ...idle, ...terms }]), from: chain.deployer })
  return { ...chameleon, deal }
}

/** Functions that share a selector with a built-in decoder. `encodeCall` takes an amount paid, one received and a payee. */
export function lookalikes({ usdc: usd, dai, weth }) {
  const route = 'address[] path, address to, uint256 deadline'
  const calls = {
    'deposit() payable': () => [],
    'withdraw(uint256 amount) payable': (a) => [a],
    'buy(uint256 amount, address to) payable': (a, _, to) => [a, to],
    'deposit(uint256 amount, address receiver) payable': (a, _, to) => [a, to],
    'multicall(bytes[] data) payable': () => [[]],
    [`swapExactTokensForTokens(uint256 a, uint256 b, ${route}) payable`]: (a, b, to) => [
      a,
      b,
      [usd, dai],
      to,
      maxUint256,
    ],
    [`swapTokensForExactTokens(uint256 a, uint256 b, ${route}) payable`]: (a, b, to) => [
      b,
      a,
      [usd, dai],
      to,
      maxUint256,
    ],
    [`swapExactTokensForETH(uint256 a, uint256 b, ${route}) payable`]: (a, b, to) => [
      a,
      b,
      [usd, weth],
      to,
      maxUint256,
    ],
    [`swapExactETHForTokens(uint256 b, ${route}) payable`]: (_, b, to) => [b, [weth, dai], to, maxUint256],
    [`swapExactTokensForTokensSupportingFeeOnTransferTokens(uint256 a, uint256 b, ${route}) payable`]: (a, b, to) => [
      a,
      b,
      [dai, dai],
      to,
      maxUint256,
    ],
    'removeLiquidityETH(address token, uint256 a, uint256 b, uint256 c, address to, uint256 deadline) payable': (
      a,
      b,
      to,
    ) => [dai, a, b, b, to, maxUint256],
  }
  const abi = parseAbi(Object.keys(calls).map((signature) => `function ${signature}`))
  const encodeCall = (index, ...terms) =>
    encodeFunctionData({ abi: [abi[index]], args: Object.values(calls)[index](...terms) })
  return { abi, encodeCall }
}

export function teach(wallet, chain, { name, address, abi }) {
  const functions = abi.filter(({ type }) => type === 'function')
  const decoders = [{ kind: 'abi', name, functions, contracts: [{ chainId: chain.id, address }] }]
  return wallet.owner('decoders.add', { decoders, group: name })
}

/** A card's rows as `[label, value, ...remarks]`, without the addresses of unlisted tokens. */
export const linesOf = ({ rows }) =>
  rows.map(({ label, value, remarks = [] }) => [
    label,
    plainText({ ...value, unlisted: undefined }),
    ...remarks.map(({ text }) => text),
  ])

/** The request's card, or else its error. Any earlier card must have been answered. */
export async function ask(wallet, transaction) {
  const outcome = wallet.dapp.send(transaction)
  const refused = outcome.then(
    () => new Promise(() => undefined),
    (error) => ({ error }),
  )
  const card = await Promise.race([wallet.screenThat(({ screen }) => screen.status === 'open'), refused])
  return card.error ? card : { ...card, outcome, lines: linesOf(card), warned: card.warnings.map(({ text }) => text) }
}

/** Approves a card, and gives its review once the wallet has compared the mined result with it. */
export async function reconciled(wallet, card) {
  await wallet.approve(card)
  await card.outcome
  return wallet.until(async () => (await wallet.all('reviews', card.id)).find(({ state }) => state === 'reconciled'))
}
