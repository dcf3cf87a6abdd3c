// `countersign/sdk` is for requesters, in a browser or in Node. Nothing in it holds a key or can approve an action.

export type { Fate, SignedIntent } from '../core/action/fate.ts'
export type { Notes } from '../core/action/notes.ts'
export type { PayeeRequestStatus } from '../core/action/payee-request.ts'
export type { Reason } from '../core/action/refusal.ts'
export {
  type ActionOptions,
  type Builder,
  type BuilderOptions,
  type BuiltAction,
  type BuiltProposal,
  openBuilder,
  type ProposalOptions,
} from './builder.ts'
export {
  type Bound,
  type Client,
  type Context,
  createClient,
  isSettled,
  type ListedProposal,
  type Preparation,
  type Provider,
  type Scope,
  type Status,
  type Waiting,
} from './client.ts'
export type { DirectoryEntry } from './directory.ts'
export { BlockError, type BuilderReason, ExpireError, RefusalError } from './errors.ts'
export type { Evidence, Observed, Token } from './evidence.ts'
export { type Action, hashAction, hashProposal, type Proposal } from './hash.ts'
export type { Amount, Intent, Intents, Name, Trade } from './intents.ts'
export type { Cautions, Duplicate, Limit, Limits, ListedPayment, ProposalFilter } from './memory.ts'
export type { Pin } from './pin.ts'
export type { Quote } from './swap/quote.ts'
export type { VaultPosition } from './vault.ts'
export { payX402, type X402Options, type X402Payment } from './x402/pay.ts'
