import type { Hex } from 'viem'
import { actionSchema, type Action as ParsedAction } from '../core/action/action.ts'
import { hashAction as digestOfAction, hashProposal as digestOfProposal } from '../core/action/hash.ts'
import type { Json } from '../core/action/json.ts'
import { parse } from '../core/action/parse.ts'
import { type Proposal as ParsedProposal, proposalSchema } from '../core/action/proposal.ts'

// These are the protocol's JSON forms, so they can be saved and sent unchanged.
export type Action = Json<ParsedAction>
export type Proposal = Json<ParsedProposal>

/** Computes the `review_hash`. For an action that the wallet would not parse, it throws -32602 and names the field. */
export const hashAction = (action: Action | ParsedAction): Hex => digestOfAction(parse(actionSchema, action, 'action'))

export const hashProposal = (proposal: Proposal | ParsedProposal): Hex =>
  digestOfProposal(parse(proposalSchema, proposal, 'proposal'))
