import type { Address, Hex } from 'viem'
import { isAssertionOf } from '../../action/assertion.ts'
import { parse } from '../../action/parse.ts'
import { assertionSchema, type Passkey, passkeySchema } from '../../action/passkey.ts'
import { address, bytes } from '../../action/primitives.ts'
import { z } from '../../action/zod.ts'
import { type Policy, policySchema, rulesFor } from '../../policy/document.ts'
import { defaultPolicy } from '../../policy/edits.ts'
import { policyText } from '../../policy/petition.ts'
import { type Approval, demandsToLoosen, shortfall } from '../../policy/safeguards.ts'
import { genuine } from '../../policy/signatures.ts'
import { demand } from './fault.ts'

// Follows the passkeys and the policy through the journal, and holds each approval to them.

export const approvalSchema = z.object({ approver: address, signature: bytes })

const enrolled = z.object({ passkeys: z.array(passkeySchema), under_passkey: z.array(address) })
const approved = z.object({ proofs: z.array(assertionSchema) })
const countersigned = z.object({ approvals: z.array(approvalSchema).default([]) })

/** `proposal` is the hash that its approvers signed. What `isExempt` needs none. */
type Signing = { requester: string; account: Address; proposal?: Hex; isExempt?: boolean }

export function openSafeguards() {
  let passkeys: Passkey[] = []
  let underPasskey: Address[] = []
  let policy: Policy = defaultPolicy
  let lastApplied: { before: string; after: string; approvals: Approval[] } | undefined
  const counts = { assertions: 0, approvals: 0 }

  function replacePolicy(next: Policy): void {
    const isAgreed = lastApplied?.before === policyText(policy) && lastApplied.after === policyText(next)
    const missing = shortfall(demandsToLoosen(policy, next, []), (isAgreed && lastApplied?.approvals) || [])
    demand(missing === 0, "it loosens the approvers rule without that rule's quorum")
    policy = next
    lastApplied = undefined
  }

  /** An entry that belongs to no review. */
  function take(entry: Record<string, unknown>): void {
    if (entry.passkeys !== undefined) ({ passkeys, under_passkey: underPasskey } = parse(enrolled, entry, 'entry'))
    if (entry.event === 'account_removed') underPasskey = underPasskey.filter((each) => each !== entry.account)
    if (entry.policy !== undefined) replacePolicy(parse(policySchema, entry.policy, 'policy'))
  }

  function checkApproved(entry: unknown, hash: Hex | undefined, account: Address, cardWantsPasskey: boolean): void {
    const { proofs } = parse(approved, entry, 'entry')
    demand(
      proofs.length > 0 || !(cardWantsPasskey || underPasskey.includes(account)),
      'it needed a passkey, and was approved without one',
    )
    for (const proof of proofs) {
      demand(
        hash && passkeys.some((passkey) => isAssertionOf(passkey, proof, hash)),
        'its proof is not the answer of an enrolled passkey to its review hash',
      )
    }
    counts.assertions += proofs.length
  }

  /** Whether a rule with `above` applied rests on a simulation, so that is taken from the wallet. */
  function checkSigned(entry: unknown, { requester, account, proposal, isExempt }: Signing): void {
    const { approvals } = parse(countersigned, entry, 'entry')
    const rule = rulesFor(policy, requester).approvers
    if (approvals.length === 0 && (!rule || rule.above || isExempt)) return
    const counted = proposal ? genuine(proposal, approvals) : []
    demand(counted.length === approvals.length, "an approval is not its approver's signature of the proposal")
    const others = counted.filter(({ approver }) => approver !== account)
    demand(rule && shortfall([rule], others) === 0, 'it was signed without the approvers that the policy wants')
    counts.approvals += approvals.length
  }

  function noteApplied(applied: NonNullable<typeof lastApplied>): void {
    lastApplied = applied
  }

  return { take, checkApproved, checkSigned, noteApplied, counts }
}

export type Safeguards = ReturnType<typeof openSafeguards>
