import type { Address, Hex } from 'viem'
import { type DraftCall, witnessCalls } from '../chain/bind/draft.ts'
import { timeAfter } from '../chain/rpc/blocks.ts'
import { type Answer, agree, mapAnswers, type Network, valuesOf } from '../chain/rpc/network.ts'
import { findRevert, invalid } from '../chain/simulate/outcome.ts'
import { rpcWitness } from '../chain/simulate/rpc-witness.ts'
import type { Run, RunResult, WitnessCall } from '../chain/simulate/witness.ts'
import { Refusal } from '../core/action/refusal.ts'
import type { Pinned } from './pin.ts'

// A line of a list is planned on the state that the lines before it leave, which only a simulation has.

type Sender = Pinned & { network: Network; account: Address }
export type Read = { to: Address; data: Hex; from?: Address; overrides?: Run['overrides'] }

/** `cause` is set if one of the calls fails. `output` is the read's, and is empty if that reverts. */
type Replay = { cause?: string; output: Hex }

function answerOf(from: string, result: RunResult, callCount: number): Answer<Replay> {
  if ('cause' in result) return { from, status: 'silent', message: result.cause }
  const outcome =
    result.kind === 'invalid' ? invalid(result.invalidity) : findRevert(result.results.slice(0, callCount), [])
  if (outcome && !outcome.ok) return { from, status: 'ok', value: { cause: outcome.cause, output: '0x' } }
  const read = result.kind === 'answered' ? result.results[callCount] : undefined
  return { from, status: 'ok', value: { output: read?.status ? read.returnData : '0x' } }
}

/** Tries the times at which `build` binds, in the same order. */
async function replay({ network, block, pin, account }: Sender, made: DraftCall[], read?: Read) {
  const reads: WitnessCall[] = read ? [{ from: read.from ?? account, to: read.to, data: read.data, value: 0n }] : []
  const run = { block, calls: [...witnessCalls(account, made), ...reads], overrides: read?.overrides ?? {} }
  async function at(time: number) {
    const answers = await Promise.all(
      network.endpoints.map(async (endpoint) =>
        answerOf(endpoint.name, await rpcWitness(endpoint, network.chain.id).run({ ...run, time }), made.length),
      ),
    )
    const verdicts = mapAnswers(answers, ({ cause }) => (cause ? 'fails' : 'succeeds'))
    agree(network.chain, 'a simulation of the earlier lines', verdicts)
    return { answers, cause: valuesOf(answers)[0]?.cause }
  }
  const first = await at(timeAfter(block))
  return first.cause && pin.time > timeAfter(block) ? at(pin.time) : first
}

export const succeed = async (sender: Sender, calls: DraftCall[]) => !(await replay(sender, calls)).cause

/** What each RPC says that the read returns once the calls have been made. */
export async function readAfter(sender: Sender, calls: DraftCall[], read: Read): Promise<Answer<Hex>[]> {
  const { answers, cause } = await replay(sender, calls, read)
  if (cause) throw new Refusal('SIMULATION_FAILED', cause)
  return mapAnswers(answers, ({ output }) => output)
}
