import { bind } from '../chain/bind/bind.ts'
import { decodeCalls, openChainContext } from '../chain/bind/context.ts'
import { type Block, timeAfter } from '../chain/rpc/blocks.ts'
import type { Action } from '../core/action/action.ts'
import { maxLeewayBps } from '../core/action/bounds.ts'
import { parse } from '../core/action/parse.ts'
import { beneficiariesOf, flatten, type Reading } from '../core/decode/reading.ts'
import { planCall } from './abi-call.ts'
import type { Evidence, View } from './evidence.ts'
import { type Intent, intentSchema, type ParsedIntent } from './intents.ts'
import { planSwap, type Quote } from './swap/quote.ts'
import { type CallPlan, planGrant, planTransfer, planWrapping } from './tokens.ts'

async function planOf(view: View, intent: ParsedIntent, lifetime: number): Promise<CallPlan & { quote?: Quote }> {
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

/** A `bytes` argument can hide an address, so every party in the decoded calls is looked up in the directory. */
function requireKnownParties({ directory }: View, readings: Reading[]): void {
  for (const { role, address } of readings.flatMap(beneficiariesOf)) {
    if (role === 'unknown') directory.resolve(address, 'contract', 'address')
    else directory.resolve(address, 'party', role)
  }
  for (const { target } of readings.flatMap(flatten)) if (target) directory.resolve(target, 'contract', 'target')
}

export type Built = { action: Action; evidence: Evidence[]; expected_amount_out?: bigint }

/** A build is reproducible from its pin: it reads no clock, no other block and no random number. */
export async function build(view: View, intent: Intent, intent_id: string, lifetime: number): Promise<Built> {
  const { network, block, pin, account } = view
  const { calls, evidence, library, quote } = await planOf(view, parse(intentSchema, intent, 'intent'), lifetime)
  const chain = openChainContext(network, library)
  requireKnownParties(view, await decodeCalls(chain, block, account, calls))
  const fees = {
    max_fee_per_gas: BigInt(pin.max_fee_per_gas),
    max_priority_fee_per_gas: BigInt(pin.max_priority_fee_per_gas),
  }
  const { requester, policy_version } = view.context
  const expires_at = pin.time + lifetime
  const options = { intent_id, requester, account, policy_version, expires_at, maxSlippageBps: maxLeewayBps }
  const bindOn = (on: Block) => bind(chain, on, { calls, fees, quote_id: quote?.quote_id }, options)
  // A call may have become possible since the block was made, as when a sale opens on an idle chain.
  const action = await bindOn(block).catch((error) => {
    if (error?.reason !== 'SIMULATION_FAILED' || pin.time <= timeAfter(block)) throw error
    return bindOn({ ...block, next: { time: pin.time } })
  })
  // The simulation can show an allowance that no calldata names.
  for (const { spender } of action.grant_max) view.directory.resolve(spender, 'party', 'spender')
  return { action, evidence, expected_amount_out: quote?.amount_out }
}
