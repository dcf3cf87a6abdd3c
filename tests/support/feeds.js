import { createRequire } from 'node:module'
import { getAddress, parseUnits, toHex } from 'viem'
import { feedTables } from '../../scripts/price-feeds.mjs'

// Stand-ins for Chainlink's feeds and for listed tokens, at their real addresses on a test chain with a real id:
//
//   const chain = await startChain({ chainId: 1 })
//   await setFeeds(chain, { 'ETH / USD': '2400', 'USDC / USD': { price: '1', age: 2 * 86_400 }, 'DAI / USD': null })
//   const usdc = await putListedToken(chain, 'USDC', { [chain.accounts[0]]: '5000' })
//   const { usdc, weth, dai, router } = await listedMarket(chain)   // or all three, with Uniswap V2 pools
//
// The wallet keeps prices for 30 s. The owner's message `prices.set` makes it forget them.

const { tokens } = createRequire(import.meta.url)('@uniswap/default-token-list')
const tables = feedTables()

export const listedOn = (chainId) => tokens.filter((token) => token.chainId === chainId)
export const feedAddress = (chainId, pair) => tables[chainId].feeds[pair].address

const word = (value) => toHex(BigInt.asUintN(256, BigInt(value)), { size: 32 })
const codeOf = async (chain, name, args) =>
  chain.rpc('eth_getCode', [(await chain.deploy(name, args)).address, 'latest'])
const headTime = async (chain) => Number((await chain.publicClient.getBlock()).timestamp)

async function putAggregator(chain, address, code, slots) {
  await chain.rpc('anvil_setCode', [address, code])
  for (const [slot, value] of slots.entries())
    await chain.rpc('anvil_setStorageAt', [address, toHex(slot), word(value)])
}

/** Each feed is a price, `{ price, age, decimals }` with the age in seconds, or null for no contract at all. */
export async function setFeeds(chain, feeds) {
  const code = await codeOf(chain, 'PriceFeed')
  const now = await headTime(chain)
  for (const [pair, feed] of Object.entries(feeds)) {
    const { price = '0', age = 0, decimals = 8 } = typeof feed === 'string' ? { price: feed } : (feed ?? {})
    const slots = [parseUnits(price, decimals), now - age, now - age, decimals]
    await putAggregator(chain, feedAddress(chain.id, pair), feed === null ? '0x' : code, slots)
  }
  await chain.mine()
}

/** A rollup has no prices without this. `since` is how many seconds ago the status changed, or null for never. */
export async function setSequencer(chain, { isUp = true, since = 86_400 } = {}) {
  const code = await codeOf(chain, 'PriceFeed')
  const startedAt = since === null ? 0 : (await headTime(chain)) - since
  await putAggregator(chain, tables[chain.id].sequencer, code, [isUp ? 0 : 1, startedAt, startedAt, 0])
  await chain.mine()
}

/** Puts a mintable token at the address that the token list has for this symbol. `holders` gives whole amounts. */
export async function putListedToken(chain, symbol, holders = {}) {
  const listed = listedOn(chain.id).find((token) => token.symbol === symbol)
  const [address, abi] = [getAddress(listed.address), chain.abis.token]
  await chain.rpc('anvil_setCode', [address, await codeOf(chain, 'Token', [listed.name, symbol, listed.decimals])])
  for (const [holder, amount] of Object.entries(holders)) {
    const mint = chain.call(address, abi, 'mint', [holder, parseUnits(amount, listed.decimals)])
    await chain.send({ ...mint, from: chain.deployer })
  }
  await chain.mine()
  return address
}

/**
 * The listed USDC, DAI and WETH, of which the first account has 100,000, 100,000 and 10. The chain's Uniswap V2 router
 * has pools for USDC/WETH (2,400 to 1) and DAI/USDC, and the feeds agree with them. Swap tokens for tokens: the
 * router's own WETH is another contract.
 */
export async function listedMarket(chain) {
  const { accounts, deployer, addresses, abis } = chain
  const put = (symbol, held) => putListedToken(chain, symbol, { [accounts[0]]: held, [deployer]: '10000000' })
  const [usdc, dai, weth] = [await put('USDC', '100000'), await put('DAI', '100000'), await put('WETH', '10')]
  const write = (to, abi, name, args) => chain.send({ ...chain.call(to, abi, name, args), from: deployer })
  for (const token of [usdc, dai, weth]) await write(token, abis.token, 'approve', [addresses.router, 2n ** 255n])
  for (const pool of [
    [usdc, weth, parseUnits('2400000', 6), parseUnits('1000', 18)],
    [usdc, dai, parseUnits('1000000', 6), parseUnits('1000000', 18)],
  ]) {
    await write(addresses.router, abis.router, 'addLiquidity', [...pool, 0n, 0n, deployer, 2n ** 255n])
  }
  await setFeeds(chain, { 'ETH / USD': '2400', 'USDC / USD': '1', 'DAI / USD': '1' })
  return { usdc, dai, weth, router: addresses.router }
}
