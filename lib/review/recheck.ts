import type { Hex } from 'viem'
import type { Send } from '../action/action.ts'
import { describeBreach, findBreach } from '../action/bounds.ts'
import { Refusal } from '../action/refusal.ts'
import { interestOf, readCalls, simulate } from '../bind/workbench.ts'
import { presentTime } from '../chain/blocks.ts'
import type { Details } from '../journal/transitions.ts'
import { quorumOf } from '../policy/document.ts'
import { nowSeconds } from '../store/clock.ts'
import { askAheadOfChecks } from './ahead.ts'
import type { ActionCase, Case, CoapprovalCase, MessageCase } from './case.ts'
import { actionIsBound, checksOf, messageIsBound, runChecks, simulationIsSame } from './checks.ts'
import { coapprovalStages } from './coapproval.ts'
import { policyAllows, spendingOf } from './judgement.ts'
import { replacesWhatWasSigned } from './replacement.ts'
import { approversAgree, passkeyAnswered } from './safeguards.ts'

/** What the signature will count against limits, and what else the journal is told. */
export type Rechecked = Details & { spending: Send[] }

/** Evaluated when first needed, so that a worker that starts for a card does not wait for it. */
const hashersAgree = async (subject: Case) => (await import('./second-opinion.ts')).hashersAgree(subject)

async function recheckAction(subject: ActionCase): Promise<Rechecked> {
  askAheadOfChecks(subject, subject.bound.calls, subject.head)
  await runChecks([...actionIsBound, hashersAgree, replacesWhatWasSigned], subject)
  const { bound: action, review } = subject
  const [bench, block, rules] = await Promise.all([subject.bench(), subject.head(), subject.rules()])
  const [readings, time] = await Promise.all([
    readCalls(bench, block, action.account, action.calls, action.nonce),
    presentTime(bench.network, block, nowSeconds()),
  ])
  const interest = interestOf(action, readings)
  const trial = { sendable: action, interest, block, time, ...quorumOf(rules) }
  const { outcome, statements } = await simulate(bench, trial)

  // The policy judges what was approved. A price that has since moved in the owner's favour is no new slippage.
  const simulation = review.simulation ?? { steps: [] }
  const approved = { ...subject, evidence: async () => ({ account: action.account, readings, simulation }) }
  await runChecks([simulationIsSame, policyAllows], approved)
  const countersigned = await approversAgree(approved)

  if (!outcome.ok)
    throw new Refusal('STATE_CHANGED', `The chain has changed since this was simulated. ${outcome.cause}`)
  const breach = findBreach(action, outcome.simulation)
  if (breach)
    throw new Refusal('STATE_CHANGED', `The chain has changed since this was simulated: ${describeBreach(breach)}.`)
  return {
    spending: await spendingOf(approved),
    ...countersigned,
    head: { number: block.number, hash: block.hash },
    simulation: outcome.simulation,
    witnesses: statements,
  }
}

async function recheckMessage(subject: MessageCase): Promise<Rechecked> {
  await runChecks([...messageIsBound, hashersAgree, policyAllows], subject)
  return { spending: await spendingOf(subject), ...(await approversAgree(subject)) }
}

/** An approver spends nothing of their own. */
async function recheckCoapproval(subject: CoapprovalCase): Promise<Rechecked> {
  await runChecks([...checksOf(coapprovalStages), hashersAgree], subject)
  return { spending: [] }
}

function recheckByKind(subject: Case): Promise<Rechecked> {
  if (subject.kind === 'action') return recheckAction(subject)
  return subject.kind === 'message' ? recheckMessage(subject) : recheckCoapproval(subject)
}

/** Everything that could have changed while the owner read. */
export async function recheck(subject: Case, passkeyKey: Hex | undefined): Promise<Rechecked> {
  const rechecked = await recheckByKind(subject)
  await passkeyAnswered(subject, passkeyKey)
  return rechecked
}
