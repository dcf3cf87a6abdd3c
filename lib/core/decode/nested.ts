import { type Address, checksumAddress, getAddress, slice, zeroAddress } from 'viem'
import { toAsset } from '../action/asset.ts'
import type { CallContext, CallDraft, CallInput } from './decoder.ts'
import { recipient } from './effects.ts'
import { type DecodeContext, danger, type Field, type Limit, opaque, type Reading } from './reading.ts'

export const maxDepth = 16
export const maxInnerCalls = 256
/** Caps the cost of decoding: each checksum takes a hash, and 128 KiB can hold over 5,000 addresses. */
const maxAddresses = 300

/** Another sender's allowances are not simulated, so its increaseAllowance counts as a grant of the added amount. */
function raisedBy({ method }: Reading, { target, calldata }: CallInput): Limit[] {
  if (method !== 'increaseAllowance(address,uint256)') return []
  const [spender, amount] = [getAddress(slice(calldata, 16, 36)), BigInt(slice(calldata, 36, 68))]
  return amount > 0n ? [{ kind: 'grant', asset: toAsset('erc20', target), amount, spender }] : []
}

/** Moves a reading's limits into `sentBy`, because they concern the sender's balances and not the account's. */
function asSentBy(sender: Address, reading: Reading, more: Limit[] = []): Reading {
  if (reading.sentBy) return reading
  return {
    ...reading,
    limits: [],
    sentBy: { sender, limits: [...reading.limits, ...more] },
    children: reading.children.map((child) => asSentBy(sender, child)),
  }
}

export function nestedContext(
  context: DecodeContext,
  account: CallInput['account'],
  read: (call: CallInput, context: CallContext) => Promise<Reading>,
): CallContext {
  let count = 0
  const checksums = new Map<Address, Address>()
  function checksum(address: Address): Address {
    const known = checksums.get(address)
    if (known) return known
    if (checksums.size === maxAddresses)
      throw opaque(`This names more than ${maxAddresses} different addresses. Split it into smaller calls.`)
    const checksummed = checksumAddress(address)
    checksums.set(address, checksummed)
    return checksummed
  }
  const descriptors: CallContext['descriptors'] = new Map()
  const at = (depth: number): CallContext => ({
    ...context,
    checksum,
    descriptors,
    // The guard checks the account's own calls, and not what a contract does with an inner one.
    byEffects: depth === 0 ? context.byEffects : undefined,
    async inner(call) {
      if (depth >= maxDepth) throw opaque(`The calls are nested more than ${maxDepth} deep.`)
      if (++count > maxInnerCalls) throw opaque(`This wraps more than ${maxInnerCalls} calls.`)
      if (call.target === zeroAddress) throw opaque('An inner call goes to the zero address, which has no one meaning.')
      const reading = await read(call, at(depth + 1))
      if (call.account === account) return reading
      // A sender that is unknown while the account is known must not pass for the account.
      return asSentBy(call.account ?? zeroAddress, reading, raisedBy(reading, call))
    },
  })
  return at(0)
}

/** Reads in order, so that the first unreadable call is the one reported, and no RPC is asked about the rest. */
export async function readEach<Item>(
  items: readonly Item[],
  read: (item: Item) => Promise<Reading>,
): Promise<Reading[]> {
  const readings: Reading[] = []
  for (const item of items) readings.push(await read(item))
  return readings
}

export const titleOfBatch = ({ length }: Reading[]) => (length === 1 ? 'Batch of 1 call' : `Batch of ${length} calls`)

/** A batch without calls does nothing but pay its value to the contract. */
export function emptyBatch({ target, value }: CallInput, fields: Field[]): CallDraft {
  if (value === 0n) return { intent: 'Empty batch', fields }
  return {
    intent: 'Pay a contract',
    payment: { label: 'Amount', exact: true },
    fields,
    beneficiaries: [recipient(target)],
    cautions: [danger('This pays the contract, and asks for nothing in return: its list of calls is empty.')],
  }
}
