import { size } from 'viem'
import { lowerHex } from '../action/primitives.ts'
import { readBuiltIn } from './built-in.ts'
import { complete } from './complete.ts'
import type { CallContext, CallInput, Draft } from './decoder.ts'
import { isDeployment, readDeployment } from './deployment.ts'
import { receives, recipient } from './effects.ts'
import { readDescribedCall } from './erc7730/call.ts'
import { field } from './fields.ts'
import { nestingOf } from './nested.ts'
import { type DecodeContext, OtherContract, opaque, type Reading } from './reading.ts'
import { readTaught } from './taught.ts'

function nativeSend({ target, value }: CallInput): Draft {
  return {
    intent: 'Send',
    payment: { label: 'Amount', exact: true },
    fields: [...(value === 0n ? [field.amount('Amount', 'native', 0n)] : []), field.address('Recipient', target)],
    limits: value === 0n ? [] : [receives('native', value, target, true)],
    beneficiaries: [recipient(target)],
  }
}

async function readCall(given: CallInput, context: CallContext): Promise<Reading> {
  const call = { ...given, calldata: lowerHex(given.calldata) }
  const { target, calldata } = call
  if (isDeployment(call)) return readDeployment(call, context)
  if (calldata === '0x') return complete(nativeSend(call), call, { method: '', source: 'Built-in send decoder' }, '0x')
  if (size(calldata) < 4) throw opaque(`The calldata ${calldata} for ${target} is too short to name a function.`)

  let misfit: OtherContract | undefined
  const known = await readBuiltIn(call, context).catch((error) => {
    if (!(error instanceof OtherContract)) throw error
    misfit = error
    return undefined
  })
  const reading = (await readDescribedCall(call, context, known)) ?? known ?? (await readTaught(call, context))
  if (reading) return reading
  const unknown = `Countersign cannot read the function with selector ${calldata.slice(0, 10)} on ${target}.`
  throw opaque(misfit?.message ?? unknown, { contract: target, calldata })
}

/** For reading the calls inside a call or a message that `account` signs. */
export const callContextOf = (context: DecodeContext, account: CallInput['account']) =>
  nestingOf(context, account, readCall)

/** Reads one call and all that it wraps, or throws OPAQUE_PAYLOAD with the cause. */
export const decodeCall = (call: CallInput, context: DecodeContext): Promise<Reading> =>
  readCall(call, callContextOf(context, call.account))
