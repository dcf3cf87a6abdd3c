import { concatHex } from 'viem'
import { stringify } from '../../core/action/json.ts'
import { smaller } from '../../core/action/simulation.ts'
import { type Block, timeAfter } from '../rpc/blocks.ts'
import { withoutSystemLogs } from '../rpc/chain.ts'
import type { Network } from '../rpc/network.ts'
import { randomAddress } from '../simulate/disguise.ts'
import { ownEvm } from '../simulate/evm/witness.ts'
import { balanceQuery } from '../simulate/measure.ts'
import { probeCall, probeOverrides } from '../simulate/probe.ts'
import { rpcWitness } from '../simulate/rpc-witness.ts'
import type { CallResult, Run, RunResult } from '../simulate/witness.ts'
import { about, type Finding, fromRefusal, removeIt } from './finding.ts'
import { isTokenCall, pinHead, type SampleTransaction } from './sample.ts'

// Runs the same calls on one RPC and on the wallet's own EVM, and compares the two as a review does.

/** It uses the recent opcodes that today's contracts do, and the block's fields that a simulation sets. */
const code = concatHex([
  '0x60075f5d5f5c', // store 7 in transient storage, and load it again
  '0x805f555f52', // write it to slot 0 and to the first word of memory
  '0x60205f60205e', // copy that word to the second
  '0x4260405246606052', // the third is the time, and the fourth the chain id
  '0x60805fa060805ff3', // log the four words, and return them
])

/**
 * The sender and its contract exist only in the run. Their addresses are new, so that no proof of them is cached from
 * another RPC. The probe then reads a real token's real state, if one is known.
 */
function trialRun(head: Block, sample: SampleTransaction[]): Run {
  const [sender, contract] = [randomAddress(), randomAddress()]
  const block = {
    ...head,
    next: { time: timeAfter(head), probe: { address: randomAddress(), sender: randomAddress() } },
  }
  const used = sample.find(isTokenCall)
  const probe = probeCall(block, [balanceQuery(contract), ...(used?.to ? [balanceQuery(used.from, used.to)] : [])])
  const gas = smaller(2_000_000n, block.gasLimit / 3n)
  return {
    block,
    time: timeAfter(block),
    calls: [{ from: sender, to: contract, value: 1n, data: '0x', gas, fees: probe.fees }, probe],
    overrides: { ...probeOverrides(block), [sender]: { balance: 10n ** 24n }, [contract]: { code } },
  }
}

function judgeRpc(result: RunResult): Finding {
  const { ok, note, problem } = about('Simulation')
  if (result.kind === 'answered') return ok('It ran a trial call.', 'simulation')
  if (result.kind === 'invalid') return problem('It took a valid trial call for an invalid one.', removeIt)
  return note(`It gave none: ${result.cause}.`, 'Add an RPC that serves eth_simulateV1, to have one more simulation.')
}

/** Gas is left out, as in a review, because clients count it differently on some chains. */
const effectsOf = (chainId: number, results: CallResult[]) =>
  stringify(results.map(({ status, returnData, logs }) => [status, returnData, withoutSystemLogs(chainId, logs)]))

function judgeOwnEvm({ chain }: Network, own: RunResult, theirs: RunResult): Finding {
  const { ok, note, problem } = about('Own EVM')
  if (own.kind === 'invalid') return note('It took the trial call for an invalid one.')
  if (own.kind !== 'answered') return note(`It did not run the trial call: ${own.cause.replace(/\.$/, '')}.`)
  const isCompared = theirs.kind === 'answered'
  if (isCompared && effectsOf(chain.id, own.results) !== effectsOf(chain.id, theirs.results)) {
    return problem("It ran the trial call, and its result differs from this RPC's.", removeIt)
  }
  const ran = `It ran the trial call on ${own.proven ? 'proven' : 'unproven'} state`
  const text = isCompared ? `${ran}, with the same result as this RPC.` : `${ran}.`
  return own.proven ? ok(text, 'ownEvm', 'provenRun') : ok(text, 'ownEvm')
}

export async function trySimulation(network: Network, sample: SampleTransaction[]): Promise<Finding[]> {
  const run = trialRun(await pinHead(network), sample)
  const [[own], [theirs]] = await Promise.all([
    Promise.allSettled([ownEvm(network).run(run)]),
    Promise.all(network.endpoints.map((endpoint) => rpcWitness(endpoint, network.chain.id).run(run))),
  ])
  if (!theirs) return []
  const ofOwnEvm =
    own.status === 'rejected' ? fromRefusal('Own EVM', own.reason) : judgeOwnEvm(network, own.value, theirs)
  return [judgeRpc(theirs), ofOwnEvm]
}
