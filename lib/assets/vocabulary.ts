import { type Address, encodeFunctionData, erc20Abi } from 'viem'
import type { Vocabulary } from '../card/values.ts'
import { readSymbol, supportsInterface, wordOf } from '../chain/tokens.ts'
import type { TokenFacts } from '../decode/reading.ts'
import type { Directory } from '../policy/directory.ts'
import { readMany, type View } from './view.ts'

const questionsFor = (to: Address) => ({
  symbol: { to, data: encodeFunctionData({ abi: erc20Abi, functionName: 'symbol' }) },
  decimals: { to, data: encodeFunctionData({ abi: erc20Abi, functionName: 'decimals' }) },
  allowance: { to, data: encodeFunctionData({ abi: erc20Abi, functionName: 'allowance', args: [to, to] }) },
  erc721: { to, data: supportsInterface('erc721') },
  anything: { to, data: supportsInterface('none') },
})

/**
 * The words for amounts of these contracts. A card asks each contract in a dozen calls of its own;
 * a list that refreshes asks all of them in one, and tells only a fungible token from the rest.
 */
export async function readVocabulary(view: View, directory: Directory, contracts: Address[]): Promise<Vocabulary> {
  const unknown = [...new Set(contracts)].filter((contract) => !directory.get(contract)?.token)
  const questions = unknown.flatMap((contract) => Object.values(questionsFor(contract)))
  const answerTo = await readMany(view, 'the symbols of tokens', questions)

  function factsOf(contract: Address): TokenFacts {
    const asked = questionsFor(contract)
    const word = (name: keyof typeof asked) => wordOf(answerTo(asked[name]))
    const decimals = word('decimals')
    const isNft = word('erc721') === 1n && word('anything') !== 1n
    const isErc20 = !isNft && (decimals !== undefined || word('allowance') !== undefined)
    return {
      standard: isErc20 ? 'erc20' : 'unchecked',
      hasCode: true,
      symbol: readSymbol(answerTo(asked.symbol)),
      decimals: decimals !== undefined && decimals <= 77n ? Number(decimals) : undefined,
    }
  }
  const tokens = new Map(unknown.map((contract) => [contract, factsOf(contract)]))
  return { currency: view.network.chain.currency, directory, tokens }
}

export const isToken = ({ directory, tokens }: Vocabulary, contract: Address) =>
  directory.get(contract)?.token !== undefined || tokens.get(contract)?.standard === 'erc20'
