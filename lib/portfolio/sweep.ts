import { concatHex, type Hex, numberToHex, size } from 'viem'
import {
  type Answer,
  agree,
  askAll,
  askFirst,
  mapAnswers,
  type Network,
  unavailable,
  valuesOf,
} from '../chain/rpc/network.ts'
import { readReply } from '../chain/rpc/reply.ts'
import { wordOf } from '../chain/rpc/tokens.ts'
import { probeAddress, type Query, queryKey } from '../chain/simulate/probe.ts'
import { bytes } from '../core/action/primitives.ts'
import { Refusal } from '../core/action/refusal.ts'

// The sweep is a contract that makes a thousand small reads in one eth_call, and exists only in a state override. The
// probe that measures simulations takes 192 bytes each way for a read, and cuts an answer short of a feed's time.
//
// Each record of the input is a target, a length byte and that much data. The length 0xff repeats the last data.
// The output is the chain id, the block's time, and a length byte and an answer for each record. When gas or room runs
// low the sweep returns what it has, so running out never looks like an empty answer. The room is limited because some
// nodes cap what a call may return (Erigon's --rpc.returndata.limit).
const sweepCode = concatHex([
  '0x46610100524261012052', // 00: the output starts at 0x100, with the chain id and the time
  '0x60006101406000', // 0a: length = 0; out = 0x140; p = 0
  '0x5b803611620927c05a1116', // 11: if input is left, and over 600,000 gas,
  '0x62017700831016603057', // 1c: and out < 96,000, go to 30
  '0x506101009003610100f3', // 26: return the output
  '0x5b803590601501908060141a', // 30: read the target and the length byte; p += 21
  '0x8060ff14605057', // 3c: if that byte is 0xff, keep the last data and go to 50
  '0x80836000379350908301906000', // 43: copy the data to memory 0; p += length
  '0x5b5060601c83607757', // 50: if there is data, go to 77
  '0x80318360010152803f8360210152', // 59: the answer is BALANCE(target), EXTCODEHASH(target)
  '0x6017600084604101833c506057609556', // 67: and 23 bytes of its code; the size is 87; go to 95
  '0x5b608083600101856000846207a120fa', // 77: STATICCALL the target with 500,000 gas
  '0x3d02905060808110609557506080', // 87: the size is the answer's up to 128, or 0 on failure
  '0x5b80835382016001019150601156', // 95: store the size; out += 1 + size; go to 11
])

/** This is below the gas cap that nodes commonly put on eth_call. */
const gas = numberToHex(25_000_000)

/** An account query's answer is the balance, the code hash, and as much code as a delegation has. A revert's is `0x`. */
export type Answers = (query: Query) => Hex

/** `time` is that of the block that was read, as the EVM saw it. */
export type Sweep = { time: number; answerTo: Answers }

type Output = { chainId: number; time: number; answers: Hex[] }

function paramsFor(queries: Query[], block: number | 'latest') {
  const records = queries.flatMap(({ to, data }, index): Hex[] =>
    data === queries[index - 1]?.data ? [to, '0xff'] : [to, numberToHex(size(data), { size: 1 }), data],
  )
  const call = { to: probeAddress, data: concatHex(records).toLowerCase(), gas }
  return [call, block === 'latest' ? block : numberToHex(block), { [probeAddress]: { code: sweepCode } }]
}

function decode(output: Hex): Output | undefined {
  const answers: Hex[] = []
  let at = 2 + 128
  while (at < output.length) {
    const end = at + 2 + 2 * Number.parseInt(output.slice(at, at + 2), 16)
    answers.push(`0x${output.slice(at + 2, end)}`)
    at = end
  }
  if (at !== output.length || answers.length === 0) return undefined
  return { chainId: Number(wordOf(output)), time: Number(wordOf(output, 1)), answers }
}

const ignoresOverride = 'its eth_call ignores a state override'

function toOutput({ chain }: Network, answer: Answer<Hex>): Answer<Output> {
  if (answer.status !== 'ok') return answer
  const value = decode(answer.value)
  if (!value) return { status: 'silent', message: ignoresOverride, from: answer.from }
  if (value.chainId === chain.id) return { ...answer, value }
  throw new Refusal(
    'CHAIN_MISMATCH',
    `The RPC set for ${chain.name} (chain ${chain.id}) serves chain ${value.chainId}.`,
  )
}

/** Asks the first two RPCs, and another for each that fails. Those that answer must agree. */
async function askTwo(network: Network, what: string, params: unknown[]): Promise<Output> {
  const { chain } = network
  const unasked = [...network.endpoints]
  const said: Answer<Output>[] = []
  while (valuesOf(said).length < 2 && unasked.length > 0) {
    const endpoints = unasked.splice(0, 2 - valuesOf(said).length)
    const answers = await askAll({ chain, endpoints }, 'eth_call', params, bytes)
    said.push(...answers.map((answer) => toOutput(network, answer)))
  }
  if (said.every((answer) => answer.status === 'silent' && answer.message === ignoresOverride)) {
    const message = `The RPCs of ${chain.name} could not read ${what}. They must allow eth_call with a state override.`
    throw new Refusal('SIMULATION_UNAVAILABLE', message)
  }
  // An RPC with a lower gas cap stops sooner, so only what all of them reached is compared.
  const outputs = valuesOf(said)
  const reached = Math.min(...outputs.map(({ answers }) => answers.length))
  const shared = mapAnswers(said, ({ answers }) => answers.slice(0, reached))
  const answers = agree(chain, what, shared)
  return { chainId: chain.id, time: Math.min(...outputs.map(({ time }) => time)), answers }
}

async function sweepWith(queries: Query[], ask: (left: Query[]) => Promise<Output>): Promise<Sweep> {
  const distinct = [...new Map(queries.map((query) => [queryKey(query), query])).values()]
  // Queries with the same data stand together, so that it is sent once.
  const ordered = distinct.sort((a, b) => Number(a.data > b.data) - Number(a.data < b.data))
  const answers: Hex[] = []
  let time = 0
  while (answers.length < ordered.length) {
    const output = await ask(ordered.slice(answers.length))
    answers.push(...output.answers)
    time = output.time
  }
  const byKey = new Map(ordered.map((query, index) => [queryKey(query), answers[index]]))
  return { time, answerTo: (query) => byKey.get(queryKey(query)) ?? '0x' }
}

/** Reads at one block, from two RPCs where there are two. A failure throws, so that it is never shown as a zero. */
export const sweepAt = (network: Network, block: number, what: string, queries: Query[]) =>
  sweepWith(queries, (left) => askTwo(network, what, paramsFor(left, block)))

/** Reads the latest block of the first RPC that answers, which takes a single call. */
export const sweepLatest = (network: Network, what: string, queries: Query[]) =>
  sweepWith(queries, async (left) => {
    const reply = readReply(await askFirst(network, 'eth_call', paramsFor(left, 'latest')), bytes)
    const answer = toOutput(network, { ...reply, from: 'The RPC' })
    if (answer.status !== 'ok') throw unavailable(network.chain, what, [answer])
    return answer.value
  })
