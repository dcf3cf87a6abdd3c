import type { Hex } from 'viem'
import { requesterOf } from '../action/agent.ts'
import { codes, RpcError } from '../action/rpc-error.ts'
import { answer, ask, openQuestions, questionOf, rejection } from '../prompts/questions.ts'
import { findAgent, requireRoomFor } from '../settings/agents.ts'
import { read } from '../store/database.ts'

/** Any program of the user's can ask, under any name, so the limit is on all of them together. */
const maxWaiting = 4
const waiting = new Set<string>()

/** Resolves once the owner has admitted the agent. The credential itself stays with the client until it is used. */
export async function askToPair(name: string, credentialHash: Hex, key: string): Promise<void> {
  // The browser may have restarted between the owner's yes and the reply.
  if ((await read((reader) => findAgent(reader, name)))?.credentialHash === credentialHash) return
  await read((reader) => requireRoomFor(reader, name))
  const request = `${name} ${key}`
  if (waiting.size >= maxWaiting && !waiting.has(request)) {
    throw new RpcError(codes.limitExceeded, `${maxWaiting} requests to pair are waiting for the owner.`)
  }
  waiting.add(request)
  await ask(requesterOf(name), key, { kind: 'pair', credentialHash }).finally(() => waiting.delete(request))
}

/** Nobody is left to store the credential, so the card goes. */
export async function withdrawPairing(key: string): Promise<void> {
  const asked = (await openQuestions()).find((each) => each.requests.includes(key) && questionOf(each).kind === 'pair')
  if (asked) await answer(asked.id, rejection())
}
