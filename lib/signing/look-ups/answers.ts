import { LRUCache } from 'lru-cache'
import type { Hex } from 'viem'
import type { Implementation } from '../../core/decode/reading.ts'
import { now } from '../../platform/clock.ts'
import { sessionValue } from '../../platform/session.ts'
import { type CachedAnswer, cacheLimits, type LookUpAnswer, lookUpCache } from '../../storage/look-up-cache.ts'
import { fetchContract, fetchSignatures, LookUpFailure, tooLarge } from './sourcify.ts'

// What all reviews share of look-ups: the cache, the requests under way, and the limit on their rate.

export type Question = { server: string; key: string; ask(): Promise<LookUpAnswer> }

const nothing: LookUpAnswer = { name: '', functions: [], errors: [] }

/** The key has the address too, because anyone can verify a copy of the same code under names of their own. */
export const aboutContract = (server: string, chainId: number, { address, codeHash }: Implementation): Question => ({
  server,
  key: `${server} ${chainId} ${address} ${codeHash}`,
  async ask() {
    const found = await fetchContract(server, { chainId, address }, 'runtimeBytecode.onchainBytecode')
    // What was verified at an address says nothing of other code that has since taken its place.
    if (!found || (found.codeHash ?? codeHash) !== codeHash) return nothing
    return { name: found.name, functions: found.functions, errors: found.errors }
  },
})

export const aboutSelector = (server: string, selector: Hex): Question => ({
  server,
  key: `${server} ${selector}`,
  ask: async () => ({ ...nothing, functions: (await fetchSignatures(server, selector)) ?? [] }),
})

const minute = 60_000
const keptMs = { found: 30 * 24 * 60 * minute, unknown: 60 * minute }
const maxAnswerSize = 250_000
const rate = { windowMs: 10 * minute, ofOneRequester: 40, ofAll: 120 }

const inMemory = new LRUCache<string, CachedAnswer>({ ...cacheLimits, sizeCalculation: ({ size }) => size })
const underWay = new Map<string, Promise<LookUpAnswer>>()

/** These outlast the worker, so that a flood gains nothing by waiting for it to stop. */
const recentRequests = sessionValue<{ requester: string; at: number }[]>('look-ups', [])
const pause = sessionValue<{ server: string; until: number } | null>('look-up pause', null)

function ifFresh(cached: CachedAnswer | undefined): LookUpAnswer | undefined {
  if (!cached) return undefined
  const age = now() - cached.at
  return age >= 0 && age < keptMs[cached.answer.functions.length > 0 ? 'found' : 'unknown'] ? cached.answer : undefined
}

/**
 * A script in a page of the extension could write false names to the disk. A passkey is meant to hold even against such
 * a script, so a wallet that has one keeps its answers in the worker's memory alone.
 */
export type Asker = { requester: string; usesDisk: boolean }

export async function cachedAnswer({ key }: Question, { usesDisk }: Asker): Promise<LookUpAnswer | undefined> {
  const remembered = ifFresh(inMemory.get(key))
  return remembered || !usesDisk ? remembered : ifFresh(await lookUpCache.get(key).catch(() => undefined))
}

const tooMany = (what: string, until: number) =>
  new LookUpFailure(`${what}, so look-ups are paused for ${Math.ceil((until - now()) / minute)} min.`)

async function takeTurn(server: string, requester: string): Promise<void> {
  const paused = await pause.get()
  if (paused?.server === server && paused.until > now()) throw tooMany('Sourcify is busy', paused.until)
  await recentRequests.update((requests) => {
    const all = requests.filter(({ at }) => at > now() - rate.windowMs)
    const own = all.filter((each) => each.requester === requester)
    const oldest = own.at(-rate.ofOneRequester) ?? all.at(-rate.ofAll)
    if (oldest) throw tooMany('Too much has been looked up', oldest.at + rate.windowMs)
    return [...all, { requester, at: now() }]
  })
}

async function askAndKeep({ server, key, ask }: Question, { requester, usesDisk }: Asker): Promise<LookUpAnswer> {
  await takeTurn(server, requester)
  const answer = await ask().catch(async (error) => {
    if (error instanceof LookUpFailure && error.pauseMs) await pause.set({ server, until: now() + error.pauseMs })
    throw error
  })
  const cached = { answer, at: now(), size: JSON.stringify(answer).length }
  if (cached.size > maxAnswerSize) throw tooLarge()
  inMemory.set(key, cached)
  // A full disk costs only a later request.
  if (usesDisk) await lookUpCache.put(key, cached).catch(() => undefined)
  return answer
}

/** Asks the server, or joins the request that is already asking. It rejects with a `LookUpFailure`. */
export async function fetchAnswer(question: Question, asker: Asker): Promise<LookUpAnswer> {
  const { key } = question
  const justAnswered = ifFresh(inMemory.get(key))
  if (justAnswered) return justAnswered
  const asking = underWay.get(key) ?? askAndKeep(question, asker).finally(() => underWay.delete(key))
  underWay.set(key, asking)
  return asking
}

export function forgetAnswers(): Promise<void> {
  inMemory.clear()
  return lookUpCache.clear()
}
