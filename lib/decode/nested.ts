import type { CallContext, CallInput } from './decoder.ts'
import { type DecodeContext, opaque, type Reading } from './reading.ts'

const maxDepth = 16
const maxInnerCalls = 256

/** What another sender's call is held to says nothing of the account's own balances. */
function withoutLimits(reading: Reading): Reading {
  return { ...reading, limits: [], children: reading.children.map(withoutLimits) }
}

export function nestingOf(
  context: DecodeContext,
  account: CallInput['account'],
  read: (call: CallInput, context: CallContext) => Promise<Reading>,
): CallContext {
  let count = 0
  const at = (depth: number): CallContext => ({
    ...context,
    async inner(call) {
      if (depth >= maxDepth) throw opaque(`The calls are nested more than ${maxDepth} deep.`)
      if (++count > maxInnerCalls) throw opaque(`This wraps more than ${maxInnerCalls} calls.`)
      const reading = await read(call, at(depth + 1))
      return call.account === account ? reading : withoutLimits(reading)
    },
  })
  return at(0)
}
