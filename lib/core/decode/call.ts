import { type Hex, size } from 'viem'
import { lowerHex } from '../action/primitives.ts'
import type { Unread } from '../action/refusal.ts'
import { readBuiltIn, readBySelector } from './built-in.ts'
import { readByImportedAbi } from './by-abi.ts'
import { readBySignature, readByVerifiedAbi, whyNameIsNotEnough } from './by-signature.ts'
import { textOf } from './bytes.ts'
import { type CallContext, type CallDraft, type CallInput, complete } from './decoder.ts'
import { isDeployment, readDeployment } from './deployment.ts'
import { refuseDoors } from './doors.ts'
import { receives, recipient } from './effects.ts'
import { readDescribedCall } from './erc7730/call.ts'
import { field } from './fields.ts'
import { nestedContext } from './nested.ts'
import {
  type ByEffects,
  builtInSource,
  type DecodeContext,
  type Field,
  isUnverified,
  OtherContract,
  OtherKind,
  opaque,
  type Reading,
} from './reading.ts'
import { readUnnamed, unknownFunction } from './unnamed.ts'

function nativeSend({ target, value }: CallInput): CallDraft {
  return {
    intent: 'Send',
    payment: { label: 'Amount', exact: true },
    fields: [...(value === 0n ? [field.amount('Amount', 'native', 0n)] : []), field.address('Recipient', target)],
    limits: value === 0n ? [] : [receives('native', value, target, true)],
    beneficiaries: [recipient(target)],
  }
}

/** Text, padding, or too few bytes for a selector and an argument. Anything else may be a call for another chain. */
function noteIn(calldata: Hex): Field | undefined {
  // A zero byte rules out text, and nearly every call has one early, so a long call is not converted in vain.
  const text = /^0x(..)*?00/.test(calldata) ? undefined : textOf(calldata)
  if (text && !/\p{Cc}/u.test(text.replace(/[\t\n\r]/g, ''))) return field.foreign('Note', text)
  const isNoCall = /^0x0*$/.test(calldata) || (size(calldata) <= 32 && size(calldata) !== 4)
  return isNoCall ? field.bytes('Note', calldata) : undefined
}

function readPayment(call: CallInput, note?: Field): Reading {
  const draft = nativeSend(call)
  const noted = note && { fields: [...draft.fields, note], summary: [note] }
  return complete({ ...draft, ...noted }, call, { method: '', ...builtInSource('send') }, '0x')
}

/** The sources that know this very contract: its descriptor, and then what the owner taught. */
const readByKnowledge = async (call: CallInput, context: CallContext) =>
  (await readDescribedCall(call, context)) ?? (await readByImportedAbi(call, context))

const waysOut = {
  needsGuard: 'With the guard on for this account, such a call can sometimes be approved by its effects.',
  needsPolicy: 'An agent can call an unknown function only under the guard, and if the policy allows it.',
}

/**
 * Gives the first reading that one of these sources has, or refuses with `message` and whatever kept them from one.
 * With `byEffects`, a call that none of them knows is left to be judged by its effects.
 */
async function readOrRefuse(
  sources: (typeof readBySignature)[],
  call: CallInput,
  context: CallContext,
  message: string,
  byEffects?: ByEffects,
) {
  const causes = new Set<string>()
  const unread: Unread = { contract: call.target, calldata: call.calldata }
  const hazard = whyNameIsNotEnough(call)
  if (hazard) throw opaque(`${message} ${hazard}`, unread)
  let mayHaveName = false
  for (const read of sources) {
    const { reading, cause, lookUp, isNamed } = await read(call, context)
    // The policy may deny an unverified reading, which the look-up that was missed could have spared it.
    if (reading) return isUnverified(reading) ? { ...reading, unread } : reading
    if (cause) causes.add(cause)
    if (lookUp) unread.lookUp = lookUp
    // A requester must not shed a name, and the warnings that go with it, by spoiling the encoding or the look-up.
    if (isNamed || lookUp === 'failed') mayHaveName = true
  }
  if (byEffects === 'allowed' && !mayHaveName && (await context.tokenFacts(call.target)).hasCode)
    return readUnnamed(call, unread)
  if (byEffects && byEffects !== 'allowed' && !mayHaveName) causes.add(waysOut[byEffects])
  throw opaque([message, ...causes].join(' '), unread)
}

/** A built-in decoder recognises a selector, which any contract can have. So it never has the last word. */
async function readFunction(call: CallInput, context: CallContext): Promise<Reading> {
  const readOtherwise = async () => (await readByKnowledge(call, context)) ?? readBySelector(call, context)
  let known: Reading | undefined
  try {
    known = await readBuiltIn(call, context)
  } catch (error) {
    if (!(error instanceof OtherContract)) throw error
    // A signature must not make a router's step that could not be read pass as plain bytes.
    const sources = error instanceof OtherKind ? [readByVerifiedAbi, readBySignature] : [readByVerifiedAbi]
    return (await readByKnowledge(call, context)) ?? readOrRefuse(sources, call, context, error.message)
  }
  if (!known) {
    const [sources, unknown] = [[readByVerifiedAbi, readBySignature], unknownFunction(call.calldata, call.target)]
    return (await readOtherwise()) ?? readOrRefuse(sources, call, context, unknown, context.byEffects)
  }
  const reading = (await readDescribedCall(call, context, known)) ?? known
  // Only a payment that it names can show a reading to be wrong.
  return known.limits.some(({ kind }) => kind === 'receive') ? { ...reading, fallback: await readOtherwise() } : reading
}

async function readCall(given: CallInput, context: CallContext): Promise<Reading> {
  const call = { ...given, calldata: lowerHex(given.calldata) }
  const { target, calldata } = call
  if (isDeployment(call)) return readDeployment(call, context)
  if (calldata === '0x') return readPayment(call)
  const note = noteIn(calldata)
  if (note && !(await context.tokenFacts(target)).hasCode) return readPayment(call, note)
  if (size(calldata) < 4) throw opaque(`The calldata ${calldata} for ${target} is too short to name a function.`)
  return readFunction(call, context)
}

/** The context for decoding the inner calls of one call or message that `account` signs. */
export const callContextOf = (context: DecodeContext, account: CallInput['account']) =>
  nestedContext(context, account, readCall)

/** Reads one call and all that it wraps, or throws OPAQUE_PAYLOAD with the cause. */
export async function decodeCall(call: CallInput, context: DecodeContext): Promise<Reading> {
  await refuseDoors(call, context)
  return readCall(call, callContextOf(context, call.account))
}
