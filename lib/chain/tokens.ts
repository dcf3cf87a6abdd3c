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
import { bytes } from '../action/primitives.ts'
import type { TokenFacts } from '../decode/reading.ts'
import { agreedCall } from './calls.ts'
import { agree, askAll, type Network } from './network.ts'

const erc165Abi = parseAbi(['function supportsInterface(bytes4) view returns (bool)'])
const interfaceIds = { erc721: '0x80ac58cd', erc1155: '0xd9b67a26', erc7540: '0xe3bc4e65', none: '0xffffffff' } as const

export function supportsInterface(name: keyof typeof interfaceIds): Hex {
  return encodeFunctionData({ abi: erc165Abi, args: [interfaceIds[name]] })
}

/** The 32-byte word of a return value at this index, if it is that long. */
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

const linkAbi = parseAbi([
  'function asset() view returns (address)',
  'function WETH9() view returns (address)',
  'function UNDERLYING_ASSET_ADDRESS() view returns (address)',
  'function borrowAllowance(address, address) view returns (uint256)',
])

function addressIn(data: Hex): Address | undefined {
  const word = size(data) === 32 ? BigInt(data) : 0n
  return word > 0n && word <= maxUint160 ? getAddress(numberToHex(word, { size: 20 })) : undefined
}

async function readLinks(ask: (data: Hex) => Promise<Hex>, contract: Address): Promise<TokenFacts['links']> {
  const named = (functionName: 'asset' | 'WETH9' | 'UNDERLYING_ASSET_ADDRESS') =>
    ask(encodeFunctionData({ abi: linkAbi, functionName })).then(addressIn)
  const [asset, wrappedNative, underlying] = await Promise.all([
    named('asset'),
    named('WETH9'),
    named('UNDERLYING_ASSET_ADDRESS'),
  ])
  // An ERC-7540 vault has the same functions, but moves the assets in another transaction.
  const isDeferred = asset && wordOf(await ask(supportsInterface('erc7540'))) === 1n
  // Aave's deposit tokens name an underlying asset too, but only its debt tokens have credit to delegate.
  const credit = encodeFunctionData({ abi: linkAbi, functionName: 'borrowAllowance', args: [contract, contract] })
  const isDebt = underlying && size(await ask(credit)) === 32
  return { vaultAsset: isDeferred ? undefined : asset, debtOf: isDebt ? underlying : undefined, wrappedNative }
}

export async function readTokenFacts(network: Network, contract: Address, block: number): Promise<TokenFacts> {
  const what = `the contract at ${contract}`
  const ask = (data: Hex) => agreedCall(network, what, { to: contract, data, gas: '0x100000', block })
  const [code, links, symbol, decimals, balance, allowance, is721, is1155, isAnything] = await Promise.all([
    askAll(network, 'eth_getCode', [contract, numberToHex(block)], bytes.transform(size)),
    readLinks(ask, contract),
    ask(encodeFunctionData({ abi: erc20Abi, functionName: 'symbol' })).then(readSymbol),
    ask(encodeFunctionData({ abi: erc20Abi, functionName: 'decimals' })).then(wordOf),
    ask(encodeFunctionData({ abi: erc20Abi, functionName: 'balanceOf', args: [contract] })).then(wordOf),
    ask(encodeFunctionData({ abi: erc20Abi, functionName: 'allowance', args: [contract, contract] })).then(wordOf),
    ...(['erc721', 'erc1155', 'none'] as const).map((name) => ask(supportsInterface(name)).then(wordOf)),
  ])
  const hasCode = agree(network.chain, what, code) > 0
  if (!hasCode) return { standard: 'none', hasCode, links }
  // ERC-165: a contract that claims every interface claims none.
  if (isAnything !== 1n && is721 === 1n) return { standard: 'erc721', hasCode, links, symbol }
  if (isAnything !== 1n && is1155 === 1n) return { standard: 'erc1155', hasCode, links, symbol }
  // An NFT older than ERC-165 has balanceOf too, but neither of the other two.
  if (balance === undefined || (allowance === undefined && decimals === undefined))
    return { standard: 'none', hasCode, links }
  const known = decimals !== undefined && decimals <= 77n
  return { standard: 'erc20', hasCode, links, symbol, decimals: known ? Number(decimals) : undefined }
}

/** Reads each contract once. */
export function tokenReader(network: Network, block: number): (contract: Address) => Promise<TokenFacts> {
  const read = new Map<Address, Promise<TokenFacts>>()
  return (contract) => {
    const facts = read.get(contract) ?? readTokenFacts(network, contract, block)
    read.set(contract, facts)
    return facts
  }
}
