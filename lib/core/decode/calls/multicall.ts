import type { Address, Hex } from 'viem'
import { decodersOf, type Read } from '../decoder.ts'
import { field, numbered } from '../fields.ts'
import { emptyBatch, readEach, titleOfBatch } from '../nested.ts'
import { caution } from '../reading.ts'
import { readPositionCalls } from './positions/v3.ts'
import { readRouterCalls } from './uniswap-v3.ts'

const own = decodersOf('multicall')

type SelfCalls = { calls: readonly Hex[]; deadline?: bigint; parent?: Hex }

/** The contract delegatecalls itself for each item. Every item sees the same msg.value, which is paid only once. */
export const callSelf: Read<SelfCalls> = async ({ calls, deadline, parent }, call, context) => {
  const fields = [
    ...(deadline === undefined ? [] : [field.deadline('Deadline', deadline)]),
    ...(parent ? [field.bytes('Only after the block', parent)] : []),
  ]
  if (calls.length === 0) return emptyBatch(call, fields)
  const plan =
    (await readRouterCalls(calls, fields, call, context)) ?? (await readPositionCalls(calls, fields, call, context))
  if (plan) return plan
  const children = await readEach(calls, (calldata) => context.inner({ ...call, value: 0n, calldata }))
  return { intent: titleOfBatch(children), payment: { label: 'Value sent', exact: true }, fields, children }
}

const multicall3 = decodersOf('Multicall3')

type Aggregated = { target: Address; data: Hex; mayFail?: boolean; value?: bigint }
type Aggregate = { calls: readonly Aggregated[]; mustSucceed?: boolean }

/** Multicall3 is the sender of each inner call, unless a Safe runs it by delegatecall and so is the sender. */
const aggregate: Read<Aggregate> = async ({ calls, mustSucceed }, call, context) => {
  if (calls.length === 0) return emptyBatch(call, [])
  const account = call.delegated ? call.account : call.target
  const children = await readEach(calls, async ({ target, data, value = 0n, mayFail = mustSucceed === false }) => ({
    ...(await context.inner({ account, target, value, calldata: data })),
    mayFail,
  }))
  const strands = calls.some(({ mayFail, value }) => mayFail && value)
  return {
    intent: titleOfBatch(children),
    payment: calls.some(({ value }) => value) ? { label: 'Value sent', exact: true } : undefined,
    fields: [
      ...(mustSucceed === undefined ? [] : [field.flag('All must succeed', mustSucceed)]),
      ...numbered(calls, ({ mayFail }) => (mayFail === undefined ? [] : [field.flag('May fail', mayFail)])),
    ],
    children,
    cautions: strands
      ? [caution('If a call that may fail does fail, its value stays in the contract and is lost.')]
      : [],
  }
}

const plain = '(address target, bytes data)[] calls'

export const multicall = [
  own('multicall(bytes[] calls)', callSelf),
  own('multicall(uint256 deadline, bytes[] calls)', callSelf),
  own('multicall(bytes32 parent, bytes[] calls)', callSelf),
  multicall3(`aggregate(${plain})`, aggregate),
  multicall3(`blockAndAggregate(${plain})`, aggregate),
  multicall3(`tryAggregate(bool mustSucceed, ${plain})`, aggregate),
  multicall3(`tryBlockAndAggregate(bool mustSucceed, ${plain})`, aggregate),
  multicall3('aggregate3((address target, bool mayFail, bytes data)[] calls)', aggregate),
  multicall3('aggregate3Value((address target, bool mayFail, uint256 value, bytes data)[] calls)', aggregate),
]
