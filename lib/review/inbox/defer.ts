import { maxFeeOf } from '../../action/action.ts'
import { maxProposalSeconds, proposalOf } from '../../action/proposal.ts'
import { Refusal } from '../../action/refusal.ts'
import { RpcError } from '../../action/rpc-error.ts'
import { smaller } from '../../action/simulation.ts'
import { summaryOf } from '../../card/proposal.ts'
import { flatten } from '../../decode/reading.ts'
import { getReview } from '../../journal/transitions.ts'
import { feeCapOn } from '../../policy/comparison.ts'
import type { Petition } from '../../policy/petition.ts'
import { notifyOfProposal } from '../../prompts/toolbar.ts'
import { nowSeconds } from '../../store/clock.ts'
import type { Writer } from '../../store/database.ts'
import { mandateOf, type Review } from '../../store/review.ts'
import { drawAction, drawMessage } from '../cards.ts'
import type { ActionCase, MessageCase } from '../case.ts'
import { end, refuse } from '../endings.ts'
import { journalled } from '../faults.ts'
import { requireInboxRoom } from '../limits.ts'
import { stakeOf } from '../safeguards.ts'
import { stillLive } from './endings.ts'
import { noteDemands, putInInbox } from './filing.ts'
import { listLive } from './progress.ts'

// What the wallet bound, and the policy wants approvers for, waits for them in the inbox.

/** Gas may cost more by the time that they have signed. */
const feeRoom = 3n

/** The payload's own deadline, if it comes before the inbox's. */
function deadlineOf(own: bigint[]): number {
  const now = BigInt(nowSeconds())
  return Number(own.filter((each) => each > now).reduce(smaller, now + BigInt(maxProposalSeconds)))
}

async function petitionOf(subject: ActionCase | MessageCase): Promise<Petition> {
  if (subject.kind === 'message') {
    const { deadline } = await subject.reading()
    return {
      message: { ...subject.bound, expires_at: deadlineOf(deadline ? [deadline] : []) },
      payload: subject.payload,
    }
  }
  const fields = (await subject.readings()).flatMap(flatten).flatMap((reading) => reading.fields)
  const deadlines = fields.flatMap(({ label, value }) =>
    value.type === 'time' && /deadline$/i.test(label) ? [value.seconds] : [],
  )
  const roomy = feeRoom * (maxFeeOf(subject.bound) + (await subject.dataFee()))
  const cap = feeCapOn((await subject.rules()).max_fee, subject.review.chainId)
  const max_fee = cap === undefined ? roomy : smaller(roomy, BigInt(cap))
  return { proposal: proposalOf(subject.bound, { max_fee, deadline: deadlineOf(deadlines) }) }
}

/** A page that was reloaded asks for its signature again, and must not lose the approvals collected for it. */
async function findSameMessage(writer: Writer, review: Review, petition: Petition): Promise<string | undefined> {
  if (!('message' in petition)) return undefined
  for (const { filed } of await listLive(writer)) {
    const isSameAsker = (['requester', 'chainId', 'account'] as const).every((key) => filed[key] === review[key])
    const held = isSameAsker ? (await writer.objectStore('enclosures').get(filed.id))?.petition : undefined
    if (held && 'message' in held && held.message.digest === petition.message.digest) return filed.id
  }
  return undefined
}

async function requireRoomFor(writer: Writer, requester: string): Promise<void> {
  const waiting = (await listLive(writer)).filter(({ filed }) => filed.requester === requester)
  try {
    await requireInboxRoom(writer, requester, waiting.length)
  } catch (error) {
    if (!(error instanceof RpcError)) throw error
    throw new Refusal('POLICY_DENIED', `This needs approvers, and cannot wait for them. ${error.message}`, {
      rule: 'approvers',
    })
  }
}

/** The policy has come to want approvers since it was filed, or the ones that signed no longer count. */
async function sendBack(subject: ActionCase | MessageCase, id: string): Promise<void> {
  const stake = await stakeOf(subject)
  await journalled(async (writer) => {
    const live = await stillLive(writer, id)
    if (live) await noteDemands(writer, { ...live.filed, stake })
  })
  await refuse(subject.review, new Refusal('POLICY_CHANGED', 'It needs more approvers before it can be signed.'))
}

export async function defer(subject: ActionCase | MessageCase): Promise<void> {
  const mandate = mandateOf(subject.review)
  if (mandate) return sendBack(subject, mandate.id)
  const [petition, stake, { card }] = await Promise.all([
    petitionOf(subject),
    stakeOf(subject),
    subject.kind === 'action' ? drawAction(subject) : drawMessage(subject),
  ])
  const { id, requester, notes } = subject.review
  await journalled(async (writer) => {
    const review = await getReview(writer, id)
    let deferredTo = await findSameMessage(writer, review, petition)
    if (!deferredTo) await requireRoomFor(writer, requester)
    deferredTo ??= (await putInInbox(writer, { petition, notes, stake, summary: summaryOf(card) })).id
    const moved = new Refusal('SUPERSEDED', 'It went to the inbox, to wait for approvers.')
    await end(writer, { ...review, deferredTo }, moved.toJSON(), true, { successor: deferredTo })
  }, 'strict')
  await notifyOfProposal(requester)
}
