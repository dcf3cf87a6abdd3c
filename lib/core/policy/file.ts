import { parse as parseJson } from 'lossless-json'
import { parse } from '../action/parse.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { type Policy, policySchema } from './document.ts'

const maxPolicyBytes = 1_000_000

/** Unlike JSON.parse, this parser refuses a rule that is given twice, and does not just keep the last. */
function readJson(text: string): unknown {
  try {
    return parseJson(text.trim(), null, Number)
  } catch (error) {
    throw invalidParams(`This is not valid JSON in UTF-8. ${error instanceof Error ? error.message : ''}`)
  }
}

export function readPolicyFile(text: string): Policy {
  if (text.length > maxPolicyBytes) throw invalidParams('A policy can be at most 1 MB.')
  return parse(policySchema, readJson(text), 'policy')
}

export const writePolicyFile = (policy: Policy) => `${JSON.stringify(policy, null, 2)}\n`
