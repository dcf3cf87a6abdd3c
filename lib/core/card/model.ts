import type { Address, Hex } from 'viem'
import type { Asset } from '../action/asset.ts'
import type { Device } from '../action/device.ts'

// A card is plain JSON. The worker chooses every word, and a window only draws it.

/** `name` comes only from the owner's accounts, the address book or a bundled list. */
export type AddressValue = { type: 'address'; address: Address; name?: string }

/** `number` is exact and grouped, or a word such as "Unlimited". `unit` may be a contract's own text. */
export type AmountValue = {
  type: 'amount'
  number: string
  unit: string
  /** The address of a token that is on no list. It is shown because any contract can claim any symbol. */
  unlisted?: Address
}

/**
 * Values of one `type` whose labels count up, as an array's do. The first one's label is so many `shared` characters of
 * the label before it, and then `rest`.
 */
export type ListRun = [shared: number, rest: string, type: 'text' | 'foreign' | 'hex' | 'other', ...(string | Value)[]]

/** Many labelled values in little room. lists.ts packs and unpacks them. */
export type ListValue = { type: 'list'; count: number; runs: ListRun[] }

export type Value =
  | ListValue
  | AddressValue
  | AmountValue
  | { type: 'text'; text: string }
  /** Untrusted text, written by a requester or a contract. */
  | { type: 'foreign'; text: string }
  | { type: 'hex'; hex: Hex }

export type Tone = 'plain' | 'good' | 'caution' | 'danger'
export type Remark = { text: string; tone: Tone }

/** What one of the card's own rows is about. Code finds a row by its role, and never by its label. */
export type RowRole =
  | 'signer'
  | 'recipient'
  | 'spender'
  | 'relayed'
  | 'contract'
  | 'replaces'
  | 'fee'
  | 'message'
  | 'voucher'
  | 'simulation'
  | 'source'
  | 'steps'

export type Flow = 'out' | 'in' | 'grant'

/** An exact amount, and which way the first view may round it. */
export type Figure = {
  amount: AmountValue
  /** Chooses the logo and the price feed. */
  asset?: Asset
  /** Such as "about" or "at least". It is absent if the amount is certain. */
  qualifier?: string
  rounding: 'up' | 'down'
}

/** `bound` is the worst that `figure` may turn out to be, and the remarks then say who holds that bound. */
export type AmountLine = {
  kind: 'amount'
  label: string
  figure: Figure
  bound?: Figure
  flow?: Flow
  remarks?: Remark[]
  /** When an allowance ends, in Unix seconds. */
  time?: number
}

/** `share` is what one of several payees gets. */
export type PartyLine = {
  kind: 'party'
  label: string
  party: AddressValue
  share?: Figure
  remarks?: Remark[]
  /** What the requester says that each payment is for. `figure` is its amount, if the payee gets several. */
  references?: { text?: string; figure?: Figure }[]
}

export type Line = AmountLine | PartyLine

/** What one call or order gives up and gets for it. A window compares the two by their prices. */
export type Trade = { paid: Figure[]; got: Figure[] }

export type Row = {
  /** A label may be untrusted text, such as the name of a field in typed data. */
  label: string
  value: Value
  /** Absent throughout a card that an older version stored, so read stored rows through `withRoles`. */
  role?: RowRole
  remarks?: Remark[]
  /** Marks a row of what leaves, arrives or is granted. */
  flow?: Flow
  /** The time that the value gives, in Unix seconds, so that a window can say how far off it is. */
  time?: number | 'never'
  /** Set on a row that is folded under “Details”. The first view shows these lines, if any, in its place. */
  lines?: Line[]
  /** Set if the wallet did not choose the label. The row is drawn in a separate box with this heading. */
  wordedBy?: string
}

/** A call inside another, or a step of a router. `route` names the assets that a step passes through. */
export type CallNode = {
  title: string
  route?: string
  remarks: Remark[]
  rows: Row[]
  children: CallNode[]
  isFolded?: true
}

export type Warning = { text: string; tone: 'caution' | 'danger' }

/** One call or message with all its arguments. */
export type Breakdown = { title: string; source: string; rows: Row[]; children: Breakdown[] }

