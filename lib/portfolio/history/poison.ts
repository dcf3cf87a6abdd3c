import type { Address } from 'viem'
import type { Warning } from '../../core/card/model.ts'
import { read } from '../../storage/database.ts'
import { listAccounts } from '../../storage/vault.ts'
import { judgeOf, loadKnowledge } from './dust.ts'
import { histories } from './store.ts'

const planted: Warning = {
  text: 'This address is in your history only through a worthless or faked transfer. Thieves plant addresses so, to have them copied. Get the address from the payee.',
  tone: 'danger',
}

const twin: Warning = {
  text: 'This address starts and ends like a different one in your history. Thieves plant such look-alikes. Get the address from the payee.',
  tone: 'danger',
}

/** An explorer shows the dust that Activity folds away, so the owner may still copy a planted address from there. */
export async function poisonWarnings(chainId: number, payee: Address): Promise<Warning[]> {
  for (const { address: account } of await read(listAccounts)) {
    const history = await histories.get({ chainId, account })
    const dealings = history?.transfers.filter(({ party }) => party === payee) ?? []
    if (!history || dealings.length === 0) continue
    const { dustOf, isKnown, isLookalike } = judgeOf(history, await loadKnowledge({ chainId, account }))
    if (isLookalike(payee)) return [twin]
    // Spam names well-known addresses as its senders, and an unlisted token may be a true payment.
    const isPlanted = dealings.every((each) => dustOf(each) && dustOf(each) !== 'unasked')
    if (isPlanted && !isKnown(payee)) return [planted]
  }
  return []
}
