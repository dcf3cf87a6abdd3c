import { type Address, checksumAddress, zeroAddress } from 'viem'
import { isUnlimited } from '../action/asset.ts'
import { namesToken } from './names.ts'
import { type Beneficiary, type Caution, danger, type Power } from './reading.ts'
import { type Atom, integerOf } from './value-tree.ts'

// An ABI, a descriptor or an EIP-712 type does not say what a contract does with an address. So every address that it
// holds is a party, unless it is plainly nobody, a token, or someone whose power is being taken away.

const agents = '(position)?managers?|operators?|relayers?|agents?|\\w*signers?|executors?|proposer|controller|keeper'
const roles = 'roles?|admin|minter|pauser|guardian'

/** Each power with the functions and typed-data types that give it, in lower case. The first to match applies. */
const givenBy: [Power, RegExp][] = [
  ['code', /^(upgrade(to|beaconto)?(andcall)?|(set|update|change)(implementation|mastercopy|singleton)|diamondcut)$/],
  [
    'ownership',
    /^((transfer|set|change|propose|nominate|complete)(new|pending)?(owner(ship)?(handover)?|governance|governor))$/,
  ],
  ['administration', /^((set|change|transfer)(pending|proxy)?admin|begindefaultadmintransfer|setauthority|rely)$/],
  ['role', new RegExp(`^((grant|add)(${roles}|owner)|set(user)?(${roles}))$`)],
  ['credit', /^(approve(delegation|borrow)|delegationwithsig)$/],
  ['votes', /^(delegate(bysig|\w*votes|bytype)?|delegation|setdelegatee?)$/],
  ['agency', new RegExp(`^(approve|set|add|authori[sz]e|enable)(user)?(${agents})(approval)?(with\\w+|bysig)?$`)],
  ['agency', /^(allow(bysig)?|(set)?authori[sz]ation(withsig)?|setapprovalforall|hope|updatedelegate)$/],
]
const takenBy = new RegExp(`^((revoke|remove|disable|renounce)(${agents}|${roles})(role)?|nope|deny)$`)

/** An argument with one of these names gains the power, whatever its function is called. */
const heldBy: [Power, RegExp][] = [
  ['code', /^newimpl(ementation)?$/],
  ['ownership', /^(new|pending)owner$/],
  ['administration', /^(new|pending)admin$/],
]
const holderName = /^new|^pending|impl|facet|^delegate(e|address)?$|manager|operator|relayer|^authori[sz]ed$|signer/
const switchName = /^$|approv|allow|authori[sz]|enable|activ|status|value|grant/

const labels: Record<Power, string> = {
  code: 'New code',
  ownership: 'New owner',
  administration: 'New admin',
  role: 'Gains a role',
  credit: 'May borrow',
  votes: 'Delegate',
  agency: 'May act for you',
}

const wordOf = (name: string) => name.toLowerCase().replace(/[^a-z]/g, '')
const powerIn = (table: [Power, RegExp][], name: string) => table.find(([, words]) => words.test(wordOf(name)))?.[0]

/** A contract may take an address padded to 32 bytes. A small number in that form is no address. */
function addressOf({ datum }: Atom): Address | undefined {
  if (datum.type === 'address') return datum.value
  const digits = datum.type === 'bytes' && /^0x0{24}(?!0{10})(.{40})$/.exec(datum.value)?.[1]
  return digits ? checksumAddress(`0x${digits}`) : undefined
}

/** Contracts use low addresses, 0xEeee…, and 0xFfff… for "the sender", "burnt" or "the native asset". Nobody has their keys. */
export const isPlaceholder = (address: Address) => /^0x(0{36}.{4}|e{40}|f{40})$/i.test(address)

const creditIn = (atoms: Atom[]) => atoms.map(integerOf).find((amount) => amount !== undefined)

