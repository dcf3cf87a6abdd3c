import type { State } from '../action/states.ts'
import { ofProposal, withSafeguards } from '../card/proposal.ts'
import { addressValue } from '../card/values.ts'
import { type Details, getReview, move, Overtaken } from '../journal/transitions.ts'
import { drawnCards } from '../prompts/drawn.ts'
import { announceChange } from '../store/changes.ts'
import { boundOf, isWalletBound, mandateOf, type Review } from '../store/review.ts'
import { rebind } from './again.ts'
import { askAheadOfAction } from './ahead.ts'
import { withBinding } from './binding.ts'
import { type Drawn, drawAction, drawMessage } from './cards.ts'
import { type Case, openCase, openSetting } from './case.ts'
import { actionStages, checksOf, messageStages, runChecks, type Stages } from './checks.ts'
import { coapprovalStages, drawCoapproval } from './coapproval.ts'
import { refuse } from './endings.ts'
import { journalled, toRefusal } from './faults.ts'
import { defer } from './inbox/defer.ts'
import { ApproversWanted, approversAgree, needsPasskey } from './safeguards.ts'

const named = ({ review, bound }: Case) => ({ [review.subject.kind]: bound })

/** What the journal is told of each stage. */
async function detailsOf(subject: Case, state: State): Promise<Details> {
  if (state === 'bound') return named(subject)
  const { block, decoders, tokens } = subject.trace
  if (state === 'allowed')
    return { policy_version: subject.bound.policy_version, tokens, ...(subject.kind === 'message' && { decoders }) }
  const simulated = subject.kind === 'coapproval' ? await subject.inner() : subject
  if (simulated?.kind !== 'action') return { decoders }
  const [{ simulation }, { statements }] = await Promise.all([simulated.evidence(), simulated.consensus()])
  return { block, decoders, simulation, witnesses: statements }
}

async function completed(subject: Case, drawn: Drawn): Promise<Drawn> {
  const mandate = mandateOf(subject.review)
  const [countersigned, wantsPasskey, directory] = await Promise.all([
    approversAgree(subject),
    needsPasskey(subject),
    subject.directory(),
  ])
  const approvers = (countersigned?.approvals ?? []).map(({ approver }) => addressValue({ directory }, approver))
  return {
    ...drawn,
    card: withSafeguards(mandate ? ofProposal(drawn.card, mandate) : drawn.card, approvers, wantsPasskey),
  }
}

async function pass<Of extends Case>(subject: Of, stages: Stages<Of>, draw: (subject: Of) => Promise<Drawn>) {
  const { id, hash, subject: bound, state: resumedAt } = subject.review
  // A worker that stopped half way runs every check again, and journals only the states that are new.
  const reached = stages.findIndex(([state]) => state === resumedAt)
  for (const [index, [state, checks]] of stages.entries()) {
    await runChecks(checks, subject)
    if (index <= reached) continue
    const patch = { hash, subject: bound, ...(state === 'allowed' && (await completed(subject, await draw(subject)))) }
    if (patch.card) drawnCards.set(id, patch.card)
    const details = await detailsOf(subject, state)
    // The scheduler looks again when this work ends. A submitted action's window opens once it is bound.
    const manner = state === 'bound' && !isWalletBound(subject.review) ? 'relaxed' : 'quiet'
    await journalled(async (writer) => move(writer, await getReview(writer, id), state, patch, details), manner)
  }
}

async function check(subject: Case): Promise<void> {
  if (subject.kind === 'coapproval') return pass(subject, coapprovalStages, drawCoapproval)
  try {
    if (subject.kind === 'message') return await pass(subject, messageStages, drawMessage)
    askAheadOfAction(subject)
    await pass(subject, actionStages, drawAction)
  } catch (error) {
    if (!(error instanceof ApproversWanted) || !isWalletBound(subject.review)) throw error
    await defer(subject)
  }
}

async function drawAgain<Of extends Case>(subject: Of, stages: Stages<Of>, draw: (subject: Of) => Promise<Drawn>) {
  await runChecks(checksOf(stages), subject)
  drawnCards.set(subject.review.id, (await completed(subject, await draw(subject))).card)
}

/** For a card that is open, and that this worker has not drawn itself. */
export async function redraw(review: Review): Promise<void> {
  try {
    const subject = openCase(review)
    if (subject.kind === 'action') await drawAgain(subject, actionStages, drawAction)
    if (subject.kind === 'message') await drawAgain(subject, messageStages, drawMessage)
    if (subject.kind === 'coapproval') await drawAgain(subject, coapprovalStages, drawCoapproval)
    announceChange()
  } catch (error) {
    await refuse(review, toRefusal(error))
  }
}

/** Takes a review through its checks, to `allowed` with its card, or to a refusal. */
export async function examine(review: Review): Promise<void> {
  const setting = openSetting(review)
  let binding: Details | undefined
  try {
    const subject = openCase(await withBinding(setting, review), setting)
    // A binding of the wallet's own that is refused before `bound` is in no other entry.
    if (!boundOf(review)) binding = { review_hash: subject.review.hash, ...named(subject) }
    await check(subject)
  } catch (error) {
    if (error instanceof Overtaken) return
    const refusal = toRefusal(error)
    const trace = { ...setting.trace, binding }
    if (!(await rebind(review, refusal, trace).catch(() => false))) await refuse(review, refusal, trace)
  }
}
