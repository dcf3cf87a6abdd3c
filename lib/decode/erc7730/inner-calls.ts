import { concat } from 'viem'
import type { CallContext } from '../decoder.ts'
import type { Reading } from '../reading.ts'
import { otherChainOf } from './formats.ts'
import { type Slot, type Subject, undecodable } from './slots.ts'
import { addressIn, bytesOf, integerIn } from './tree.ts'

/** A call that runs on another chain cannot be read by what is known of this one. Its bytes stay unexplained. */
export const isInnerCall = (slot: Slot, subject: Subject) =>
  slot.format === 'calldata' && otherChainOf(slot, subject) === undefined

function callIn(slot: Slot, subject: Subject) {
  const { atom, label, params } = slot
  const need = <Value>(name: string, value: Value | undefined) => {
    if (value !== undefined || !(name in params || `${name}Path` in params)) return value
    throw undecodable(subject, label, `the ${name} of the call in it is missing`)
  }
  if (atom.datum.type !== 'bytes') throw undecodable(subject, label, 'it does not hold bytes')
  const target = addressIn(slot.param('callee')?.datum)
  if (!target) throw undecodable(subject, label, 'the callee of the call in it is missing')
  const given = need('selector', slot.param('selector')?.datum)
  const selector = (given?.type === 'string' ? given.value : given ? bytesOf(given) : '0x').slice(0, 10)
  const value = need('amount', integerIn(slot.param('amount')?.datum)) ?? 0n
  if (value < 0n || !/^0x([0-9a-f]{8})?$/i.test(selector))
    throw undecodable(subject, label, 'the call in it is malformed')
  return {
    // Unless the descriptor names another sender, it is the contract that makes the call.
    account: addressIn(slot.param('spender')?.datum) ?? subject.container.to ?? target,
    target,
    value,
    calldata: concat([selector as '0x', atom.datum.value]),
  }
}

/**
 * Reads the calls in `calldata` fields, and says which child each field became. One that is opaque throws.
 * A built-in decoder's children are taken as they are: reading them again at each level would double the work.
 */
export async function readInnerCalls(slots: Slot[], subject: Subject, context: CallContext, known: Reading[]) {
  const children = [...known]
  const places = new Map<Slot, number>()
  let next = 0
  for (const slot of slots.filter((one) => isInnerCall(one, subject))) {
    const call = callIn(slot, subject)
    if (known.length === 0 && (call.calldata !== '0x' || call.value > 0n)) children.push(await context.inner(call))
    if (children[next]?.target !== call.target) continue
    if (call.calldata !== '0x') places.set(slot, next)
    if (call.calldata !== '0x' || call.value > 0n) next++
  }
  return { children, places }
}
