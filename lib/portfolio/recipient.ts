import { type Address, zeroAddress } from 'viem'
import type { Chain } from '../chain/rpc/chain.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { parseAddress } from '../core/action/user-input.ts'
import type { AddressValue, Remark, Warning } from '../core/card/model.ts'
import { partyRemarks, partyWarnings } from '../core/card/parties.ts'
import { addressValue } from '../core/card/values.ts'
import { read } from '../storage/database.ts'
import { listChains } from '../storage/settings/chains.ts'
import { loadDirectory, loadKnownAddresses } from '../storage/settings/directory.ts'
import { isToken, openView, readDisplayContext } from './chain-view.ts'
import { resolveName } from './ens.ts'
import { poisonWarnings } from './history/poison.ts'

export type Recipient = { to: AddressValue; ens?: string; remarks: Remark[]; warnings: Warning[] }

export function requirePayable(to: Address): void {
  if (to === zeroAddress) throw invalidParams('That is the zero address. Nobody can spend what is sent to it.')
}

const toTokenContract: Warning = {
  text: "This is a token's contract, not someone's account. What is sent to one is usually lost for good.",
  tone: 'danger',
}

/** Resolves a typed address or ENS name, with the same remarks and warnings that the card will show for it. */
export async function findRecipient(chain: Chain, text: string): Promise<Recipient> {
  const [directory, chains, known] = await Promise.all([
    loadDirectory(chain.id),
    read(listChains),
    loadKnownAddresses(),
  ])
  const isName = text.includes('.') && !text.includes(':')
  const resolved = isName ? await resolveName(text.trim(), chain, chains) : undefined
  const address = resolved?.address ?? parseAddress(text)
  requirePayable(address)
  const display = await readDisplayContext({ ...(await openView(chain)), directory }, [address])
  const context = { ...display, ...known, chain: chain.name }
  const cautions: Warning[] = resolved?.caution ? [{ text: resolved.caution, tone: 'caution' }] : []
  const lookalikes = partyWarnings(context, [address])
  return {
    to: addressValue(context, address),
    ens: resolved?.name,
    remarks: partyRemarks(context, address),
    warnings: [
      ...(lookalikes.length > 0 ? lookalikes : await poisonWarnings(chain.id, address)),
      ...(isToken(display, address) ? [toTokenContract] : []),
      ...cautions,
    ],
  }
}
