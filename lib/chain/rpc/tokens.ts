import {
  type Address,
  decodeAbiParameters,
  encodeFunctionData,
  erc20Abi,
  getAddress,
  type Hex,
  hexToString,
  maxUint160,
  numberToHex,
  parseAbi,
  size,
} from 'viem'
import { bytes } from '../../core/action/primitives.ts'
import { isWrappedSymbol } from '../../core/decode/names.ts'
import type { TokenFacts } from '../../core/decode/reading.ts'
import { agree, agreedCall, askAll, type Network } from './network.ts'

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

export function readSymbol(data: Hex): string | undefined {
  const isString = wordOf(data) === 32n && (wordOf(data, 1) ?? 2n ** 64n) <= size(data) - 64
  // Early tokens such as MKR return a bytes32.
  const word = size(data) === 32 ? hexToString(data, { size: 32 }) : ''
  const symbol = isString ? decodeAbiParameters([{ type: 'string' }], data)[0] : word
  return [...symbol].slice(0, maxSymbolLength).join('') || undefined
}

/** A uint256 cannot hold one whole token of more than 77 decimals. */
export const plausibleDecimals = (word?: bigint) => (word !== undefined && word <= 77n ? Number(word) : undefined)

const linkAbi = parseAbi([
  'function asset() view returns (address)',
  'function WETH9() view returns (address)',
  'function UNDERLYING_ASSET_ADDRESS() view returns (address)',
  'function borrowAllowance(address, address) view returns (uint256)',
])

/** The address in a return value's first word, unless that word is zero or too large for an address. */
export function addressOf(data: Hex): Address | undefined {
  const word = wordOf(data)
  return word && word <= maxUint160 ? getAddress(numberToHex(word, { size: 20 })) : undefined
}

async function readLinks(ask: (data: Hex) => Promise<Hex>, contract: Address): Promise<TokenFacts['links']> {
  const [asset, wrappedNative, underlying] = await Promise.all(
    (['asset', 'WETH9', 'UNDERLYING_ASSET_ADDRESS'] as const).map(async (functionName) => {
      const data = await ask(encodeFunctionData({ abi: linkAbi, functionName }))
      return size(data) === 32 ? addressOf(data) : undefined
    }),
  )
  // An ERC-7540 vault has the functions of an ERC-4626 vault, but moves the assets in a later transaction.
  const isDeferred = asset && wordOf(await ask(supportsInterface('erc7540'))) === 1n
  // Aave's deposit tokens name an underlying asset too, but only its debt tokens have credit to delegate.
  const credit = encodeFunctionData({ abi: linkAbi, functionName: 'borrowAllowance', args: [contract, contract] })
  const isDebt = underlying && size(await ask(credit)) === 32
  return { vaultAsset: isDeferred ? undefined : asset, debtOf: isDebt ? underlying : undefined, wrappedNative }
}

/** Zero if the contract reports no supply. */
export async function readSupply(network: Network, token: Address, block: number): Promise<bigint> {
  const call = { to: token, data: erc20.totalSupply, gas: '0x100000', block } as const
  return wordOf(await agreedCall(network, `the supply of ${token}`, call)) ?? 0n
}

export async function readTokenFacts(network: Network, contract: Address, block: number): Promise<TokenFacts> {
  const what = `the contract at ${contract}`
  const ask = (data: Hex) => agreedCall(network, what, { to: contract, data, gas: '0x100000', block })
  const [code, links, symbol, decimals, balance, allowance, is721, is1155, claimsAll] = await Promise.all([
    askAll(network, 'eth_getCode', [contract, numberToHex(block)], bytes.transform(size)),
    readLinks(ask, contract),
    ask(erc20.symbol).then(readSymbol),
    ask(erc20.decimals).then(wordOf),
    ask(erc20.balanceOf(contract)).then(wordOf),
    ask(erc20.allowance(contract, contract)).then(wordOf),
    ...(['erc721', 'erc1155', 'none'] as const).map((name) => ask(supportsInterface(name)).then(wordOf)),
  ])
  const hasCode = agree(network.chain, what, code) > 0
  if (!hasCode) return { standard: 'none', hasCode, links }
  // Under ERC-165, a contract that claims the invalid interface 0xffffffff cannot be believed about any other.
  if (claimsAll !== 1n && is721 === 1n) return { standard: 'erc721', hasCode, links, symbol }
  if (claimsAll !== 1n && is1155 === 1n) return { standard: 'erc1155', hasCode, links, symbol }
  // An NFT contract older than ERC-165 has balanceOf too, but has neither allowance nor decimals.
  if (balance === undefined || (allowance === undefined && decimals === undefined))
    return { standard: 'none', hasCode, links }
  const wrapsNative = isWrappedSymbol(symbol, network.chain.currency.symbol)
  return { standard: 'erc20', hasCode, links, symbol, decimals: plausibleDecimals(decimals), wrapsNative }
}
