import type { Address, Hex } from 'viem'
import type { Chain } from '../../chain/rpc/chain.ts'
import { stringify } from '../../core/action/json.ts'
import { toErrorJson } from '../../core/action/refusal.ts'
import { codes, type ErrorJson, RpcError } from '../../core/action/rpc-error.ts'
import type { TokenFacts } from '../../core/decode/reading.ts'
import { announceChange, until } from '../../platform/changes.ts'
import { nextPlace } from '../../platform/clock.ts'
import { sessionValue } from '../../platform/session.ts'
import { discards, makeRoom, noRoomForTabs, noteDiscarded } from './question-limits.ts'

/** What a requester can ask that needs no signature. Only the owner's answer makes the change. */
export type Question =
  | { kind: 'connect' }
  | { kind: 'pair'; credentialHash: Hex }
  | { kind: 'chain'; chain: Chain }
  | { kind: 'asset'; chainId: number; token: Address; facts: TokenFacts }
  /** `id` is decimal text, and `name` is what the contract calls itself. */
  | {
      kind: 'nft'
      chainId: number
      account: Address
      standard: 'erc721' | 'erc1155'
      contract: Address
      id: string
      name?: string
    }

/** The page that a site's call came from. `left` is aborted when it closes or navigates away. */
export type Page = { tab: number; left: AbortSignal }

export type OpenQuestion = {
  id: string
  requester: string
  /** The tab that asked first. An agent has none. */
  tab?: number
  place: number
  /** JSON text, because questions are compared as text and session storage reorders an object's keys. */
  question: string
  /** The ids of the calls that asked it. */
  requests: string[]
  /** Those of them that this worker is holding for a page that is still there. */
  waiting?: string[]
  answer?: 'yes' | ErrorJson
}

/** Answers are kept a while, for a request that is repeated because the worker stopped before it replied. */
const keptAnswers = 32
export const maxJoined = 64

const asked = sessionValue<OpenQuestion[]>('questions', [])

export const questionOf = ({ question }: OpenQuestion): Question => JSON.parse(question)

const isUnanswered = ({ answer }: OpenQuestion) => !answer

export const openQuestions = async () => (await asked.get()).filter(isUnanswered)

export const rejection = () => new RpcError(codes.rejected, 'The owner rejected the request.')

function withAnswer(all: OpenQuestion[], id: string | undefined, given: 'yes' | Error): OpenQuestion[] {
  const open = all.filter(isUnanswered)
  const reply = given === 'yes' ? given : toErrorJson(given)
  const answered = [
    ...all.filter((each) => each.answer),
    ...open.filter((each) => each.id === id).map((each) => ({ ...each, question: '', answer: reply })),
  ]
  return [...answered.slice(-keptAnswers), ...open.filter((each) => each.id !== id)]
}

export async function answer(id: string, given: 'yes' | Error): Promise<void> {
  await asked.update((all) => withAnswer(all, id, given))
  announceChange()
}

/** A deserted question gets no answer, so a page that returns from the back/forward cache simply asks it again. */
async function dropIfDeserted(isCandidate: (question: OpenQuestion) => boolean): Promise<void> {
  const isDeserted = (each: OpenQuestion) => isUnanswered(each) && each.waiting?.length === 0 && isCandidate(each)
  if (!(await asked.get()).some(isDeserted)) return
  let dropped: OpenQuestion[] = []
  await asked.update((all) => {
    dropped = all.filter(isDeserted)
    return all.filter((each) => !dropped.includes(each))
  })
  await noteDiscarded(dropped)
  announceChange()
}

async function stopWaiting(id: string, callId: string): Promise<void> {
  const isIt = (each: OpenQuestion) => each.id === id && each.waiting?.includes(callId)
  if (!(await asked.get()).some(isIt)) return
  await asked.update((all) =>
    all.map((each) => (isIt(each) ? { ...each, waiting: each.waiting?.filter((call) => call !== callId) } : each)),
  )
  await dropIfDeserted((each) => each.id === id)
}

/** A page that is still there repeats its calls within a second of the worker's stop. */
const rejoinMs = 3000

/** Runs when a worker starts. No worker was there to hear of the pages that left in the meantime. */
export async function awaitPagesAgain(): Promise<void> {
  if (!(await openQuestions()).some(({ waiting }) => waiting)) return
  await asked.update((all) => all.map((each) => (each.waiting ? { ...each, waiting: [] } : each)))
  setTimeout(() => dropIfDeserted(() => true).catch(console.error), rejoinMs)
}

type Asking = { requester: string; callId: string; page?: Page }

/** Adds the call to the same question if that is open, and otherwise queues a new one. Returns the question's id. */
async function join({ requester, callId, page }: Asking, question: string): Promise<string> {
  const discarded = await discards.get()
  const withCall = (calls: string[] = []) => [...new Set([...calls, callId])].slice(-maxJoined)
  let id: string = crypto.randomUUID()
  await asked.update((all) => {
    const own = all.filter((each) => each.requester === requester)
    const same =
      own.find((each) => each.requests.includes(callId)) ??
      own.find((each) => isUnanswered(each) && each.question === question)
    const entry: OpenQuestion = same ?? { id, requester, tab: page?.tab, place: nextPlace(), question, requests: [] }
    const ousted = same ? undefined : makeRoom(all.filter(isUnanswered), discarded, entry)
    const others = (ousted ? withAnswer(all, ousted.id, noRoomForTabs()) : all).filter((each) => each !== same)
    id = entry.id
    return [...others, { ...entry, requests: withCall(entry.requests), waiting: page && withCall(entry.waiting) }]
  })
  announceChange()
  return id
}

/**
 * Resolves if the owner agrees, and throws 4001 if not. The same question asked twice is shown once, for as long as a
 * page that asked it is there.
 */
export async function ask(asking: Asking, wanted: Question): Promise<void> {
  const left = asking.page?.left
  if (left?.aborted) throw rejection()
  const id = await join(asking, stringify(wanted))
  const leave = () => stopWaiting(id, asking.callId).catch(console.error)
  if (left?.aborted) await leave()
  left?.addEventListener('abort', leave)
  const given = await until(async () => {
    const entry = (await asked.get()).find((each) => each.id === id)
    return entry && !left?.aborted ? entry.answer : toErrorJson(rejection())
  }).finally(() => left?.removeEventListener('abort', leave))
  if (given !== 'yes') throw new RpcError(given.code, given.message, given.data)
}
