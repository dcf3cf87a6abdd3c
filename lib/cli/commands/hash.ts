import { actionSchema } from '../../action/action.ts'
import { hashAction } from '../../action/hash.ts'
import { parse } from '../../action/parse.ts'
import { bytes32 } from '../../action/primitives.ts'
import { exitCodes, type Run, readArgs, warn } from '../command.ts'
import { readJson } from '../input.ts'

/** An action alone, or inside a submission, whose other keys (its notes) are never hashed. */
function readSubmission(input: unknown) {
  if (!(input instanceof Object && 'action' in input)) return { action: parse(actionSchema, input, 'action') }
  const action = parse(actionSchema, input.action, 'action')
  return { action, claimed: parse(bytes32, 'review_hash' in input ? input.review_hash : undefined, 'review_hash') }
}

export const run: Run = async (args) => {
  const [file] = readArgs(args, ['FILE']).operands
  const { action, claimed } = readSubmission(await readJson(file))
  const hash = hashAction(action)
  console.log(hash)
  if (claimed === undefined || claimed === hash) return exitCodes.success
  warn(`HASH_MISMATCH: review_hash is ${claimed}, which is not the hash of this action`)
  return exitCodes.refused
}
