import type { Send } from '../core/action/action.ts'
import { stringify } from '../core/action/json.ts'
import { quote } from '../core/action/parse.ts'
import { apiKeyRedactor } from '../core/action/redact.ts'
import { Refusal } from '../core/action/refusal.ts'
import { z } from '../core/action/zod.ts'
import { evidenceOf, exposureOf } from './exposure.ts'
import type { ActionEffects, EffectFacts, MessageEffects } from './facts.ts'

// The owner's policy service, which speaks Open Policy Agent's data API. It can only deny.

const timeoutMs = 3000

const decision = z.object({ result: z.object({ allow: z.boolean(), reason: z.string().nullish() }) })

const unavailable = (cause: string) =>
  new Refusal('POLICY_UNAVAILABLE', `The owner's policy service ${cause}.`, { rule: 'service' })

async function post(url: string, input: object): Promise<unknown> {
  const signal = AbortSignal.timeout(timeoutMs)
  try {
    const headers = { 'content-type': 'application/json' }
    const body = stringify({ input })
    const response = await fetch(url, { method: 'POST', headers, body, credentials: 'omit', redirect: 'error', signal })
    if (response.status !== 200) throw unavailable(`answered with HTTP ${response.status}`)
    return await response.json()
  } catch (error) {
    if (error instanceof Refusal) throw error
    if (signal.aborted) throw unavailable(`did not answer within ${timeoutMs / 1000} s`)
    throw unavailable(error instanceof SyntaxError ? 'gave an answer that is not JSON' : 'could not be reached')
  }
}

/** The `input` document that docs/policy.md describes. */
function inputOf({ scope, hash, now }: EffectFacts, effects: ActionEffects | MessageEffects, spent: Send[]) {
  const { parties, grants, slippageBps: slippage_bps, fee: max_fee, spending } = exposureOf(effects, now)
  const { account } = effects.kind === 'action' ? effects.action : effects.message
  const { requester, chainId: chain_id } = scope
  const decoded =
    effects.kind === 'action'
      ? {
          action: effects.action,
          decoded: effects.readings,
          simulation: evidenceOf(effects).simulation,
          records: effects.records ?? null,
        }
      : { message: effects.message, payload: effects.payload, decoded: [effects.reading] }
  const about = { version: 1, kind: effects.kind, requester, chain_id, account, review_hash: hash }
  const named = parties.map(({ isPaid: _, ...party }) => party)
  return { ...about, ...decoded, parties: named, grants, slippage_bps, max_fee, spending, spent }
}

/** The service's denial, if it denies. Throws POLICY_UNAVAILABLE unless it plainly says yes or no. */
export async function askService(url: string, facts: EffectFacts, spent: Send[]): Promise<Refusal | undefined> {
  if (facts.effects.kind === 'policyChange') return undefined
  const { data } = decision.safeParse(await post(url, inputOf(facts, facts.effects, spent)))
  if (!data) throw unavailable('gave no decision: result.allow must be true or false')
  const { allow, reason } = data.result
  const because = reason ? `: ${quote(apiKeyRedactor(url)(reason), 500)}` : '.'
  return allow
    ? undefined
    : new Refusal('POLICY_DENIED', `The owner's policy service denies this${because}`, { rule: 'service' })
}
