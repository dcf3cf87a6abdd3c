import type { Address, Hex } from 'viem'
import { type Block, headOf, requireChainId } from '../chain/rpc/blocks.ts'
import type { Chain } from '../chain/rpc/chain.ts'
import { type Network, openNetwork } from '../chain/rpc/network.ts'
import { erc20, plausibleDecimals, readSymbol, supportsInterface, wordOf } from '../chain/rpc/tokens.ts'
import { probeAt, type Query, queryKey } from '../chain/simulate/probe.ts'
import type { DisplayContext } from '../core/card/values.ts'
import type { TokenFacts } from '../core/decode/reading.ts'
import type { Directory } from '../core/policy/directory.ts'
import { nowSeconds } from '../platform/clock.ts'

/** A chain pinned at one block, so that the answers of its RPCs can be compared. */
export type ChainView = { network: Network; block: Block }

/** A view with the names of that chain's addresses. */
export type NamedView = ChainView & { directory: Directory }

export async function openView(chain: Chain): Promise<ChainView> {
  const network = openNetwork(chain, 'upkeep')
  const [block] = await Promise.all([headOf(network, nowSeconds()), requireChainId(network)])
  return { network, block }
}

const queriesPerCall = 100
/** This is below the gas cap that nodes commonly put on eth_call. */
const gasPerCall = 25_000_000n

/**
 * Calls many contracts in one round trip, and returns a function that looks up each query's answer. A call that
 * reverts has the answer `0x`. An RPC failure throws, so that it is never shown as a zero balance.
 */
export async function readMany(
  { network, block }: ChainView,
  what: string,
  queries: Query[],
): Promise<(query: Query) => Hex> {
  const groups = Array.from({ length: Math.ceil(queries.length / queriesPerCall) }, (_, index) =>
    queries.slice(index * queriesPerCall, (index + 1) * queriesPerCall),
  )
  const readGroup = async (group: Query[]) => [...(await probeAt(network, what, group, block.number, gasPerCall))]
  const answers = new Map((await Promise.all(groups.map(readGroup))).flat())
  return (query) => answers.get(queryKey(query)) ?? '0x'
}

const queriesFor = (to: Address) => ({
  symbol: { to, data: erc20.symbol },
  decimals: { to, data: erc20.decimals },
  allowance: { to, data: erc20.allowance(to, to) },
  erc721: { to, data: supportsInterface('erc721') },
  invalidInterface: { to, data: supportsInterface('none') },
})

/**
 * Reads the symbols and decimals needed to format amounts of these contracts. A card asks each contract a dozen
 * things. A list refreshes often, so this batches all contracts and only tells ERC-20 tokens from everything else.
 */
export async function readDisplayContext(view: NamedView, contracts: Address[]): Promise<DisplayContext> {
  const { directory } = view
  const unknown = [...new Set(contracts)].filter((contract) => !directory.get(contract)?.token)
  const allQueries = unknown.flatMap((contract) => Object.values(queriesFor(contract)))
  const answerTo = await readMany(view, 'the symbols of tokens', allQueries)

  function factsOf(contract: Address): TokenFacts {
    const queries = queriesFor(contract)
    const word = (name: keyof typeof queries) => wordOf(answerTo(queries[name]))
    const decimals = word('decimals')
    const isNft = word('erc721') === 1n && word('invalidInterface') !== 1n
    const isErc20 = !isNft && (decimals !== undefined || word('allowance') !== undefined)
    return {
      standard: isErc20 ? 'erc20' : 'unchecked',
      hasCode: true,
      symbol: readSymbol(answerTo(queries.symbol)),
      decimals: plausibleDecimals(decimals),
    }
  }
  const tokens = new Map(unknown.map((contract) => [contract, factsOf(contract)]))
  return { currency: view.network.chain.currency, directory, tokens }
}

export const isToken = ({ directory, tokens }: DisplayContext, contract: Address) =>
  directory.get(contract)?.token !== undefined || tokens.get(contract)?.standard === 'erc20'
