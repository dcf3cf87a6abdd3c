import type { Action } from '../action/action.ts'
import { parse } from '../action/parse.ts'
import { bind } from '../bind/bind.ts'
import { openWorkbench, readCalls } from '../bind/workbench.ts'
import { beneficiariesOf, flatten, type Reading } from '../decode/reading.ts'
import { planCall } from './abi-call.ts'
import type { Context } from './client.ts'
import type { Evidence, View } from './evidence.ts'
import { type Intent, intentSchema, type ParsedIntent } from './intents.ts'
import { planSwap } from './swap/plan.ts'
import type { Quote } from './swap/quote.ts'
import { type Plan, planGrant, planTransfer, planWrapping } from './tokens.ts'

async function planOf(view: View, intent: ParsedIntent, lifetime: number): Promise<Plan & { quote?: Quote }> {
  switch (intent.type) {
    case 'transfer':
      return planTransfer(view, intent)
    case 'approve':
    case 'revoke':
      return planGrant(view, intent)
    case 'wrap':
    case 'unwrap':
      return planWrapping(view, intent)
    case 'swap':
      return planSwap(view, intent, lifetime)
    case 'call':
      return planCall(view, intent)
  }
}

/** An address can also hide in a call's bytes, so what was built is read back as the wallet will read it. */
function requireKnownParties({ directory }: View, readings: Reading[]): void {
  for (const { role, address } of readings.flatMap(beneficiariesOf)) directory.resolve(address, 'party', role)
  for (const { target } of readings.flatMap(flatten)) if (target) directory.resolve(target, 'contract', 'target')
}

/** How far from its simulated amount a bound is put, where the calldata sets none. */
const leewayBps = 50

export type Built = { action: Action; evidence: Evidence[]; quote?: Quote }

/** Reads no clock and no block but the pinned one, and draws no random number. */
export async function build(
  view: View,
  context: Context,
  intent: Intent,
  intent_id: string,
  lifetime: number,
): Promise<Built> {
  const { network, block, pin, account } = view
  const { calls, evidence, knowledge, quote } = await planOf(view, parse(intentSchema, intent, 'intent'), lifetime)
  const bench = openWorkbench(network, knowledge)
  requireKnownParties(view, await readCalls(bench, block, account, calls))
  const fees = {
    max_fee_per_gas: BigInt(pin.max_fee_per_gas),
    max_priority_fee_per_gas: BigInt(pin.max_priority_fee_per_gas),
  }
  const { requester, policy_version } = context
  const terms = {
    intent_id,
    requester,
    account,
    policy_version,
    expires_at: pin.time + lifetime,
    maxSlippageBps: leewayBps,
  }
  const action = await bind(bench, block, { calls, fees, quote_id: quote?.quote_id }, terms)
  // The simulation can show an allowance that no calldata names.
  for (const { spender } of action.grant_max) view.directory.resolve(spender, 'party', 'spender')
  return { action, evidence, quote }
}
