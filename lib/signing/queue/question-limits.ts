import { codes, RpcError } from '../../core/action/rpc-error.ts'
import { now } from '../../platform/clock.ts'
import { sessionValue } from '../../platform/session.ts'

// Any page can ask a question, and one page can use any number of origins. So the limits count by tab as well.

const maxForRequester = 8
const maxForTab = 12
const maxForAllTabs = 48
const maxDiscardedPerMinute = 24

/** An agent has no tab. */
type Asker = { requester: string; tab?: number }

export type Discard = { tab: number; at: number }

/** The questions of the last minute whose page left, or that the owner cleared all at once. */
export const discards = sessionValue<Discard[]>('discarded questions', [])

const isRecent = ({ at }: Discard) => Math.abs(now() - at) < 60_000

export function noteDiscarded(questions: Asker[]): Promise<void> {
  const added = questions.flatMap(({ tab }) => (tab === undefined ? [] : [{ tab, at: now() }]))
  return discards.update((all) => [...all.filter(isRecent), ...added].slice(-8 * maxDiscardedPerMinute))
}

const tooMany = (message: string) => new RpcError(codes.limitExceeded, message)
const wayOut = 'Ask again when one has been answered.'

/**
 * Throws if a new question is past a limit. When the tabs together have no room, it returns the question that must
 * give way: the newest of the tab that has the most. So a flood cannot lock out a site that asks for little.
 */
export function makeRoom<Open extends Asker>(open: Open[], discarded: Discard[], { requester, tab }: Asker) {
  if (open.filter((each) => each.requester === requester).length >= maxForRequester) {
    throw tooMany(`${maxForRequester} of this site's questions are waiting for the owner. ${wayOut}`)
  }
  if (tab === undefined) return undefined
  const ofTab = (id: number | undefined) => open.filter((each) => each.tab === id)
  const own = ofTab(tab).length
  if (own >= maxForTab) throw tooMany(`${maxForTab} of this tab's questions are waiting for the owner. ${wayOut}`)
  // Otherwise a frame that asks and leaves, over and over, would open the window and take the focus each time.
  if (discarded.filter((each) => each.tab === tab && isRecent(each)).length >= maxDiscardedPerMinute) {
    throw tooMany(`${maxDiscardedPerMinute} of this tab's questions went unanswered within a minute. Wait a minute.`)
  }
  const fromTabs = open.filter((each) => each.tab !== undefined)
  if (fromTabs.length < maxForAllTabs) return undefined
  const [fullest = []] = fromTabs.map((each) => ofTab(each.tab)).sort((a, b) => b.length - a.length)
  if (fullest.length > own + 1) return fullest.at(-1)
  throw noRoomForTabs()
}

export const noRoomForTabs = () => tooMany(`${maxForAllTabs} questions of sites are waiting for the owner. ${wayOut}`)
