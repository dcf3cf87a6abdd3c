import { actionSchema } from '../../core/action/action.ts'
import { hashAction, hashProposal } from '../../core/action/hash.ts'
import { isRecord } from '../../core/action/json.ts'
import { parse } from '../../core/action/parse.ts'
import { bytes32 } from '../../core/action/primitives.ts'
import { proposalSchema } from '../../core/action/proposal.ts'
import { exitCodes, type Run, readArgs, refuse } from '../command.ts'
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

/** Hashes an action or a proposal, given alone or inside a request. A request's other keys are never hashed. */
function hashOf(input: unknown): ReturnType<typeof ofAction> & { claimed?: string } {
  if (!isRecord(input)) return ofAction(input)
  if ('action' in input) return { ...ofAction(input.action), claimed: parse(bytes32, input.review_hash, 'review_hash') }
  if ('proposal' in input) {
    return { ...ofProposal(input.proposal), claimed: parse(bytes32.optional(), input.proposal_hash, 'proposal_hash') }
  }
  return 'deadline' in input && !('expires_at' in input) ? ofProposal(input) : ofAction(input)
}

export const run: Run = async (args) => {
  const [file] = readArgs(args, ['FILE']).operands
  const { kind, key, hash, claimed } = hashOf(await readJson(file))
  console.log(hash)
  if (claimed === undefined || claimed === hash) return exitCodes.success
  return refuse(`HASH_MISMATCH: ${key} is ${claimed}, which is not the hash of this ${kind}`)
}
