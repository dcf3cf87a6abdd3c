import { type Address, zeroAddress } from 'viem'
import { invalidParams } from '../action/rpc-error.ts'
import { parseAddress } from '../action/typed.ts'
import type { AddressValue, Remark, Warning } from '../card/model.ts'
import { partyRemarks, partyWarnings } from '../card/parties.ts'
import { addressValue } from '../card/values.ts'
import type { Chain } from '../chain/chain.ts'
import { listBook } from '../settings/book.ts'
import { listChains } from '../settings/chains.ts'
import { loadDirectory } from '../settings/directory.ts'
import { type Reader, read } from '../store/database.ts'
import { listAccounts } from '../vault/record.ts'
import { resolveName } from './names.ts'
import { openView } from './view.ts'
import { isToken, readVocabulary } from './vocabulary.ts'

export type Recipient = { to: AddressValue; ens?: string; remarks: Remark[]; warnings: Warning[] }

export function requirePayable(to: Address): void {
  if (to === zeroAddress) throw invalidParams('That is the zero address. Nobody can spend what is sent to it.')
}

const toTokenContract: Warning = {
  text: "This is a token's contract, not someone's account. What is sent to one is usually lost for good.",
  tone: 'danger',
}

/** Who a typed address or ENS name stands for, marked as the card will mark them. */
export async function findRecipient(chain: Chain, text: string): Promise<Recipient> {
  const [directory, [chains, familiar]] = await Promise.all([
    loadDirectory(chain.id),
    read((reader) => Promise.all([listChains(reader), reader.objectStore('familiar').getAllKeys()])),
  ])
  const isName = text.includes('.') && !text.includes(':')
  const resolved = isName ? await resolveName(text.trim(), chain, chains) : undefined
  const address = resolved?.address ?? parseAddress(text)
  requirePayable(address)
  const vocabulary = await readVocabulary(await openView(chain), directory, [address])
  const context = { ...vocabulary, chain: chain.name, familiar: new Set(familiar) }
  const cautions: Warning[] = resolved?.caution ? [{ text: resolved.caution, tone: 'caution' }] : []
  return {
    to: addressValue(context, address),
    ens: resolved?.name,
    remarks: partyRemarks(context, address),
    warnings: [
      ...partyWarnings(context, [address]),
      ...(isToken(vocabulary, address) ? [toTokenContract] : []),
      ...cautions,
    ],
  }
}

export type Suggestion = { address: Address; name: string; isOwn: boolean }

const maxSuggestions = 30

/** The owner's other accounts and the address book, by a part of the name or the start of the address. */
export async function suggestRecipients(reader: Reader, chainId: number, from: Address, text: string) {
  const [accounts, book] = await Promise.all([listAccounts(reader), listBook(reader, chainId)])
  const own = new Set(accounts.map(({ address }) => address))
  const booked = book.filter(({ address }) => !own.has(address)).sort((a, b) => a.name.localeCompare(b.name, 'en'))
  const wanted = text.trim().toLowerCase()
  return [...accounts, ...booked]
    .filter(({ address }) => address !== from)
    .filter(({ address, name }) => name.toLowerCase().includes(wanted) || address.toLowerCase().startsWith(wanted))
    .slice(0, maxSuggestions)
    .map(({ address, name }): Suggestion => ({ address, name, isOwn: own.has(address) }))
}