/** `before` is absent for what was added, and `after` for what was removed. Two lists stand for many changes. */
export type Change = { label: string; before?: Value; after?: Value; remarks?: Remark[] }

export type Diff = {
  /** The owner must acknowledge these changes before Approve is enabled. */
  changes: Change[]
  /** Routine changes, which need no acknowledgement: nonce, block, expiry and fees. */
  quiet: Change[]
}

export type FeeLevel = 'slow' | 'normal' | 'fast'

/** What the owner may edit on an action that the wallet built. Each edit makes a new review hash and a new card. */
export type Edits = {
  /** Total fees at each level. `current` is absent when the requester or the owner set exact fees. */
  fee?: { current?: FeeLevel; levels: { level: FeeLevel; amount: AmountValue }[] }
  /** Allowances that can be lowered, by the index of their call. */
  allowances: { call: number; amount: AmountValue; spender: AddressValue }[]
  /** Set if the owner may turn the guard on first, and then get this request back as a guarded one. */
  guard?: true
}

export type Card = {
  kind: 'action' | 'message'
  title: string
  requester: string
  chain: string
  /** A card that an older version stored lacks this, and `trades`. */
  chainId?: number
  reviewHash: Hex
  /** Unix seconds. */
  expiresAt: number
  warnings: Warning[]
  rows: Row[]
  /** The inner calls and router steps. A card that an older version stored may lack this. */
  tree?: CallNode[]
  trades?: Trade[]
  /** Drawn under "Requester's note (not verified)". */
  notes: Row[]
  /** Drawn under "Every argument". */
  breakdown: Breakdown[]
  /** The hashed fields, drawn under "Details". */
  bound: Row[]
  edits: Edits
  needsPasskey?: true
  /** Absent if the wallet holds the key. A device signs in `steps`, each with the digests that its screen can show. */
  signer?: { kind: 'watch' } | { kind: Device['kind']; steps: Row[][] }
}

export type RefusalCard = {
  outcome: 'BLOCK' | 'EXPIRE' | 'MINED' | 'FAILED' | 'UNSURE' | 'LATE'
  reason: string
  rule?: string
  title: string
  requester: string
  chain: string
  chainId?: number
  reviewHash?: Hex
  /** What the request was, if it could be decoded. */
  asked?: { title: string; blocks: Line[][] }
  /** The error message that the requester received. It can quote untrusted text. */
  cause: string
  /** What the owner can do. */
  wayOut: string
  /** Set if a device may have been given the request, so that the wallet cannot say that it was not signed. */
  mayBeSigned?: true
  /** The refusal's details, such as each RPC's answer in a conflict. */
  rows: Row[]
}

/** One value that the diff compares. Terms are paired by `key` and compared by `identity`, their exact value. */
export type Term = {
  key: string
  label: string
  identity: string
  value: Value
  /** Set on an unlimited argument: the same amount as a bound would show it, without the exact number. */
  brief?: Value
  remarks?: Remark[]
  quiet?: boolean
  /** Set on an argument: the key of its method. Arguments of two different methods are not compared. */
  under?: string
  /** Set on a list of arguments: the start of their labels that tells the calls apart, such as "Call 2: ". */
  place?: string
  /** Marks a term that is left out of the diff if it only repeats the change of a party or a bound. */
  echo?: boolean
  /** Marks a hash, which is highlighted only if nothing more readable has changed. */
  lastResort?: boolean
  /** Which part of the request this is: what is done and where, with whom, or for how much. */
  facet?: 'operation' | 'party' | 'amount'
  asset?: Asset
  /** Set on a figure that moves with prices: a simulated amount, or a bound or the slippage that follows from one. */
  market?: { kind: 'simulated' | 'bound' | 'slippage'; figure: bigint }
  /** The amount of a price limit, which a site sets anew with each quote. */
  price?: bigint
  /** A deadline, an allowance's end or another time, in Unix seconds. */
  time?: bigint
  /** Marks an amount that the account itself receives. */
  isGain?: boolean
  /** Marks the guard or one of its checks. Gaining one is routine, and losing one is not. */
  isSafeguard?: boolean
}
