import type { Hex } from 'viem'
import { actionSchema, type Action as ParsedAction } from '../action/action.ts'
import { hashAction as digestOfAction, hashProposal as digestOfProposal } from '../action/hash.ts'
import type { Json } from '../action/json.ts'
import { parse } from '../action/parse.ts'
import { type Proposal as ParsedProposal, proposalSchema } from '../action/proposal.ts'

// As the protocol writes them in JSON, so that they can be saved and sent as they are.
export type Action = Json<ParsedAction>
export type Proposal = Json<ParsedProposal>

/** The `review_hash`. Throws -32602, naming the field, for what the wallet would not read. */
export const hashAction = (action: Action | ParsedAction): Hex => digestOfAction(parse(actionSchema, action, 'action'))

export const hashProposal = (proposal: Proposal | ParsedProposal): Hex =>
  digestOfProposal(parse(proposalSchema, proposal, 'proposal'))
