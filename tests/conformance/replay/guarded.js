import { keccak256, stringToHex, toHex } from 'viem'
import { guardedSteps } from '../../support/guard.js'
import { account } from './traffic.js'
import { nested, tableOf, tally } from './verdicts.js'

// What the replay measures when the account is guarded.

const [seed, sampleSize] = ['guard', 16]

export function sampleOf(transactions) {
  const rank = ({ id }) => keccak256(stringToHex(seed + id))
  return transactions.toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1)).slice(0, sampleSize)
}

const withoutCode = { [account]: { code: '0x' } }

async function runBare(client, request, { number, time }, stateOverrides) {
  const run = { blockOverrides: { time: toHex(time) }, stateOverrides, calls: [request] }
  const [{ calls }] = await client.request({
    method: 'eth_simulateV1',
    params: [{ blockStateCalls: [run] }, toHex(number)],
  })
  return calls[0]
}

/**
 * The gas used beyond that of the bare request, from an account without code, on the same state. It is undefined for a
 * transaction that stayed plain. The enforcers' storage is empty here, so this is the cost of an account's first use.
 */
export async function extraGasOf(client, hash, request) {
  if (!(await guardedSteps({ publicClient: client }, hash))) return undefined
  const { gasUsed, blockNumber } = await client.getTransactionReceipt({ hash })
  const { timestamp } = await client.getBlock({ blockNumber })
  const bare = await runBare(client, request, { number: blockNumber - 1n, time: timestamp }, withoutCode)
  if (bare.status !== '0x1') throw new Error('The bare request reverts, so there is no gas to compare with.')
  return Number(gasUsed - BigInt(bare.gasUsed))
}

/** Whether the contract itself turns away any sender that has code, which no wallet can help. */
export async function refusesCode(client, request) {
  const { number, timestamp } = await client.getBlock()
  const runs = [{}, withoutCode].map((overrides) =>
    runBare(client, request, { number, time: timestamp + 1n }, overrides),
  )
  const [delegated, plain] = await Promise.all(runs)
  return delegated.status !== '0x1' && plain.status === '0x1'
}

/** Without its addresses and numbers, so that like refusals are counted together. */
const causeOf = ({ refusal: { reason, message } }) =>
  `${reason}: ${message.replace(/^Countersign cannot read the function \S+ \S+ \S+ on \S+ (?=.)/, '').replace(/(\w+:)?0x[\w/]+|\b\d[\d.,]*/g, '…')}`

export function guardedTable(results) {
  const [refused, carded] = [true, false].map((was) => results.filter(({ wasRefused }) => wasRefused === was))
  const gained = refused.filter(({ refusal }) => !refusal)
  const [stay, lost] = [refused, carded].map((some) => some.filter(({ refusal }) => refusal))
  const extra = results.flatMap(({ extraGas }) => extraGas ?? []).sort((a, b) => a - b)
  return tableOf([
    ['Replayed under the guard', results.length],
    ['Refused without the guard', refused.length],
    ['Of those, now a card', gained.length],
    ...nested(tally(gained.map(({ title }) => title))),
    ['Of those, still refused', stay.length],
    ...nested(tally(stay.map(causeOf))),
    ['A card without the guard', carded.length],
    ['Of those, now refused', lost.length],
    ...nested(tally(lost.map(causeOf))),
    ['Mined as a guarded transaction', extra.length],
    ...(extra.length > 0 ? [['Median extra gas of those', extra[extra.length >> 1]]] : []),
  ])
}
