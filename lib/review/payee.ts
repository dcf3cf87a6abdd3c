import type { Address } from 'viem'
import { partyWarnings } from '../card/parties.ts'
import type { RefusalNotice } from '../prompts/screen.ts'
import { loadAcquaintances, loadDirectory } from '../settings/directory.ts'

const caution = 'The requester chose this address, and may have been misled. Check it with the payee by another route.'

/** What the owner is told before adding a payee that the policy did not know. */
export async function payeeOffer(chainId: number, address: Address): Promise<RefusalNotice['payee']> {
  const known = { directory: await loadDirectory(chainId), ...(await loadAcquaintances()) }
  return { chainId, address, warnings: [...partyWarnings(known, [address]), { text: caution, tone: 'caution' }] }
}
