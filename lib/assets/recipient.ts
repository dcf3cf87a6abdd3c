import { type Address, zeroAddress } from 'viem'
import { invalidParams } from '../action/rpc-error.ts'
import { parseAddress } from '../action/typed.ts'
import type { AddressValue, Remark, Warning } from '../card/model.ts'
import { partyRemarks, partyWarnings } from '../card/parties.ts'
import { addressValue } from '../card/values.ts'
import type { Chain } from '../chain/chain.ts'
import { listChains } from '../settings/chains.ts'
import { loadDirectory } from '../settings/directory.ts'
import { read } from '../store/database.ts'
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
