import { actionSchema } from '../../action/action.ts'
import { hashAction, hashProposal } from '../../action/hash.ts'
import { parse } from '../../action/parse.ts'
import { bytes32 } from '../../action/primitives.ts'
import { proposalSchema } from '../../action/proposal.ts'
import { exitCodes, type Run, readArgs, warn } from '../command.ts'
import { readJson } from '../input.ts'

const ofAction = (input: unknown) => ({
  kind: 'action',
  key: 'review_hash',
  hash: hashAction(parse(actionSchema, input, 'action')),
})
const ofProposal = (input: unknown) => ({
  kind: 'proposal',
  key: 'proposal_hash',
  hash: hashProposal(parse(proposalSchema, input, 'proposal')),
})

/** An action or a proposal, alone or inside a request, whose other keys (its notes) are never hashed. */
function hashOf(input: unknown): ReturnType<typeof ofAction> & { claimed?: string } {
  if (!(input instanceof Object)) return ofAction(input)
  if ('action' in input) {
    return {
      ...ofAction(input.action),
      claimed: parse(bytes32, 'review_hash' in input ? input.review_hash : undefined, 'review_hash'),
    }
  }
  if ('proposal' in input) {
    return {
      ...ofProposal(input.proposal),
      claimed: 'proposal_hash' in input ? parse(bytes32, input.proposal_hash, 'proposal_hash') : undefined,
    }
  }
  return 'deadline' in input && !('expires_at' in input) ? ofProposal(input) : ofAction(input)
}

export const run: Run = async (args) => {
  const [file] = readArgs(args, ['FILE']).operands
  const { kind, key, hash, claimed } = hashOf(await readJson(file))
  console.log(hash)
  if (claimed === undefined || claimed === hash) return exitCodes.success
  warn(`HASH_MISMATCH: ${key} is ${claimed}, which is not the hash of this ${kind}`)
  return exitCodes.refused
}
