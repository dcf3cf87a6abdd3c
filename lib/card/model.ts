import type { Address, Hex } from 'viem'

// Everything here is plain JSON. The background decides every word, and a window only draws it.

/** `name` comes only from the owner's accounts, the address book or a bundled list. */
export type AddressValue = { type: 'address'; address: Address; name?: string }

/** `number` is exact and grouped, or a word such as "Unlimited". `unit` may be a contract's own text. */
export type AmountValue = {
  type: 'amount'
  number: string
  unit: string
  /** Set for a token that no list knows, whatever symbol it reports. */
  unlisted?: Address
}

export type Value =
  | AddressValue
  | AmountValue
  | { type: 'text'; text: string }
  /** Words that a requester or a contract wrote. */
  | { type: 'foreign'; text: string }
  | { type: 'hex'; hex: Hex }

export type Tone = 'plain' | 'good' | 'caution' | 'danger'
export type Remark = { text: string; tone: Tone }

export type Row = {
  /** May be a requester's own text: the name of a field in typed data. */
  label: string
  value: Value
  remarks?: Remark[]
  /** What leaves, arrives or is granted: drawn first and largest. */
  flow?: 'out' | 'in' | 'grant'
  /** Set where the label is not the wallet's own word: the heading of the box that the row is drawn in. */
  wordedBy?: string
}

/** A call inside another, or a step of a router. `route` names the assets that a step passes through. */
export type CallNode = { title: string; route?: string; remarks: Remark[]; rows: Row[]; children: CallNode[] }

export type Warning = { text: string; tone: 'caution' | 'danger' }

/** One call or message with all its arguments. */
export type Breakdown = { title: string; source: string; rows: Row[]; children: Breakdown[] }

/** `before` is absent for what was added, and `after` for what was removed. */
export type Change = { label: string; before?: Value; after?: Value; remarks?: Remark[] }

export type Diff = {
  /** Highlighted, and acknowledged before Approve is enabled. */
  changes: Change[]
  /** Nonce, block, expiry and fees. */
  quiet: Change[]
}

export type FeeLevel = 'slow' | 'normal' | 'fast'

/** What the owner may change on a card that the wallet bound. Each change is a new hash and a new card. */
export type Edits = {
  /** Total fees at each level. `current` is absent when the requester or the owner set exact fees. */
  fee?: { current?: FeeLevel; levels: { level: FeeLevel; amount: AmountValue }[] }
  /** Allowances that can be lowered, by the index of their call. */
  allowances: { call: number; amount: AmountValue; spender: AddressValue }[]
}

export type Card = {
  kind: 'action' | 'message'
  title: string
  requester: string
  chain: string
  reviewHash: Hex
  /** Unix seconds. */
  expiresAt: number
  warnings: Warning[]
  rows: Row[]
  /** What the calls or the message wrap. Absent from a card that was stored before there were trees. */
  tree?: CallNode[]
  /** "Requester's note (not verified)" */
  notes: Row[]
  /** "Every argument" */
  breakdown: Breakdown[]
  /** "Bound fields" */
  bound: Row[]
  edits: Edits
  needsPasskey?: true
}

export type RefusalCard = {
  outcome: 'BLOCK' | 'EXPIRE' | 'MINED' | 'FAILED'
  reason: string
  rule?: string
  title: string
  requester: string
  chain: string
  reviewHash?: Hex
  /** The sentence that the requester was given. It can quote foreign text. */
  cause: string
  /** What the owner can do. */
  wayOut: string
  /** For a conflict, who said what. */
  rows: Row[]
}
