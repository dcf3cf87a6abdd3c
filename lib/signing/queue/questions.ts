import type { Address, Hex } from 'viem'
import type { Chain } from '../../chain/rpc/chain.ts'
import { stringify } from '../../core/action/json.ts'
import { toErrorJson } from '../../core/action/refusal.ts'
import { codes, type ErrorJson, RpcError } from '../../core/action/rpc-error.ts'
import type { TokenFacts } from '../../core/decode/reading.ts'
import { announceChange, until } from '../../platform/changes.ts'
import { nextPlace } from '../../platform/clock.ts'
import { sessionValue } from '../../platform/session.ts'

/** What a requester can ask that needs no signature. Only the owner's answer makes the change. */
export type Question =
  | { kind: 'connect' }
  | { kind: 'pair'; credentialHash: Hex }
  | { kind: 'chain'; chain: Chain }
  | { kind: 'asset'; chainId: number; token: Address; facts: TokenFacts }

export type OpenQuestion = {
  id: string
  requester: string
  place: number
  /** JSON text, because questions are compared as text and session storage reorders an object's keys. */
  question: string
  requests: string[]
  answer?: 'yes' | ErrorJson
}

/** Answers are kept a while, for a request that is repeated because the worker stopped before it replied. */
const keptAnswers = 32
const maxOpen = 8
export const maxJoined = 64

const asked = sessionValue<OpenQuestion[]>('questions', [])

export const questionOf = ({ question }: OpenQuestion): Question => JSON.parse(question)

export const openQuestions = async () => (await asked.get()).filter(({ answer }) => !answer)

export const rejection = () => new RpcError(codes.rejected, 'The owner rejected the request.')

/** Resolves if the owner agrees, and throws 4001 if not. The same question asked twice is shown once. */
export async function ask(requester: string, callId: string, wanted: Question): Promise<void> {
  const question = stringify(wanted)
  let id: string | undefined
  await asked.update((all) => {
    const own = all.filter((each) => each.requester === requester)
    const open = own.filter(({ answer }) => !answer)
    const same = own.find((each) => each.requests.includes(callId)) ?? open.find((each) => each.question === question)
    if (!same && open.length >= maxOpen) return all
    const entry = same ?? { id: crypto.randomUUID(), requester, place: nextPlace(), question, requests: [] }
    id = entry.id
    return [
      ...all.filter((each) => each !== same),
      { ...entry, requests: [...entry.requests, callId].slice(-maxJoined) },
    ]
  })
  if (!id) throw new RpcError(codes.limitExceeded, `${maxOpen} of this site's questions are waiting for the owner.`)
  announceChange()
  const given = await until(async () => {
    const entry = (await asked.get()).find((each) => each.id === id)
    return entry ? entry.answer : toErrorJson(rejection())
  })
  if (given !== 'yes') throw new RpcError(given.code, given.message, given.data)
}

export async function answer(id: string, given: 'yes' | Error): Promise<void> {
  const reply = given === 'yes' ? given : toErrorJson(given)
  await asked.update((all) => {
    const open = all.filter((each) => !each.answer)
    const answered = [
      ...all.filter((each) => each.answer),
      ...open.filter((each) => each.id === id).map((each) => ({ ...each, answer: reply })),
    ]
    return [...answered.slice(-keptAnswers), ...open.filter((each) => each.id !== id)]
  })
  announceChange()
}
