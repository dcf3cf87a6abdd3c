import { maxFeeOf, type Send } from '../action/action.ts'
import { largest } from '../action/simulation.ts'
import { actionSpending, messageSpending, totalled } from '../policy/spending.ts'
import { actionFacts, messageFacts, requireAllowed } from '../policy/verdict.ts'
import { nowSeconds } from '../store/clock.ts'
import { read } from '../store/database.ts'
import type { ActionCase, MessageCase } from './case.ts'
import { spentBy } from './ledger.ts'
import { askService } from './service.ts'

export const feeOf = async ({ bound, dataFee }: ActionCase) => maxFeeOf(bound) + (await dataFee())

/** A speed-up or a cancellation counts only for its higher fee: what it replaces was counted when that was signed. */
export async function spendingOf(subject: ActionCase | MessageCase): Promise<Send[]> {
  if (subject.kind === 'message') return messageSpending(await subject.reading())
  const { bound, review } = subject
  const replaced = review.subject.kind === 'action' ? review.subject.replaces : undefined
  if (!replaced) return actionSpending(bound, await subject.evidence(), await feeOf(subject))
  return totalled([{ asset: 'native', amount: largest([maxFeeOf(bound) - replaced.maxFee]) }])
}

async function findingsOf(subject: ActionCase | MessageCase) {
  if (subject.kind === 'message') {
    const reading = await subject.reading()
    const facts = messageFacts(reading, subject.bound.expires_at - nowSeconds())
    return { facts, fee: 0n, told: { message: subject.bound, payload: subject.payload, decoded: [reading] } }
  }
  const evidence = await subject.evidence()
  const told = { action: subject.bound, decoded: evidence.readings, simulation: evidence.simulation }
  const facts = actionFacts(subject.bound, evidence, nowSeconds())
  // A replacement's call was judged when it was signed, perhaps by another requester's rules. Only its fee is new.
  const isReplacement = subject.review.subject.kind === 'action' && subject.review.subject.replaces
  const judged = isReplacement ? { ...facts, parties: [], grants: [], slippageBps: 0, trailingBytes: 0 } : facts
  return { facts: judged, fee: await feeOf(subject), told }
}

/** Check 16. A service that does not answer is check 6, so it is asked before the rules speak. */
export async function policyAllows(subject: ActionCase | MessageCase): Promise<void> {
  const { review } = subject
  const { requester, chainId, account, hash } = review
  const [{ facts, fee, told }, spending, rules, { service }] = await Promise.all([
    findingsOf(subject),
    spendingOf(subject),
    subject.rules(),
    subject.policy(),
  ])
  const spent = rules.limits || service ? await read((reader) => spentBy(reader, review)) : []
  const { parties, grants, slippageBps: slippage_bps } = facts
  const about = { version: 1, kind: subject.kind, requester, chain_id: chainId, account, review_hash: hash }
  const counted = { parties, grants, slippage_bps, max_fee: fee, spending, spent }
  const denial = service && (await askService(service.url, { ...about, ...told, ...counted }))
  requireAllowed({ ...facts, chainId, fee, spending, spent }, rules, await subject.directory())
  if (denial) throw denial
}
