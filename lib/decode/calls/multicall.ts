import type { Address, Hex } from 'viem'
import { type CallContext, type CallInput, type Draft, decodersOf } from '../decoder.ts'
import { field, numbered } from '../fields.ts'
import { readEach, titleOfBatch } from '../nested.ts'
import { readRouterCalls } from './uniswap-v3.ts'

const own = decodersOf('multicall')

/** The contract runs each call on itself, for the same sender. All see the one value, which is paid once. */
async function callSelf(
  { calls, deadline, parent }: { calls: readonly Hex[]; deadline?: bigint; parent?: Hex },
  call: CallInput,
  context: CallContext,
): Promise<Draft> {
  const fields = [
    ...(deadline === undefined ? [] : [field.time('Deadline', deadline)]),
    ...(parent ? [field.bytes('Only after the block', parent)] : []),
  ]
  const plan = await readRouterCalls(calls, fields, call, context)
  if (plan) return plan
  const children = await readEach(calls, (calldata) => context.inner({ ...call, value: 0n, calldata }))
  return { intent: titleOfBatch(children), payment: { label: 'Value sent', exact: false }, fields, children }
}

const multicall3 = decodersOf('Multicall3')

type Aggregated = { target: Address; data: Hex; mayFail?: boolean; value?: bigint }

/** Multicall3 is itself the sender of each call, unless a Safe has lent it its own place. */
async function aggregate(
  { calls, mustSucceed }: { calls: readonly Aggregated[]; mustSucceed?: boolean },
  call: CallInput,
  context: CallContext,
): Promise<Draft> {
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
    cautions: strands ? ['If a call that may fail does fail, its value stays in the contract and is lost.'] : [],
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
