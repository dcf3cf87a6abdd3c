import { setTimeout as pause } from 'node:timers/promises'
import { stateGroupOf } from '../../core/action/listing.ts'
import { codes, RpcError } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'
import type { Status } from '../../sdk/index.ts'
import { cautionFields, withCautions } from './cautions.ts'
import { nextStepAfter, nextStepsOnceSigned, watchOnlyStep } from './results.ts'
import { hashOf, proposalHash, tool } from './tool.ts'

/** Clients commonly give up on a tool after a minute. */
export const maxWaitSeconds = 45

const awaitingOwner =
  'The owner has not approved it yet. Tell the person, or wait again. Do not propose it a second time.'
export const awaitingApprovers =
  "It waits for the owner's second approvers, and then for the owner. That can take hours: do not propose it again."
const awaitingSignature =
  'The owner approved it, but it is not signed yet. On a hardware signer that can take minutes, and it can still be declined or expire. Wait again, and do not propose it a second time.'
const awaitingMining = 'The owner approved it, and it is not mined yet. Wait again.'

export function nextStepFor(status: Status): string {
  return stateGroupOf(status.state) === 'waiting' ? withCautions(stepByState(status), status) : stepByState(status)
}

function stepByState({ state, reason, rule, carried_out, watch_only }: Status): string {
  if (rule === 'max_slippage_bps')
    return 'The price improved, which left its minimum further off than the policy allows. Nothing was sent. You may propose it again, under the same intent_id.'
  if (state === 'blocked') return `The wallet refused it, and nothing was sent. ${nextStepAfter('BLOCK', reason)}`
  if (state === 'awaiting_approvers') return awaitingApprovers
  if (state === 'rejected') return 'The owner said no. Stop, and do not propose it again unless the person asks.'
  if (reason === 'CANCELLED') return 'It was cancelled, and nothing was sent.'
  if (reason === 'SUPERSEDED')
    return 'A newer request under its intent_id ended it. Follow that one, unless it was refused: then nothing is waiting.'
  if (state === 'expired') return `Nothing was sent. ${nextStepAfter('EXPIRE', reason)}`
  if (carried_out === 'yes')
    return 'Done: it was sped up, and mined as the transaction in replaced_by. Do not propose it again.'
  if (state === 'failed') return nextStepsOnceSigned[carried_out ?? 'unknown']
  if (reason === 'OUTSIDE_BOUNDS') return 'It was mined, but did not end as approved. Stop, and tell the person.'
  if (state === 'reconciled') return 'Done: it was mined, and its outcome was checked against what the owner approved.'
  if (state === 'confirmed') return 'It was mined and succeeded. The wallet has yet to measure the outcome.'
  if (state === 'signed' || state === 'submitted') return awaitingMining
  if (watch_only) return watchOnlyStep
  return state === 'approved' ? awaitingSignature : awaitingOwner
}

/** If the browser has just closed, the bridge waits for it to restart, which is longer than an MCP client waits. */
async function giveUpAfter(ms: number): Promise<never> {
  await pause(ms, undefined, { ref: false })
  throw new RpcError(codes.disconnected, 'The wallet stopped answering. The browser may have been closed.')
}

const withNextStep = (status: Status) => ({ ...status, ...cautionFields(status), next_step: nextStepFor(status) })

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
    const until = ({ watch_only }: Status) => watch_only === true
    const waiting = client.waitForStatus(hashOf(proposal_hash), { until, timeoutMs, intervalMs: 500, signal })
    return withNextStep(await Promise.race([waiting, giveUpAfter((maxWaitSeconds + 10) * 1000)]))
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
    // If the proposal was signed before it could be cancelled, its status is a better answer than the error.
    if (cancelled.status === 'rejected' && status.transaction_hashes.length === 0) throw cancelled.reason
    return withNextStep(status)
  },
)

export const statusTools = { wait_for_status: waitForStatus, cancel_proposal: cancelProposal }
