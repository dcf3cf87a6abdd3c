import { type Address, checksumAddress, getAddress, slice, zeroAddress } from 'viem'
import { toAsset } from '../action/asset.ts'
import type { CallContext, CallInput } from './decoder.ts'
import { type DecodeContext, type Limit, opaque, type Reading } from './reading.ts'

export const maxDepth = 16
export const maxInnerCalls = 256
/** A checksum costs a hash, and 128 KiB can hold over 5,000 addresses. */
const maxAddresses = 300

/** Only the account's allowances are measured, so another's raise is taken for the least allowance that it leaves. */
function raisedBy({ method }: Reading, { target, calldata }: CallInput): Limit[] {
  if (method !== 'increaseAllowance(address,uint256)') return []
  const [spender, amount] = [getAddress(slice(calldata, 16, 36)), BigInt(slice(calldata, 36, 68))]
  return amount > 0n ? [{ kind: 'grant', asset: toAsset('erc20', target), amount, spender }] : []
}

/** What another sender's call is held to says nothing of the account's own balances. */
function asSentBy(sender: Address, reading: Reading, more: Limit[] = []): Reading {
  if (reading.sentBy) return reading
  return {
    ...reading,
    limits: [],
    sentBy: { sender, limits: [...reading.limits, ...more] },
    children: reading.children.map((child) => asSentBy(sender, child)),
  }
}

export function nestingOf(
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
  const at = (depth: number): CallContext => ({
    ...context,
    checksum,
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

/** In turn, so that the first unreadable call is the one reported, and nothing after it is asked about. */
export async function readEach<Item>(
  items: readonly Item[],
  read: (item: Item) => Promise<Reading>,
): Promise<Reading[]> {
  const readings: Reading[] = []
  for (const item of items) readings.push(await read(item))
  return readings
}

export const titleOfBatch = ({ length }: Reading[]) => (length === 1 ? 'Batch of 1 call' : `Batch of ${length} calls`)