/** Whether the arguments turn a power off, as `setOperator(operator, false)` and a credit of zero do. */
function isSwitchedOff(power: Power | undefined, atoms: Atom[]): boolean {
  if (power === 'credit') return creditIn(atoms) === 0n
  const [only, other] = atoms.filter(({ datum }) => datum.type === 'bool')
  const isOff = only?.datum.value === false && !other && switchName.test(wordOf(only.name))
  return isOff && (power === 'agency' || power === 'role')
}

/** The arguments that gain or lose the function's power: those that are named so, or else the last address. */
function holdersIn(addresses: Atom[]): Atom[] {
  const named = addresses.filter(({ name }) => holderName.test(wordOf(name)))
  if (named.length > 0) return named
  const last = addresses.findLast(({ name }) => !namesToken(name))
  return addresses.filter(({ name }) => name === last?.name)
}

type Arguments = {
  /** The name of the function, or the primary type of the message. */
  name: string
  atoms: Atom[]
  /** The recipients and spenders that the arguments' names or labels reveal. */
  named: Beneficiary[]
  /** The arguments whose role is known to be no party's, such as a descriptor's tokens. */
  explained?: ReadonlySet<Atom | undefined>
  /** The sender and the contract, which are judged in their own right. */
  own: (Address | undefined)[]
  /** A dictionary's name for an argument may be another contract's, so it cannot show an address to be a token. */
  hasUnverifiedNames?: boolean
  /** Set if the call has a value. What it delegates is then a stake, and not votes. */
  pays?: boolean
}

/** The parties among the arguments of a call or a message that no built-in decoder understands. */
export function partiesAmong({ name, atoms, named, explained, own, hasUnverifiedNames, pays }: Arguments) {
  const powers = givenBy.filter(([power]) => !pays || power !== 'votes')
  const [power, addresses] = [powerIn(powers, name), atoms.filter(({ datum }) => datum.type === 'address')]
  const isTaken = takenBy.test(wordOf(name)) || isSwitchedOff(power, atoms)
  const holders = power || isTaken ? holdersIn(addresses) : []
  const gains = addresses.flatMap((atom): Beneficiary[] => {
    const gained = holders.includes(atom) ? !isTaken && power : powerIn(heldBy, atom.name)
    const address = addressOf(atom)
    if (!gained || !address) return []
    const holder: Beneficiary = { role: 'spender', address, label: labels[gained], power: gained }
    const hasNoLimit = gained === 'credit' && isUnlimited(creditIn(atoms) ?? 0n)
    return [hasNoLimit ? { ...holder, label: 'May borrow without limit', hasNoLimit } : holder]
  })
  const rest = atoms.filter((atom) => !holders.includes(atom))
  const isSettled = (address: Address) =>
    gains.some((gain) => gain.address === address) ||
    (holders.some((atom) => addressOf(atom) === address) && !rest.some((atom) => addressOf(atom) === address))
  const others = rest
    .flatMap((atom) =>
      explained?.has(atom) || (namesToken(atom.name) && !hasUnverifiedNames) ? [] : (addressOf(atom) ?? []),
    )
    .filter((address) => !isPlaceholder(address) && !own.includes(address))
    .filter((address) => !named.some((party) => party.address === address))
  const isAbandoned =
    /^renounce(owner|admin)/.test(wordOf(name)) ||
    gains.some(({ address, power }) => isPlaceholder(address) && (power === 'ownership' || power === 'administration'))
  const cautions: Caution[] = isAbandoned
    ? [danger('By its name, this leaves the contract with nobody in control of it, for good.')]
    : []
  const beneficiaries: Beneficiary[] = [
    ...gains.filter(({ address }) => address !== zeroAddress),
    ...[...named, ...[...new Set(others)].map(unknownParty)].filter(({ address }) => !isSettled(address)),
  ]
  return { beneficiaries, cautions }
}

export const unknownParty = (address: Address): Beneficiary => ({ role: 'unknown', address })
