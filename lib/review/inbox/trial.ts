import { hashAction } from '../../action/hash.ts'
import { quote } from '../../action/parse.ts'
import type { Proposal } from '../../action/proposal.ts'
import { Refusal } from '../../action/refusal.ts'
import { summaryOf } from '../../card/proposal.ts'
import type { Details } from '../../journal/transitions.ts'
import type { Stake } from '../../policy/safeguards.ts'
import { now } from '../../store/clock.ts'
import type { Summary } from '../../store/filed.ts'
import type { Review } from '../../store/review.ts'
import { bindProposed } from '../binding.ts'
import { drawAction } from '../cards.ts'
import { openActionCase, type Setting } from '../case.ts'
import { actionStages, checksOf, nonceIsNext, runChecks } from '../checks.ts'
import { approversAgree, demandsOn, stakeOf } from '../safeguards.ts'

export type Trial = { summary: Summary; stake: Stake; details: Details }

/** The nonce is chosen when the proposal is opened, so a transaction that is pending now is no obstacle. Approvers sign later. */
const trialChecks = checksOf(actionStages)
  .filter((check) => check !== nonceIsNext)
  .map((check) => (check === approversAgree ? demandsOn : check))

/** Binds a proposal and checks it as if the owner had opened it now. The action is never stored, so it cannot be signed. */
export async function tryOut(setting: Setting, proposal: Proposal): Promise<Trial> {
  const { asker, trace } = setting
  if (proposal.requester !== asker.requester) {
    const message = `The proposal names ${quote(proposal.requester)} as its requester, but came from ${asker.requester}.`
    throw new Refusal('REQUESTER_MISMATCH', message)
  }
  const action = await bindProposed(setting, proposal)
  const review: Review = {
    ...asker,
    version: 1,
    id: 'trial',
    hash: hashAction(action),
    subject: { kind: 'action', action },
    notes: {},
    state: 'received',
    createdAt: now(),
    place: 0,
    requests: [],
  }
  const subject = openActionCase(setting, review, action)
  await runChecks(trialChecks, subject)
  const { card, simulation } = await drawAction(subject)
  return {
    summary: summaryOf(card),
    stake: await stakeOf(subject),
    details: { ...trace, simulation, policy_version: action.policy_version },
  }
}
