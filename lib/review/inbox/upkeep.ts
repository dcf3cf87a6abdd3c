import { browser } from 'wxt/browser'
import { isAgent } from '../../action/agent.ts'
import { Refusal } from '../../action/refusal.ts'
import { showInboxCount } from '../../prompts/toolbar.ts'
import { findChain } from '../../settings/chains.ts'
import { now } from '../../store/clock.ts'
import { type Reader, read, write } from '../../store/database.ts'
import type { Filed } from '../../store/filed.ts'
import { isUndecided, tellOwner } from '../endings.ts'
import { requireConnected, requireCurrentChain } from '../standing.ts'
import { endProposal, lapseOf, putAway } from './endings.ts'
import { isLive, listDue, listLive } from './progress.ts'

let timer: ReturnType<typeof setTimeout> | undefined
let alarmAt: number | undefined

/** Puts away what is decided or overdue, counts the rest on the toolbar, and has `wake` called at the next deadline. */
export async function tendInbox(wake: () => void): Promise<void> {
  const waiting: Filed[] = []
  for (const progress of await read(listDue)) {
    const { filed, review } = progress
    const lapse = lapseOf(filed)
    if (!isLive(progress)) await write((writer) => putAway(writer, filed), 'relaxed')
    else if (!lapse) waiting.push(filed)
    else {
      await write((writer) => endProposal(writer, filed.id, lapse))
      if (review?.shownAt && isUndecided(review)) await tellOwner(review, lapse.toJSON())
    }
  }
  await showInboxCount(waiting.length)
  clearTimeout(timer)
  if (waiting.length === 0) return
  const nextAt = Math.min(...waiting.map(({ deadline }) => deadline * 1000))
  timer = setTimeout(wake, nextAt - now())
  if (alarmAt !== nextAt) await browser.alarms.create('deadline', { when: nextAt })
  alarmAt = nextAt
}

async function requireStanding(reader: Reader, filed: Filed): Promise<void> {
  await requireConnected(reader, filed)
  if (!(await findChain(reader, filed.chainId))) throw new Refusal('CANCELLED', 'Its chain was removed.')
  if (isAgent(filed.requester)) await requireCurrentChain(reader, filed)
}

/** Cancels the proposals of a requester that has since lost their account or chain. */
export async function cancelOrphanProposals(): Promise<void> {
  for (const { filed } of await read(listLive)) {
    try {
      await read((reader) => requireStanding(reader, filed))
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      await write((writer) => endProposal(writer, filed.id, new Refusal('CANCELLED', error.message)))
    }
  }
}
