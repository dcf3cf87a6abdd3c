import { stringify } from '../action/json.ts'
import { quote } from '../action/parse.ts'
import { Refusal } from '../action/refusal.ts'
import { z } from '../action/zod.ts'
import { withoutKeys } from '../chain/keys.ts'

// The owner's policy service, which speaks Open Policy Agent's data API. It can only deny.

const timeoutMs = 3000

const decision = z.object({ result: z.object({ allow: z.boolean(), reason: z.string().nullish() }) })

const unavailable = (cause: string) => new Refusal('POLICY_UNAVAILABLE', `The owner's policy service ${cause}.`)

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

/** The service's denial, if it denies. Throws POLICY_UNAVAILABLE unless it plainly says yes or no. */
export async function askService(url: string, input: object): Promise<Refusal | undefined> {
  const { data } = decision.safeParse(await post(url, input))
  if (!data) throw unavailable('gave no decision: result.allow must be true or false')
  const { allow, reason } = data.result
  const because = reason ? `: ${quote(withoutKeys(reason, url), 500)}` : '.'
  return allow
    ? undefined
    : new Refusal('POLICY_DENIED', `The owner's policy service denies this${because}`, { rule: 'service' })
}
