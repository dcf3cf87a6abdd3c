import { differenceCard } from '../card/difference-card.ts'
import { getReview } from '../journal/transitions.ts'
import { showRefusal } from '../prompts/notices.ts'
import { read } from '../store/database.ts'
import { untold } from '../track/reconcile.ts'

/** Tells the owner of each mined action that ended outside its bounds. */
export async function tellDifferences(): Promise<void> {
  for (const id of await untold.get()) {
    const { card, reconciliation, delivery } = await read((reader) => getReview(reader, id))
    const hashes = delivery?.transactions.filter(({ receipt }) => receipt).map(({ hash }) => hash) ?? []
    if (card && reconciliation?.difference) {
      await showRefusal({
        id: `${id} ${crypto.randomUUID()}`,
        card: differenceCard(card, reconciliation.difference, hashes),
      })
    }
    await untold.update((ids) => ids.filter((each) => each !== id))
  }
}
