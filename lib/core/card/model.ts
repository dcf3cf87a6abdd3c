import type { Address, Hex } from 'viem'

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

export type Value =
  | AddressValue
  | AmountValue
  | { type: 'text'; text: string }
  /** Untrusted text, written by a requester or a contract. */
  | { type: 'foreign'; text: string }
  | { type: 'hex'; hex: Hex }

export type Tone = 'plain' | 'good' | 'caution' | 'danger'
export type Remark = { text: string; tone: Tone }

/** What one of the card's own rows is about. Code finds a row by its role, and never by its label. */
export type RowRole = 'signer' | 'recipient' | 'spender' | 'contract' | 'replaces' | 'fee' | 'message'

export type Row = {
  /** A label may be untrusted text, such as the name of a field in typed data. */
  label: string
  value: Value
  /** Absent throughout a card that an older version stored, so read stored rows through `withRoles`. */
  role?: RowRole
  remarks?: Remark[]
  /** Marks a row of what leaves, arrives or is granted. Such rows are drawn first and largest. */
  flow?: 'out' | 'in' | 'grant'
  /** Set if the wallet did not choose the label. The row is drawn in a separate box with this heading. */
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
  /** The inner calls and router steps. A card that an older version stored may lack this. */
  tree?: CallNode[]
  /** Drawn under "Requester's note (not verified)". */
  notes: Row[]
  /** Drawn under "Every argument". */
  breakdown: Breakdown[]
  /** The hashed fields, drawn under "Bound fields". */
  bound: Row[]
  edits: Edits
  needsPasskey?: true
}

export type RefusalCard = {
  outcome: 'BLOCK' | 'EXPIRE' | 'MINED' | 'FAILED' | 'UNSURE' | 'LATE'
  reason: string
  rule?: string
  title: string
  requester: string
  chain: string
  reviewHash?: Hex
  /** The error message that the requester received. It can quote untrusted text. */
  cause: string
  /** What the owner can do. */
  wayOut: string
  /** The refusal's details, such as each RPC's answer in a conflict. */
  rows: Row[]
}
