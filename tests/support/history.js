import { getAddress } from 'viem'

// What the tests of Activity and allowances share: listed tokens, poisoners, and the limits that RPCs put on logs.

/** An address with the same four digits at each end. */
export const imitationOf = (address) =>
  getAddress(`${address.slice(0, 6)}${'7'.repeat(32)}${address.slice(-4)}`.toLowerCase())

export const listedUsdc = '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48'

/** Calls a contract as any address, behind the wallet's back. */
export async function callAs(chain, from, { address, abi }, name, args) {
  await chain.rpc('anvil_impersonateAccount', [from])
  await chain.rpc('anvil_setBalance', [from, '0x8ac7230489e80000'])
  return chain.send({ ...chain.call(address, abi, name, args), from })
}

/** Puts the test token's code at Ethereum's USDC, so that the bundled list vouches for it on chain 1. */
export async function installUsdc(chain) {
  await chain.rpc('anvil_setCode', [listedUsdc, await chain.rpc('eth_getCode', [chain.addresses.usdc, 'latest'])])
  const token = { address: listedUsdc, abi: chain.abis.token }
  async function pay(from, to, amount) {
    await callAs(chain, chain.deployer, token, 'mint', [from, amount])
    return callAs(chain, from, token, 'transfer', [to, amount])
  }
  return { ...token, pay }
}

/** `refuse(filter)` gives an error's message, or nothing to let the call through. `blocks` is added to the filter. */
const refusing = (refuse) => (proxy) =>
  proxy.intercept('eth_getLogs', ({ params: [filter] }, forward) => {
    const message = refuse({ ...filter, blocks: filter.toBlock - filter.fromBlock + 1 })
    return message ? { error: { code: -32602, message } } : forward()
  })

// Profiles for `startPublicRpc`.

export const logRange = (most, message = `eth_getLogs is limited to a ${most} range`) =>
  refusing(({ blocks }) => blocks > most && message)

export const prunedBefore = (first) => refusing(({ fromBlock }) => fromBlock < first && 'pruned history unavailable')

/** publicnode. */
export const namedContractsOnly = () =>
  refusing(({ address }) => {
    if (!address) return 'Please specify an address in your request or, to remove restrictions, order a full node'
    return address.length > 5 && 'Request blocked. Details: blocked parameter: params.0.address.#'
  })

export const resultCap = (most) => (proxy) =>
  proxy.intercept('eth_getLogs', async (_, forward) => {
    const reply = await forward()
    const error = { code: -32005, message: `query returned more than ${most} results` }
    return reply.result?.length > most ? { error } : reply
  })
