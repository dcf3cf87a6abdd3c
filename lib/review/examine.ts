import type { State } from '../action/states.ts'
import { ofProposal } from '../card/proposal.ts'
import { type Details, getReview, move, Overtaken } from '../journal/transitions.ts'
import { boundOf, mandateOf, type Review } from '../store/review.ts'
import { rebind } from './again.ts'
import { askAheadOfAction } from './ahead.ts'
import { withBinding } from './binding.ts'
import { type Drawn, drawAction, drawMessage } from './cards.ts'
import { type ActionCase, type Case, openCase, openSetting } from './case.ts'
import { actionStages, messageStages, runChecks, type Stages } from './checks.ts'
import { refuse } from './endings.ts'
import { journalled, toRefusal } from './faults.ts'

/** What the journal is told of each stage. */
async function detailsOf(subject: Case, state: State): Promise<Details> {
  if (state === 'bound') return { [subject.kind]: subject.bound }
  const { block, decoders, tokens } = subject.trace
  if (state === 'allowed')
    return { policy_version: subject.bound.policy_version, tokens, ...(subject.kind === 'message' && { decoders }) }
  if (subject.kind !== 'action') return {}
  const [{ simulation }, { statements }] = await Promise.all([subject.evidence(), subject.consensus()])
  return { block, decoders, simulation, witnesses: statements }
}

async function pass<Of extends Case>(subject: Of, stages: Stages<Of>, draw: (subject: Of) => Promise<Drawn>) {
  const { id, hash, subject: bound, state: resumedAt } = subject.review
  // A worker that stopped half way runs every check again, and journals only the states that are new.
  const reached = stages.findIndex(([state]) => state === resumedAt)
  for (const [index, [state, checks]] of stages.entries()) {
    await runChecks(checks, subject)
    if (index <= reached) continue
    const patch = { hash, subject: bound, ...(state === 'allowed' && (await draw(subject))) }
    const details = await detailsOf(subject, state)
    await journalled(async (writer) => move(writer, await getReview(writer, id), state, patch, details))
  }
}

async function drawAnyAction(subject: ActionCase): Promise<Drawn> {
  const [drawn, mandate] = [await drawAction(subject), mandateOf(subject.review)]
  return mandate && drawn.card ? { ...drawn, card: ofProposal(drawn.card, mandate) } : drawn
}

/** Takes a review through its checks, to `allowed` with its card, or to a refusal. */
export async function examine(review: Review): Promise<void> {
  const setting = openSetting(review)
  let binding: Details | undefined
  try {
    const subject = openCase(await withBinding(setting, review), setting)
    // A binding of the wallet's own that is refused before `bound` is in no other entry.
    if (!boundOf(review)) binding = { review_hash: subject.review.hash, [subject.kind]: subject.bound }
    if (subject.kind === 'action') askAheadOfAction(subject)
    await (subject.kind === 'action'
      ? pass(subject, actionStages, drawAnyAction)
      : pass(subject, messageStages, drawMessage))
  } catch (error) {
    if (error instanceof Overtaken) return
    const refusal = toRefusal(error)
    const trace = { ...setting.trace, binding }
    if (!(await rebind(review, refusal, trace).catch(() => false))) await refuse(review, refusal, trace)
  }
}
