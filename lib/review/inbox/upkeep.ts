import { browser } from 'wxt/browser'
import { showInboxCount } from '../../prompts/toolbar.ts'
import { now } from '../../store/clock.ts'
import { read, write } from '../../store/database.ts'
import type { Filed } from '../../store/filed.ts'
import { isUndecided } from '../../store/review.ts'
import { tellOwner } from '../endings.ts'
import { endProposal, lapseOf, putAway } from './endings.ts'
import { isLive, listDue } from './progress.ts'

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
