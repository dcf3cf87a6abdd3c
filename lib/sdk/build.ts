import { type Address, keccak256, stringToHex } from 'viem'
import { bind } from '../chain/bind/bind.ts'
import { decodeCalls, openChainContext } from '../chain/bind/context.ts'
import { type Block, timeAfter } from '../chain/rpc/blocks.ts'
import type { Action, Bounds } from '../core/action/action.ts'
import { maxLeewayBps } from '../core/action/bounds.ts'
import type { Notes } from '../core/action/notes.ts'
import type { Evidence as Simulated } from '../core/decode/limits.ts'
import { payeesOf } from '../core/decode/payees.ts'
import { type DecoderLibrary, flatten, type Reading } from '../core/decode/reading.ts'
import { type Evidence, fitEvidence, type View } from './evidence.ts'
import type { Intents } from './intents.ts'
import { atLine, callsOf, explainFailure, type Line, onLine, parseLines, planLines } from './lines.ts'
import { withMargins } from './margins.ts'
import type { Flow } from './tokens.ts'

/** A `bytes` argument can hide an address, so every party in the decoded calls is looked up in the directory. */
function requireKnownParties({ directory }: View, readings: Reading[]): void {
  for (const reading of readings.flatMap(flatten)) {
    const [{ beneficiaries, target, method }, payees] = [reading, payeesOf(reading)]
    for (const { role, address } of beneficiaries) {
      if (role === 'unknown') directory.resolve(address, 'contract', 'address')
      else directory.resolve(address, role === 'recipient' && payees.includes(address) ? 'payee' : 'party', role)
    }
    if (target && !(method === '' && payees.includes(target))) directory.resolve(target, 'contract', 'target')
  }
}

/** The simulation can show an allowance that no calldata names. */
function requireKnownSpenders({ directory }: View, lines: Line[], { simulation }: Simulated): void {
  for (const [call, line] of lines.flatMap((line) => line.calls.map(() => line)).entries()) {
    try {
      for (const { spender } of simulation.steps[call]?.grants ?? []) directory.resolve(spender, 'party', 'spender')
    } catch (error) {
      throw atLine(line, error)
    }
  }
}

function libraryOf(lines: Line[]): DecoderLibrary | undefined {
  const libraries = lines.flatMap(({ library }) => library ?? [])
  const functionsFor: DecoderLibrary['functionsFor'] = async (...asked) =>
    (await Promise.all(libraries.map((each) => each.functionsFor(...asked)))).flat().slice(0, 1)
  return libraries[0] && { ...libraries[0], functionsFor }
}

function quoteIdOf({ pin }: View, lines: Line[]): string | undefined {
  const ids = lines.flatMap(({ quote }) => quote?.quote_id ?? [])
  return ids.length > 1 ? `quotes:${pin.block}:${keccak256(stringToHex(ids.join())).slice(2, 18)}` : ids[0]
}

/** An amount at the pinned block, and the worst that the line accepts. `token` is an address, or `native`. */
type Movement = { token: Address | 'native'; expected: bigint; worst: bigint }

/** What one intent became: how many calls, what they take from the account, and what they bring in return. */
export type BuiltLine = { calls: number; spends?: Movement; brings?: Movement }

const movementOf = (flow: Flow | undefined, sign: bigint): Movement | undefined =>
  flow && { token: flow.token ?? 'native', expected: flow.amount, worst: flow.amount + sign * flow.margin }

export type Built = Pick<Notes, 'references'> & {
  action: Action
  evidence: Evidence[]
  expected_amount_out?: bigint
  lines: BuiltLine[]
}

/** A reference belongs to the call that does a line's work, which is its last. */
function notesOn(lines: Line[]): Omit<Built, 'action'> {
  const references = lines.flatMap(({ reference: text }, at) =>
    text ? [{ call: callsOf(lines.slice(0, at + 1)).length - 1, text }] : [],
  )
  const quotes = lines.flatMap(({ quote }) => quote ?? [])
  return {
    evidence: fitEvidence(lines.flatMap(({ evidence }) => evidence)),
    references: references.length > 0 ? references : undefined,
    expected_amount_out: quotes.length === 1 ? quotes[0]?.amount_out : undefined,
    lines: lines.map(({ calls, spends, brings }) => ({
      calls: calls.length,
      spends: movementOf(spends, 1n),
      brings: movementOf(brings, -1n),
    })),
  }
}

/** A build is reproducible from its pin: it reads no clock, no other block and no random number. */
export async function build(view: View, intents: Intents, intent_id: string, lifetime: number): Promise<Built> {
  const { network, block, pin, account } = view
  const lines = await planLines(view, parseLines(intents), lifetime)
  const chain = openChainContext(network, libraryOf(lines))
  for (const line of lines)
    await onLine(line, async () => requireKnownParties(view, await decodeCalls(chain, block, account, line.calls)))
  const fees = {
    max_fee_per_gas: BigInt(pin.max_fee_per_gas),
    max_priority_fee_per_gas: BigInt(pin.max_priority_fee_per_gas),
  }
  function adjust(bounds: Bounds, simulated: Simulated): Bounds {
    requireKnownSpenders(view, lines, simulated)
    return withMargins(bounds, simulated, lines)
  }
  const { requester, policy_version } = view.context
  const expires_at = pin.time + lifetime
  const options = { intent_id, requester, account, policy_version, expires_at, maxSlippageBps: maxLeewayBps, adjust }
  const draft = { calls: callsOf(lines), fees, quote_id: quoteIdOf(view, lines) }
  const bindOn = (on: Block) => bind(chain, on, draft, options)
  // A call may have become possible since the block was made, as when a sale opens on an idle chain.
  const action = await bindOn(block)
    .catch((error) => {
      if (error?.reason !== 'SIMULATION_FAILED' || pin.time <= timeAfter(block)) throw error
      return bindOn({ ...block, next: { time: pin.time } })
    })
    .catch(async (error) => Promise.reject(await explainFailure(view, lines, lifetime, error)))
  return { action, ...notesOn(lines) }
}
