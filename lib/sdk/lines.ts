import type { Address } from 'viem'
import { maxCalls } from '../core/action/action.ts'
import { referenceText } from '../core/action/notes.ts'
import { parse, quote } from '../core/action/parse.ts'
import { codes, invalidParams, RpcError } from '../core/action/rpc-error.ts'
import { largest, sum } from '../core/action/simulation.ts'
import { z } from '../core/action/zod.ts'
import { planCall } from './abi-call.ts'
import { succeed } from './earlier.ts'
import { RefusalError, withRefusalType } from './errors.ts'
import type { View } from './evidence.ts'
import { intentSchema, type ParsedIntent } from './intents.ts'
import { planSwap, type Quote } from './swap/quote.ts'
import { type CallPlan, planGrant, planTransfer, planWrapping, type Turn } from './tokens.ts'
import { planDeposit, planWithdrawal } from './vault.ts'

// A line is one intent of a list. An intent alone is a list of one, whose errors name no line.

/** `index` is absent for an intent that was given alone. */
type Place = { index?: number; reference?: string }
type Asked = Place & { intent: ParsedIntent }
export type Line = Asked & CallPlan & { quote?: Quote }

/** Makes a refusal, or an error in the input, name its line. An outage is no line's fault, and stays as it is. */
export function atLine({ index, reference }: Place, thrown: unknown): unknown {
  const error = withRefusalType(thrown)
  if (index === undefined || !(error instanceof RpcError)) return error
  const isRefusal = error instanceof RefusalError
  if (isRefusal ? error.details.length > 0 : error.code !== codes.invalidParams) return error
  const name = `Line ${index + 1}${reference ? ` (reference ${quote(reference)})` : ''}`
  const cause = error.message.replace(/\.?$/, '.')
  error.message = `${name}: ${cause} The whole list is refused: correct this line, or leave it out.`
  return isRefusal ? Object.assign(error, { line: index + 1 }) : error
}

export async function onLine<Result>(place: Place, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work()
  } catch (error) {
    throw atLine(place, error)
  }
}

const splitAdvice = 'Split it into several lists, each with its own intent_id.'

export function requireListLength({ length }: readonly unknown[]): void {
  if (length === 0) throw invalidParams('intents: the list is empty. Give at least one intent.')
  if (length > maxCalls)
    throw invalidParams(`intents: the list has ${length} lines, and an action holds ${maxCalls} calls. ${splitAdvice}`)
}

const referenced = z.object({ reference: referenceText })

export function parseLines(given: unknown): Asked[] {
  if (Array.isArray(given)) requireListLength(given)
  return Array.from(Array.isArray(given) ? given : [given], (each, at) => {
    const place = { index: Array.isArray(given) ? at : undefined, ...referenced.safeParse(each).data }
    try {
      return { ...place, intent: parse(intentSchema, each, 'intent') }
    } catch (error) {
      throw atLine(place, error)
    }
  })
}

async function planOf(turn: Turn, intent: ParsedIntent, lifetime: number): Promise<CallPlan & { quote?: Quote }> {
  switch (intent.type) {
    case 'transfer':
      return planTransfer(turn, intent)
    case 'approve':
    case 'revoke':
      return planGrant(turn, intent)
    case 'wrap':
    case 'unwrap':
      return planWrapping(turn, intent)
    case 'swap':
      return planSwap(turn, intent, lifetime)
    case 'deposit':
      return planDeposit(turn, intent)
    case 'withdraw':
      return planWithdrawal(turn, intent)
    case 'call':
      return planCall(turn, intent)
  }
}

export const callsOf = (lines: Line[]) => lines.flatMap(({ calls }) => calls)

function turnAfter(view: View, earlier: Line[]): Turn {
  const flowsOf = ({ spends, brings }: Line, token: Address) => [
    ...(spends?.token === token ? [{ ...spends, amount: -spends.amount }] : []),
    ...(brings?.token === token && !brings.isForOther ? [brings] : []),
  ]
  const flowsIn = (token: Address) => earlier.flatMap((line) => flowsOf(line, token))
  return {
    ...view,
    earlier: callsOf(earlier),
    isApproved: (token, spender) => earlier.some(({ grant }) => grant?.token === token && grant.spender === spender),
    doubtOf: (token) => sum(flowsIn(token).map(({ margin }) => margin)),
    receivedOf: (token) => flowsIn(token).reduce((left, { amount, margin }) => largest([left + amount - margin]), 0n),
  }
}

/**
 * Finds the first line that fails, and plans it again with the checks that can say why. If the calls fail only for
 * their fees, no line is at fault.
 */
export async function explainFailure(view: View, lines: Line[], lifetime: number, thrown: unknown): Promise<unknown> {
  const error = withRefusalType(thrown)
  if (!(error instanceof RefusalError) || error.reason !== 'SIMULATION_FAILED') return error
  let [working, failing] = [0, lines.length + 1]
  while (failing - working > 1) {
    const count = (working + failing) >> 1
    if (await succeed(view, callsOf(lines.slice(0, count)))) working = count
    else failing = count
  }
  const line = lines[working]
  if (!line) return error
  const turn = { ...turnAfter(view, lines.slice(0, working)), hasFailed: true }
  return atLine(
    line,
    await planOf(turn, line.intent, lifetime).then(
      () => error,
      (cause) => cause,
    ),
  )
}

/** Plans each line on the state that the lines before it leave. */
export async function planLines(view: View, asked: Asked[], lifetime: number): Promise<Line[]> {
  const lines: Line[] = []
  for (const each of asked) {
    const plan = await planOf(turnAfter(view, lines), each.intent, lifetime).catch(async (thrown) => {
      const error = await explainFailure(view, lines, lifetime, thrown)
      throw error instanceof RefusalError && error.line ? error : atLine(each, error)
    })
    lines.push({ ...each, ...plan })
    if (callsOf(lines).length > maxCalls) {
      const fitting = `only its first ${lines.length - 1} lines fit in an action's ${maxCalls} calls`
      throw invalidParams(`intents: with the approvals that the list needs, ${fitting}. ${splitAdvice}`)
    }
  }
  return lines
}
