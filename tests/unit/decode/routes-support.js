import { concat, encodeAbiParameters, zeroAddress } from 'viem'
import { decodeCall } from '../../../lib/core/decode/call.ts'
import { routes } from '../../../lib/core/decode/calls/trade/routes.ts'
import { account, usdc } from './support.js'

/** Every address has code but the account's, and USDC is listed on every chain. */
export const contextOn = (chainId) => ({
  tokenFacts: async (contract) => ({ standard: 'erc20', hasCode: contract !== account }),
  library: {
    chainId,
    descriptorsFor: async () => [],
    functionsFor: async () => [],
    listedToken: async (_, token) => (token === usdc ? { symbol: 'USDC', decimals: 6 } : undefined),
  },
})

function emptyValue({ type, components }) {
  if (type.endsWith('[]')) return []
  if (type === 'tuple') return filled(components, {})
  if (/^bytes\d/.test(type)) return `0x${'00'.repeat(Number(type.slice(5)))}`
  return { address: zeroAddress, bool: false, bytes: '0x', string: '' }[type] ?? 0n
}

/** The given values by name, with zero or nothing for the rest. */
function filled(parameters, given) {
  return parameters.map((parameter) => {
    const { name, type, components } = parameter
    const value = given[name]
    if (value === undefined) return emptyValue(parameter)
    if (type === 'tuple[]') return value.map((item) => filled(components, item))
    return type === 'tuple' ? filled(components, value) : value
  })
}

/** A call of the first function with this name on the named contract, at its first address on Ethereum. */
export function callTo(contractName, functionName, args = {}, { value = 0n, trailing = '0x' } = {}) {
  const isIt = ({ name }) => name === contractName
  const route = routes.find(({ contracts, method }) => contracts.some(isIt) && method.startsWith(`${functionName}(`))
  const calldata = concat([route.selector, encodeAbiParameters(route.inputs, filled(route.inputs, args)), trailing])
  return { account, target: route.contracts.find(isIt).at[1][0], value, calldata }
}

export const readRoute = (...call) => decodeCall(callTo(...call), contextOn(1))

export const parties = ({ beneficiaries }) => beneficiaries.map(({ role, label, address }) => [label ?? role, address])
