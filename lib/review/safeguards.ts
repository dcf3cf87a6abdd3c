import type { Hex } from 'viem'
import { Refusal } from '../action/refusal.ts'
import { feeWarnings } from '../card/action-warnings.ts'
import { marketAt } from '../chain/fees.ts'
import { hasUnknownEffects } from '../decode/message.ts'
import { type Approval, type Demand, demandsToSign, type Stake, shortfall, wantsPasskey } from '../policy/safeguards.ts'
import { genuine } from '../policy/signatures.ts'
import { requireConfirmed } from '../settings/confirmed.ts'
import { usedApprovals } from '../settings/used-approvals.ts'
import { read } from '../store/database.ts'
import { mandateOf } from '../store/review.ts'
import { accountsUnderPasskey } from '../vault/protection.ts'
import type { Case } from './case.ts'
import { feeOf, spendingOf } from './judgement.ts'

// The part of check 16 that wants a passkey, or other people.

export async function stakeOf(subject: Case): Promise<Stake> {
  const { chainId } = subject.review
  if (subject.kind === 'coapproval') {
    const inner = await subject.inner()
    return inner ? stakeOf(inner) : { chainId, spending: [], usualFee: 0n, isUnknown: true }
  }
  const spending = await spendingOf(subject)
  if (subject.kind === 'message') {
    const reading = await subject.reading()
    const isUnknown = hasUnknownEffects(reading) || (reading.anyChain && spending.length > 0)
    return { chainId, spending, usualFee: 0n, isUnknown }
  }
  const market = await marketAt((await subject.bench()).network, await subject.pinned())
  const usualFee = feeWarnings(subject.bound, market).length > 0 ? 0n : await feeOf(subject)
  return { chainId, spending, usualFee, isUnknown: false }
}

export async function needsPasskey(subject: Case): Promise<boolean> {
  const [vault, rules] = await Promise.all([(await subject.stored()).vault, subject.rules()])
  if (accountsUnderPasskey(vault).includes(subject.review.account)) return true
  if (!rules.require_passkey || !wantsPasskey(rules, await stakeOf(subject))) return false
  if (vault.passkeys.length > 0) return true
  const message = 'The policy wants a passkey for this, and the wallet has none. The owner can set one up in Settings.'
  throw new Refusal('POLICY_DENIED', message, { rule: 'require_passkey' })
}

/** The key that the approval's passkey gave exists only in memory, so a worker that has restarted has none. */
export async function passkeyAnswered(subject: Case, passkeyKey: Hex | undefined): Promise<void> {
  if (passkeyKey)
    return navigator.locks.request('confirmed settings', () => requireConfirmed(passkeyKey, subject.review))
  if (!(await needsPasskey(subject))) return
  throw new Refusal('STATE_STALE', "The passkey's answer was lost before it was used. It must be approved again.")
}

/** What a replacement sends was approved when it was first signed. An approver's own signature needs no more of them. */
export async function demandsOn(subject: Case): Promise<Demand[]> {
  const { subject: asked, account } = subject.review
  const rules = await subject.rules()
  if (!rules.approvers || subject.kind === 'coapproval' || (asked.kind === 'action' && asked.replaces)) return []
  const demands = demandsToSign(rules, account, await stakeOf(subject))
  if (demands.every(({ addresses, threshold }) => addresses.length >= threshold)) return demands
  const message = 'The policy wants more approvers than it lists besides this account, which cannot approve for itself.'
  throw new Refusal('POLICY_DENIED', message, { rule: 'approvers' })
}

export class ApproversWanted extends Refusal {
  constructor(missing: number) {
    const wanted = `The policy wants the signature of ${missing} more ${missing === 1 ? 'approver' : 'approvers'}.`
    super('POLICY_DENIED', `${wanted} Use countersign_propose, which waits for them.`, { rule: 'approvers' })
  }
}

/** Each signature is recovered afresh, and counted under the policy as it is now. */
export async function approversAgree(subject: Case): Promise<{ demands: Demand[]; approvals: Approval[] } | undefined> {
  const demands = await demandsOn(subject)
  if (demands.length === 0) return undefined
  const mandate = mandateOf(subject.review)
  const filed = mandate && (await read((reader) => reader.objectStore('proposals').get(mandate.id)))
  if (mandate && mandate.hash in (await read(usedApprovals))) {
    throw new Refusal(
      'INTENT_ALREADY_SIGNED',
      'These approvals have been used already. Propose it under a new intent_id.',
    )
  }
  const isListed = ({ approver }: Approval) => demands.some(({ addresses }) => addresses.includes(approver))
  const approvals = mandate && filed ? genuine(mandate.hash, filed.approvals).filter(isListed) : []
  const missing = shortfall(demands, approvals)
  if (missing > 0) throw new ApproversWanted(missing)
  return { demands, approvals }
}
