import { addressValue, foreign, text, textRow } from '../../core/card/values.ts'
import type { Question } from '../../signing/queue/questions.ts'
import { read } from '../../storage/database.ts'
import { chainName } from '../../storage/settings/chains.ts'
import { loadDirectory } from '../../storage/settings/directory.ts'
import type { Prompt } from './screen.ts'

const unknown =
  'This collection is not in your address book. Anyone can make one with any name, and send you its items.'

export async function nftPrompt(question: Extract<Question, { kind: 'nft' }>): Promise<Prompt> {
  const { chainId, account, standard, contract, id, name } = question
  const directory = await loadDirectory(chainId, account)
  return {
    kind: 'asset',
    title: 'Show an NFT',
    text: 'The site wants this NFT in your list. Its contract says that your account holds it. Adding it signs nothing.',
    rows: [
      { label: 'Collection', value: name ? foreign(name) : text('It gives no name') },
      textRow('Id', id),
      textRow('Standard', standard.replace('erc', 'ERC-')),
      { label: 'Contract', value: addressValue({ directory }, contract) },
      { label: 'Account', value: addressValue({ directory }, account) },
      { label: 'Chain', value: foreign(await read((reader) => chainName(reader, chainId))) },
    ],
    warnings: directory.has(contract) ? [] : [{ text: unknown, tone: 'caution' }],
    confirm: 'Add NFT',
  }
}
