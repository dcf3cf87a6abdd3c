import { setTimeout as pause } from 'node:timers/promises'
import { codes, RpcError } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'
import type { Status } from '../../sdk/index.ts'
import { hashOf, proposalHash } from './fields.ts'
import { nextStepAfter } from './results.ts'
import { tool } from './tool.ts'

/** Clients commonly give up on a tool after a minute. */
const maxWaitSeconds = 45

const awaited = 'The owner has not approved it yet. Tell the person, or wait again. Do not propose it a second time.'
const underWay = 'The owner approved it, and it is not mined yet. Wait again.'

function meaningOf({ state, reason, rule, replaced_by }: Status): string {
  if (rule === 'max_slippage_bps')
    return 'The price improved, which left its minimum further off than the policy allows. Nothing was sent. You may propose it again, under the same intent_id.'
  if (state === 'blocked') return `The wallet refused it, and nothing was sent. ${nextStepAfter('BLOCK', reason)}`
  if (state === 'awaiting_approvers')
    return "It waits for the owner's second approvers, and then for the owner. That can take hours: do not propose it again."
  if (state === 'rejected') return 'The owner said no. Stop, and do not propose it again unless the person asks.'
  if (reason === 'CANCELLED') return 'It was cancelled, and nothing was sent.'
  if (reason === 'SUPERSEDED')
    return 'A newer request under its intent_id ended it. Follow that one, unless it was refused: then nothing is waiting.'
  if (state === 'expired') return `Nothing was sent. ${nextStepAfter('EXPIRE', reason)}`
  if (replaced_by?.kind === 'speed_up')
    return 'The owner sped up one call of it, which was mined as another transaction. Stop, and tell the person.'
  if (state === 'failed')
    return 'It was signed, but did not succeed in full. Stop, and tell the person. Do not propose it again.'
  if (reason === 'OUTSIDE_BOUNDS') return 'It was mined, but did not end as approved. Stop, and tell the person.'
  if (state === 'reconciled') return 'Done: it was mined, and its outcome was checked against what the owner approved.'
  if (state === 'confirmed') return 'It was mined and succeeded. The wallet has yet to measure the outcome.'
  return ['approved', 'signed', 'submitted'].includes(state) ? underWay : awaited
}

/** A request to a browser that has just closed waits for it to come back, for longer than a client would. */
async function giveUpAfter(ms: number): Promise<never> {
  await pause(ms, undefined, { ref: false })
  throw new RpcError(codes.disconnected, 'The wallet stopped answering. The browser may have been closed.')
}

const described = (status: Status) => ({ ...status, next_step: meaningOf(status) })

const waitForStatus = tool(
  {
    title: 'Wait for a proposal',
    description:
      'Waits until a proposal has been carried out or has ended, or until the timeout, and says where it stands. The owner may be away for hours.',
    isReadOnly: true,
  },
  {
    proposal_hash: proposalHash,
    timeout_seconds: z.int().min(0).default(20).describe(`0 answers at once. It waits at most ${maxWaitSeconds}`),
  },
  async ({ client }, { proposal_hash, timeout_seconds }, signal) => {
    const timeoutMs = Math.min(timeout_seconds, maxWaitSeconds) * 1000
    const waiting = client.waitForStatus(hashOf(proposal_hash), { timeoutMs, intervalMs: 500, signal })
    return described(await Promise.race([waiting, giveUpAfter((maxWaitSeconds + 10) * 1000)]))
  },
)

const cancelProposal = tool(
  {
    title: 'Cancel a proposal',
    description: 'Withdraws a proposal of yours that has not been signed.',
    isReadOnly: false,
  },
  { proposal_hash: proposalHash },
  async ({ client }, { proposal_hash }) => {
    const [cancelled] = await Promise.allSettled([client.cancel(hashOf(proposal_hash))])
    const status = await client.getStatus(hashOf(proposal_hash))
    // For one that was signed first, what became of it is the answer.
    if (cancelled.status === 'rejected' && status.transaction_hashes.length === 0) throw cancelled.reason
    return described(status)
  },
)

export const followingTools = { wait_for_status: waitForStatus, cancel_proposal: cancelProposal }
