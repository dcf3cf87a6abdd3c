import type { Address, Hex } from 'viem'
import { parse } from '../../../core/action/parse.ts'
import { assertionSchema, isAssertionOf, type Passkey, passkeySchema } from '../../../core/action/passkey.ts'
import { address, bytes } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { policyText } from '../../../core/policy/approval-request.ts'
import { type Policy, policySchema, rulesFor } from '../../../core/policy/document.ts'
import { defaultPolicy } from '../../../core/policy/edits.ts'
import { type Approval, quorumsToLoosen, shortfall, verifiedApprovals } from '../../../core/policy/safeguards.ts'
import { ensure } from './fault.ts'

// Tracks the enrolled passkeys and the policy through the journal, and checks each approval against them.

export const approvalSchema = z.object({ approver: address, signature: bytes })

const enrolled = z.object({ passkeys: z.array(passkeySchema), under_passkey: z.array(address) })
const approved = z.object({ proofs: z.array(assertionSchema) })
const countersigned = z.object({ approvals: z.array(approvalSchema).default([]) })

/** `proposal` is the proposal hash, which is what the second approvers signed. */
type SignedReview = { requester: string; account: Address; proposal?: Hex; needsNoApprovers?: boolean }

/** Version 0.1.0 left a key in the service's subdomain, both in its entries and in the text that approvers signed. */
const isTextOf = (text: string, recorded: Policy) => text === policyText(recorded) || text === JSON.stringify(recorded)

export function createSafeguardVerifier() {
  let passkeys: Passkey[] = []
  let underPasskey: Address[] = []
  let policy: Policy = defaultPolicy
  let lastApplied: { before: string; after: string; approvals: Approval[] } | undefined
  const counts = { assertions: 0, approvals: 0 }

  function replacePolicy(next: Policy): void {
    const approvals =
      lastApplied && isTextOf(lastApplied.before, policy) && isTextOf(lastApplied.after, next)
        ? lastApplied.approvals
        : []
    const missing = shortfall(quorumsToLoosen(policy, next, []), approvals)
    ensure(missing === 0, "it loosens the approvers rule without that rule's quorum")
    policy = next
    lastApplied = undefined
  }

  /** Takes an entry that belongs to no review, which may change the passkeys or the policy. */
  function checkEntry(entry: Record<string, unknown>): void {
    if (entry.passkeys !== undefined) ({ passkeys, under_passkey: underPasskey } = parse(enrolled, entry, 'entry'))
    if (entry.event === 'account_removed') underPasskey = underPasskey.filter((each) => each !== entry.account)
    if (entry.policy !== undefined) replacePolicy(parse(policySchema, entry.policy, 'policy'))
  }

  function checkApproved(entry: unknown, hash: Hex | undefined, account: Address, cardWantsPasskey: boolean): void {
    const { proofs } = parse(approved, entry, 'entry')
    ensure(
      proofs.length > 0 || !(cardWantsPasskey || underPasskey.includes(account)),
      'it needed a passkey, and was approved without one',
    )
    for (const proof of proofs) {
      ensure(
        hash && passkeys.some((passkey) => isAssertionOf(passkey, proof, hash)),
        'its proof is not the answer of an enrolled passkey to its review hash',
      )
    }
    counts.assertions += proofs.length
  }

  /** Whether an `above` threshold was reached depends on a simulation, so the verifier trusts the wallet on that. */
  function checkSigned(entry: unknown, { requester, account, proposal, needsNoApprovers }: SignedReview): void {
    const { approvals } = parse(countersigned, entry, 'entry')
    const rule = rulesFor(policy, requester).approvers
    if (approvals.length === 0 && (!rule || rule.above || needsNoApprovers)) return
    const counted = proposal ? verifiedApprovals(proposal, approvals) : []
    ensure(counted.length === approvals.length, "an approval is not its approver's signature of the proposal")
    const others = counted.filter(({ approver }) => approver !== account)
    ensure(rule && shortfall([rule], others) === 0, 'it was signed without the approvers that the policy wants')
    counts.approvals += approvals.length
  }

  function noteApplied(applied: NonNullable<typeof lastApplied>): void {
    lastApplied = applied
  }

  return { checkEntry, checkApproved, checkSigned, noteApplied, counts }
}

export type SafeguardVerifier = ReturnType<typeof createSafeguardVerifier>
