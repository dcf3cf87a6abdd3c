import { type Address, encodeFunctionData, type Hex, numberToHex, parseAbi, size } from 'viem'
import { bytes } from '../../core/action/primitives.ts'
import { isWrappedSymbol } from '../../core/decode/names.ts'
import type { TokenFacts } from '../../core/decode/reading.ts'
import { isLocal } from '../rpc/chain.ts'
import { agree, agreedCall, askAll, type Network, valuesOf } from '../rpc/network.ts'
import { addressOf, erc20, plausibleDecimals, readSymbol, supportsInterface, wordOf } from '../rpc/tokens.ts'
import { accountQuery, agreedSnapshot, askProbe, codeHashIn, hasCodeHash, queryKey } from './probe.ts'

// What a contract says of itself.

const linkAbi = parseAbi([
  'function asset() view returns (address)',
  'function WETH9() view returns (address)',
  'function UNDERLYING_ASSET_ADDRESS() view returns (address)',
  'function borrowAllowance(address, address) view returns (uint256)',
])

const questionsFor = (contract: Address) => ({
  symbol: erc20.symbol,
  decimals: erc20.decimals,
  balance: erc20.balanceOf(contract),
  allowance: erc20.allowance(contract, contract),
  erc721: supportsInterface('erc721'),
  erc1155: supportsInterface('erc1155'),
  erc7540: supportsInterface('erc7540'),
  invalidInterface: supportsInterface('none'),
  asset: encodeFunctionData({ abi: linkAbi, functionName: 'asset' }),
  wrappedNative: encodeFunctionData({ abi: linkAbi, functionName: 'WETH9' }),
  underlying: encodeFunctionData({ abi: linkAbi, functionName: 'UNDERLYING_ASSET_ADDRESS' }),
  credit: encodeFunctionData({ abi: linkAbi, functionName: 'borrowAllowance', args: [contract, contract] }),
})

type Question = keyof ReturnType<typeof questionsFor>

/** `answers` is by calldata. `isUnanimous` is true if every RPC of the chain gave them. */
type Said = { hasCode: boolean; answers: Map<Hex, Hex | undefined>; isUnanimous: boolean }

/** For RPCs that cannot run the probe, because their eth_call takes no state override. */
async function askOneByOne(network: Network, what: string, to: Address, block: number): Promise<Said> {
  const ask = async (data: Hex) =>
    [data, await agreedCall(network, what, { to, data, gas: '0x100000', block })] as const
  const [code, ...answers] = await Promise.all([
    askAll(network, 'eth_getCode', [to, numberToHex(block)], bytes.transform(size)),
    ...Object.values(questionsFor(to)).map(ask),
  ])
  return { hasCode: agree(network.chain, what, code) > 0, answers: new Map(answers), isUnanimous: false }
}

async function askContract(network: Network, to: Address, block: number): Promise<Said> {
  const what = `the contract at ${to}`
  const questions = Object.values(questionsFor(to)).map((data) => ({ to, data }))
  const queries = [accountQuery(to), ...questions]
  const outputs = await askProbe(network, queries, block)
  if (valuesOf(outputs).length === 0) return askOneByOne(network, what, to, block)
  const snapshot = agreedSnapshot(network, what, queries, outputs)
  return {
    hasCode: hasCodeHash(codeHashIn(snapshot, to)),
    answers: new Map(questions.map((query) => [query.data, snapshot.get(queryKey(query))])),
    isUnanimous: valuesOf(outputs).length === outputs.length,
  }
}

function factsFrom({ hasCode, answers }: Said, contract: Address, currency: string): TokenFacts {
  const questions = questionsFor(contract)
  const answerTo = (question: Question) => answers.get(questions[question]) ?? '0x'
  const word = (question: Question) => wordOf(answerTo(question))
  const address = (question: Question) => (size(answerTo(question)) === 32 ? addressOf(answerTo(question)) : undefined)
  const links = {
    // An ERC-7540 vault has the functions of an ERC-4626 vault, but moves the assets in a later transaction.
    vaultAsset: word('erc7540') === 1n ? undefined : address('asset'),
    // Aave's deposit tokens name an underlying asset too, but only its debt tokens have credit to delegate.
    debtOf: size(answerTo('credit')) === 32 ? address('underlying') : undefined,
    wrappedNative: address('wrappedNative'),
  }
  if (!hasCode) return { standard: 'none', hasCode, links }
  const [symbol, decimals] = [readSymbol(answerTo('symbol')), word('decimals')]
  // Under ERC-165, a contract that claims the invalid interface 0xffffffff cannot be believed about any other.
  const nft = (['erc721', 'erc1155'] as const).find((name) => word(name) === 1n && word('invalidInterface') !== 1n)
  if (nft) return { standard: nft, hasCode, links, symbol }
  // An NFT contract older than ERC-165 has balanceOf too, but has neither allowance nor decimals.
  if (word('balance') === undefined || (word('allowance') === undefined && decimals === undefined))
    return { standard: 'none', hasCode, links }
  const wrapsNative = isWrappedSymbol(symbol, currency)
  return { standard: 'erc20', hasCode, links, symbol, decimals: plausibleDecimals(decimals), wrapsNative }
}

/** These stay in the worker's memory: a card's decimals must not come from storage that a page could write. */
const kept = new Map<string, { facts: TokenFacts; at: number }>()
const [maxKept, keepMs] = [500, 10 * 60_000]

/**
 * A token's facts are kept if every RPC agreed on them, so that a lie cannot outlast an outage of the honest RPC. They
 * are not kept for a local node, which may be restarted with another token at the same address.
 */
export async function readTokenFacts(network: Network, contract: Address, block: number): Promise<TokenFacts> {
  const { chain } = network
  const key = [chain.id, chain.currency.symbol, ...chain.rpcUrls, contract].join(' ')
  const known = kept.get(key)
  if (known && Math.abs(Date.now() - known.at) < keepMs) return known.facts
  const said = await askContract(network, contract, block)
  const facts = factsFrom(said, contract, chain.currency.symbol)
  kept.delete(key)
  if (said.isUnanimous && facts.standard !== 'none' && !isLocal(chain)) kept.set(key, { facts, at: Date.now() })
  for (const oldest of [...kept.keys()].slice(0, -maxKept)) kept.delete(oldest)
  return facts
}
