import { type Address, checksumAddress, zeroAddress } from 'viem'
import type { Handover } from '../../../core/action/account-records.ts'
import { contractOf, isFungible, toAsset } from '../../../core/action/asset.ts'
import { lowerHex } from '../../../core/action/primitives.ts'
import { isPlaceholder } from '../../../core/decode/parties.ts'
import { movementsIn } from '../logs.ts'
import type { CallTrace } from '../witness.ts'
import { digitsOf, offsetOf } from './addresses.ts'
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
  /** The contracts in which any slot of the account's changed, explained or not. */
  changed: Set<Address>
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
function listNeighbours(contract: Address, { trace, account, keysOf }: CallFacts) {
  const writes = trace.writes
    .filter((write) => write.contract === contract)
    .map((write) => ({ ...write, held: digitsOf(write.before) }))
  const hasShrunk = writes.some(({ before, after }) => before - after === 1n)
  return (change: Change, neighbour: Address) =>
    writes.some(({ slot, held, after }) => {
      if (offsetOf(neighbour, held) < 0) return false
      if (after !== 0n) return change.before === 0n && holds(after, account)
      const { hasAccount, others } = keysOf(slot)
      const isLeaversLink = change.heldAccount ? hasAccount : others.some((other) => holds(change.before, other))
      const isLastItem = change.heldAccount && hasShrunk && slot > change.slot && slot - change.slot < 2n ** 32n
      return (isLeaversLink && change.keys.hashes > 0) || isLastItem
    })
}

/** Each "contract address" for which the contract keeps something that is not the account's, such as a market's settings. */
function listingsIn({ trace, keysOf }: CallFacts): Set<string> {
  const read = trace.frames.flatMap(({ reads }) => [...reads].filter(([, value]) => value !== 0n))
  return new Set(
    read.flatMap(([place]) => {
      const [contract, slot = 0] = place.split(' ')
      const { hasAccount, others } = keysOf(BigInt(slot))
      return hasAccount ? [] : others.map((other) => `${contract} ${other}`)
    }),
  )
}

/** The tokens that the account spends and gains, and everyone who is paid in one that it spends. */
function flowsOf({ step, plan, logs, changed }: CallFacts) {
  // An NFT is measured by its log alone, which any contract can make.
  const moved = step.movements
    .filter(({ holder }) => holder === plan.account)
    .map(({ asset, change }) => ({ asset, change, token: lowerHex(contractOf(asset) ?? zeroAddress) }))
    .filter(({ asset, token }) => isFungible(asset) || changed.has(token))
  const spent = new Set(moved.flatMap(({ token, change }) => (change < 0n ? [token] : [])))
  const payees = logs
    .filter(({ address }) => spent.has(lowerHex(address)))
    .flatMap((log) => movementsIn(toAsset('erc20', log.address), log))
    .flatMap(({ holder, change }) => (change > 0n ? [lowerHex(holder)] : []))
  return { spent, tokens: new Set(moved.map(({ token }) => token)), payees: new Set(payees) }
}

/** The contracts that the call deploys for the account, as a factory does a vault. Each names the account. */
function deployedFor({ trace, account, changed }: CallFacts): Address[] {
  return [...trace.created].flatMap(([address, code]) =>
    code.includes(account.slice(2)) || changed.has(address) ? [address] : [],
  )
}

/** Each party is given once, by the record that says the most. */
function distinct(handovers: PossibleHandover[]): PossibleHandover[] {
  const weightOf = ({ as, unlessToken }: PossibleHandover) => (unlessToken ? 0 : as === 'successor' ? 2 : 1)
  const ranked = handovers.toSorted((a, b) => weightOf(a) - weightOf(b))
  return [...new Map(ranked.map((each) => [each.party, { ...each, party: checksumAddress(each.party) }])).values()]
}

/** Returns a function that finds the handovers among one contract's unexplained changes. */
export function handoverFinder(call: CallFacts) {
  const { spent, tokens, payees } = flowsOf(call)
  const called = new Set(call.trace.frames.map(({ to }) => to))
  const subjects = new Set([call.target, ...spent, ...deployedFor(call)])
  let listings: Set<string> | undefined

  return (contract: Address, changes: Change[]): PossibleHandover[] => {
    function isListed(address: Address): boolean {
      listings ??= listingsIn(call)
      return listings.has(`${contract} ${address}`)
    }
    // In a token, an amount under a second key may be an allowance, and any holder's balance would count as a listing.
    const isMarket = (address: Address) =>
      !tokens.has(contract) && called.has(address) && (payees.has(address) || isListed(address))
    const positions = changes
      .filter(({ after }) => isAmount(after))
      .flatMap((change) =>
        tiedKeys(change).filter((key) => tokens.has(key) || change.callers.includes(key) || isMarket(key)),
      )
    const isSubject = (address: Address) =>
      address === contract ||
      subjects.has(address) ||
      positions.includes(address) ||
      (tokens.has(address) && isMarket(address))

    const isNeighbour = listNeighbours(contract, call)
    const found = changes.flatMap((change): PossibleHandover[] => {
      const { newcomer, heldAccount, after } = change
      // A lender keeps flags and lists by market too. In a token, any holder's balance would pass for a listing.
      const tied = (party: Address, as: 'key' | 'value'): PossibleHandover => {
        const mayBeToken = (!tokens.has(contract) || (as === 'key' && isAmount(after))) && isListed(party)
        return { party, as, ...(mayBeToken && { unlessToken: true }) }
      }
      const keys = tiedKeys(change).map((party) => tied(party, 'key'))
      if (!newcomer || isNeighbour(change, newcomer)) return keys
      return [heldAccount ? { party: newcomer, as: 'successor' } : tied(newcomer, 'value'), ...keys]
    })
    return distinct(found.filter(({ party, as }) => !isPlaceholder(party) && (as === 'successor' || !isSubject(party))))
  }
}
