import {
  type Address,
  encodeFunctionData,
  erc20Abi,
  getAddress,
  type Hex,
  hexToString,
  maxUint160,
  numberToHex,
  parseAbi,
  size,
  slice,
} from 'viem'
import { agreedCall, type Network } from './network.ts'

const erc165Abi = parseAbi(['function supportsInterface(bytes4) view returns (bool)'])
const interfaceIds = { erc721: '0x80ac58cd', erc1155: '0xd9b67a26', erc7540: '0xe3bc4e65', none: '0xffffffff' } as const

export function supportsInterface(name: keyof typeof interfaceIds): Hex {
  return encodeFunctionData({ abi: erc165Abi, args: [interfaceIds[name]] })
}

/** The calldata of the ERC-20 getters. */
export const erc20 = {
  symbol: encodeFunctionData({ abi: erc20Abi, functionName: 'symbol' }),
  decimals: encodeFunctionData({ abi: erc20Abi, functionName: 'decimals' }),
  totalSupply: encodeFunctionData({ abi: erc20Abi, functionName: 'totalSupply' }),
  balanceOf: (owner: Address) => encodeFunctionData({ abi: erc20Abi, functionName: 'balanceOf', args: [owner] }),
  allowance: (owner: Address, spender: Address) =>
    encodeFunctionData({ abi: erc20Abi, functionName: 'allowance', args: [owner, spender] }),
}

/** The 32-byte word at this index of a return value, or undefined if the value is too short. */
export function wordOf(data: Hex, index = 0): bigint | undefined {
  return size(data) < 32 * (index + 1) ? undefined : BigInt(`0x${data.slice(2 + 64 * index, 66 + 64 * index)}`)
}

const maxSymbolLength = 32

/** The probe cuts a long answer short, so a string may lack its end. */
export function readSymbol(data: Hex): string | undefined {
  const length = wordOf(data) === 32n && size(data) > 64 ? Number(wordOf(data, 1)) : 0
  const text = length > 0 ? hexToString(slice(data, 64, Math.min(64 + length, size(data)))) : ''
  // Early tokens such as MKR return a bytes32.
  const symbol = size(data) === 32 ? hexToString(data, { size: 32 }) : text
  return [...symbol].slice(0, maxSymbolLength).join('') || undefined
}

/** A uint256 cannot hold one whole token of more than 77 decimals. */
export const plausibleDecimals = (word?: bigint) => (word !== undefined && word <= 77n ? Number(word) : undefined)

/** The address in a return value's first word, unless that word is zero or too large for an address. */
export function addressOf(data: Hex): Address | undefined {
  const word = wordOf(data)
  return word && word <= maxUint160 ? getAddress(numberToHex(word, { size: 20 })) : undefined
}

/** Zero if the contract reports no supply. */
export async function readSupply(network: Network, token: Address, block: number): Promise<bigint> {
  const call = { to: token, data: erc20.totalSupply, gas: '0x100000', block } as const
  return wordOf(await agreedCall(network, `the supply of ${token}`, call)) ?? 0n
}
