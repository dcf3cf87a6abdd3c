import type { Address } from 'viem'
import { type Block, headOf, requireChainId } from '../chain/rpc/blocks.ts'
import type { Chain } from '../chain/rpc/chain.ts'
import { type Network, openNetwork } from '../chain/rpc/network.ts'
import { erc20, plausibleDecimals, readSymbol, supportsInterface, wordOf } from '../chain/rpc/tokens.ts'
import { readMany } from '../chain/simulate/read-many.ts'
import type { DisplayContext } from '../core/card/values.ts'
import type { TokenFacts } from '../core/decode/reading.ts'
import type { Directory } from '../core/policy/directory.ts'
import { nowSeconds } from '../platform/clock.ts'
import type { Answers } from './sweep.ts'

export { readMany }

/** A chain pinned at one block, so that the answers of its RPCs can be compared. */
export type ChainView = { network: Network; block: Block }

/** A view with the names of that chain's addresses. */
export type NamedView = ChainView & { directory: Directory }

export async function openView(chain: Chain): Promise<ChainView> {
  const network = openNetwork(chain, 'upkeep')
  const [block] = await Promise.all([headOf(network, nowSeconds()), requireChainId(network)])
  return { network, block }
}

const queriesFor = (to: Address) => ({
  symbol: { to, data: erc20.symbol },
  decimals: { to, data: erc20.decimals },
  allowance: { to, data: erc20.allowance(to, to) },
  erc721: { to, data: supportsInterface('erc721') },
  invalidInterface: { to, data: supportsInterface('none') },
})

const notListed = (directory: Directory, contracts: Address[]) =>
  [...new Set(contracts)].filter((contract) => !directory.get(contract)?.token)

/** A card asks each contract a dozen things. A list refreshes often, so these only tell ERC-20 tokens from the rest. */
export const displayQueries = (directory: Directory, contracts: Address[]) =>
  notListed(directory, contracts).flatMap((contract) => Object.values(queriesFor(contract)))

/** Reads the symbols and decimals needed to format amounts of these contracts. */
export const readDisplayContext = async (view: NamedView, contracts: Address[]) =>
  displayContextFrom(
    view,
    contracts,
    await readMany(view, 'the symbols of tokens', displayQueries(view.directory, contracts)),
  )

/** For one who has the answers to `displayQueries`. */
export function displayContextFrom(view: NamedView, contracts: Address[], answerTo: Answers): DisplayContext {
  const { directory } = view
  const unknown = notListed(directory, contracts)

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
