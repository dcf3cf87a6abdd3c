import { type Address, checksumAddress } from 'viem'
import type { Handover } from '../../../core/action/account-records.ts'
import { contractOf } from '../../../core/action/asset.ts'
import { lowerHex } from '../../../core/action/primitives.ts'
import { isPlaceholder } from '../../../core/decode/parties.ts'
import { movementsIn } from '../logs.ts'
import type { CallTrace } from '../witness.ts'
import { type Change, holds } from './changes.ts'
import type { Measured } from './explained.ts'
import type { SlotKeys } from './keys.ts'

// `operators[account][x]` hands power to x, while `deposits[account][x]` only says which token is meant. Whoever is
// appointed chooses their own code, so it takes evidence from outside that code to count an address as the second kind.

/** `unlessToken` marks an address that is no party if it is a token, which only the chain can tell. */
export type PossibleHandover = Handover & { unlessToken?: true }

/** `account` and `target` are in lower case, as the trace's addresses are. */
type CallFacts = Measured & {
  account: Address
  target?: Address
  trace: CallTrace
  keysOf(slot: bigint): SlotKeys
}

/** A right is mostly stored as a flag, a small number or "unlimited", which is all ones. */
const isAmount = (value: bigint) => value > 0xffffn && (value & (value + 1n)) !== 0n

/** A record that is cleared or lowered, as an allowance is by its use, gives its second key nothing. */
function tiedKeys({ keys, holdsAccount, before, after }: Change): Address[] {
  const isTied = keys.hasAccount ? after > before : holdsAccount && before === 0n
  return isTied ? keys.others : []
}

/** When an entry joins or leaves a list, its neighbour's address moves to another slot, and gains nothing by that. */
function isListNeighbour(change: Change, neighbour: Address, { trace, account, keysOf }: CallFacts): boolean {
  const writes = trace.writes.filter(({ contract }) => contract === change.contract)
  const hasShrunk = writes.some(({ before, after }) => before - after === 1n)
  return writes.some(({ slot, before, after }) => {
    if (!holds(before, neighbour)) return false
    const isLinkedIn = !change.heldAccount && change.before === 0n && holds(after, account)
    const { hasAccount, others } = keysOf(slot)
    const isLeaversLink = change.heldAccount ? hasAccount : others.some((other) => holds(change.before, other))
    const isLastItem = change.heldAccount && hasShrunk && slot > change.slot && slot - change.slot < 2n ** 32n
    return isLinkedIn || (after === 0n && ((isLeaversLink && change.keys.hashes > 0) || isLastItem))
  })
}

/** The addresses under which a contract keeps something that is not the account's, such as a market's settings. */
function listedBy(contract: Address, { trace, keysOf }: CallFacts): Set<Address> {
  const read = trace.frames
    .flatMap(({ reads }) => [...reads])
    .filter(([place, value]) => place.startsWith(contract) && value !== 0n)
    .map(([place]) => keysOf(BigInt(place.slice(contract.length))))
  return new Set(read.flatMap(({ hasAccount, others }) => (hasAccount ? [] : others)))
}

/** The tokens that the account gains or loses, and everyone who is paid in a token that it loses. */
function flowsOf({ step, plan, logs }: CallFacts) {
  const moved = step.movements.filter(({ holder }) => holder === plan.account)
  const payees = moved
    .filter(({ change }) => change < 0n)
    .flatMap(({ asset }) => logs.flatMap((log) => (log.address === contractOf(asset) ? movementsIn(asset, log) : [])))
    .flatMap(({ holder, change }) => (change > 0n ? [lowerHex(holder)] : []))
  return { tokens: moved.flatMap(({ asset }) => contractOf(asset) ?? []).map(lowerHex), payees }
}

/** The contracts that the call deploys for the account, as a factory does a vault. Each names the account. */
function deployedFor({ trace: { created, writes }, account, keysOf }: CallFacts): Address[] {
  const naming = writes.filter(({ slot, after }) => holds(after, account) || keysOf(slot).hasAccount)
  return [...created].flatMap(([address, code]) =>
    code.includes(account.slice(2)) || naming.some(({ contract }) => contract === address) ? [address] : [],
  )
}

/** The handovers among one contract's unexplained changes. */
export function handoversAmong(contract: Address, changes: Change[], call: CallFacts): PossibleHandover[] {
  const { tokens, payees } = flowsOf(call)
  const called = new Set(call.trace.frames.map(({ to }) => to))
  let listed: Set<Address> | undefined
  function isListed(address: Address): boolean {
    listed ??= listedBy(contract, call)
    return listed.has(address)
  }

  // In a token, an amount under a second key may be an allowance, and any holder's balance would count as a listing.
  const isPool = (address: Address) =>
    !tokens.includes(contract) && called.has(address) && (payees.includes(address) || isListed(address))
  const pools = changes
    .filter(({ after }) => isAmount(after))
    .flatMap((change) => tiedKeys(change).filter((key) => change.callers.includes(key) || isPool(key)))
  const subjects = new Set([contract, call.target, ...tokens, ...pools, ...deployedFor(call)])

  const found = changes.flatMap((change): PossibleHandover[] => {
    const { newcomer, heldAccount, after } = change
    const keys = tiedKeys(change).map((party): PossibleHandover => {
      return { party, as: 'key', ...(isAmount(after) && isListed(party) && { unlessToken: true }) }
    })
    if (!newcomer || isListNeighbour(change, newcomer, call)) return keys
    return [{ party: newcomer, as: heldAccount ? 'successor' : 'value' }, ...keys]
  })
  // Each party is given once, by the record that says the most.
  const weightOf = ({ as, unlessToken }: PossibleHandover) => (unlessToken ? 0 : as === 'successor' ? 2 : 1)
  const byParty = found
    .filter(({ party, as }) => !isPlaceholder(party) && (as === 'successor' || !subjects.has(party)))
    .sort((a, b) => weightOf(a) - weightOf(b))
    .map((handover) => [handover.party, { ...handover, party: checksumAddress(handover.party) }] as const)
  return [...new Map(byParty).values()]
}
