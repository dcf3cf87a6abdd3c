import type { Address } from 'viem'
import { partyWarnings } from '../card/parties.ts'
import type { RefusalNotice } from '../prompts/screen.ts'
import { loadDirectory } from '../settings/directory.ts'
import { read } from '../store/database.ts'

const caution = 'The requester chose this address, and may have been misled. Check it with the payee by another route.'

/** What the owner is told before adding a payee that the policy did not know. */
export async function payeeOffer(chainId: number, address: Address): Promise<RefusalNotice['payee']> {
  const [directory, [familiar, book]] = await Promise.all([
    loadDirectory(chainId),
    read((reader) =>
      Promise.all([reader.objectStore('familiar').getAllKeys(), reader.objectStore('book').getAllKeys()]),
    ),
  ])
  const known = { directory, familiar: new Set(familiar), booked: book.map(([, booked]) => booked) }
  return { chainId, address, warnings: [...partyWarnings(known, [address]), { text: caution, tone: 'caution' }] }
}
