import { differenceCard, failureCard } from '../card/aftermath.ts'
import { getReview } from '../journal/transitions.ts'
import { showRefusal } from '../prompts/notices.ts'
import { read } from '../store/database.ts'
import { untold } from '../track/delivery.ts'
import { inOwnersUnits } from './units.ts'

/** Tells the owner of each signed action that did not end as approved. */
export async function tellAftermath(): Promise<void> {
  for (const id of await untold.get()) {
    const { card, chainId, reconciliation, failure, delivery } = await read((reader) => getReview(reader, id))
    const hashes = delivery?.transactions.filter(({ receipt }) => receipt).map(({ hash }) => hash) ?? []
    const difference = reconciliation?.verdict === 'outside' ? reconciliation.difference : undefined
    const notice =
      card && (difference ? differenceCard(card, difference, hashes) : failure && failureCard(card, failure, hashes))
    if (notice) await showRefusal({ id: crypto.randomUUID(), card: await inOwnersUnits(chainId, notice) })
    await untold.update((ids) => ids.filter((each) => each !== id))
  }
}
