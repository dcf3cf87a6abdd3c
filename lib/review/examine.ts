import type { State } from '../action/states.ts'
import { type Details, getReview, move, Overtaken } from '../journal/transitions.ts'
import type { Review } from '../store/review.ts'
import { rebind } from './again.ts'
import { withBinding } from './binding.ts'
import { type Drawn, drawAction, drawMessage } from './cards.ts'
import { type Case, openCase, openSetting } from './case.ts'
import { actionStages, messageStages, runChecks, type Stages } from './checks.ts'
import { refuse } from './endings.ts'
import { journalled, toRefusal } from './faults.ts'

/** What the journal is told of each stage. */
async function detailsOf(subject: Case, state: State): Promise<Details> {
  if (state === 'bound') return { [subject.kind]: subject.bound }
  if (state === 'allowed') return { policy_version: subject.bound.policy_version }
  if (subject.kind !== 'action') return {}
  const [{ simulation, readings }, { statements }] = await Promise.all([subject.evidence(), subject.consensus()])
  return { simulation, witnesses: statements, decoders: readings.map(({ source }) => source) }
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

/** Takes a review through its checks, to `allowed` with its card, or to a refusal. */
export async function examine(review: Review): Promise<void> {
  try {
    const setting = openSetting(review)
    const subject = openCase(await withBinding(setting, review), setting)
    await (subject.kind === 'action'
      ? pass(subject, actionStages, drawAction)
      : pass(subject, messageStages, drawMessage))
  } catch (error) {
    if (error instanceof Overtaken) return
    const refusal = toRefusal(error)
    if (!(await rebind(review, refusal).catch(() => false))) await refuse(review, refusal)
  }
}
