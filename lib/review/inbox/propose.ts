import type { Hex } from 'viem'
import { hashProposal } from '../../action/hash.ts'
import type { Notes } from '../../action/notes.ts'
import { maxProposalSeconds, type Proposal } from '../../action/proposal.ts'
import { outcomes, Refusal } from '../../action/refusal.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { append } from '../../journal/journal.ts'
import { notifyOfProposal } from '../../prompts/toolbar.ts'
import { nowSeconds } from '../../store/clock.ts'
import { type Reader, read, type Writer, withDuty } from '../../store/database.ts'
import { isUndecided } from '../../store/review.ts'
import { openSetting, type Setting } from '../case.ts'
import { end, refusalEntry, tellOwner } from '../endings.ts'
import { journalled, toRefusal } from '../faults.ts'
import { countBytes, countRefusal, noteCutOff, requireInboxRoom, requireRoom } from '../limits.ts'
import { type Asker, requireConnected, requireCurrentChain, requireUnusedIntent } from '../standing.ts'
import { superseded, supersedeProposals } from './endings.ts'
import { putInInbox } from './filing.ts'
import { filingsOf, isLive, listLive, wasSigned } from './progress.ts'
import { type Trial, tryOut } from './trial.ts'

type Proposing = { asker: Asker; proposal: Proposal; hash: Hex; notes: Notes }

const isFiled = async (reader: Reader, requester: string, hash: Hex) =>
  (await filingsOf(reader, requester, hash)).some((each) => isLive(each) || wasSigned(each))

/** Ends what the proposal revises. False if it is already filed or signed, and nothing is left to do. */
async function makeWay(writer: Writer, { asker, proposal, hash }: Proposing): Promise<boolean> {
  const { requester, intentId } = asker
  if (await isFiled(writer, requester, hash)) return false
  if (proposal.requester === requester) {
    await supersedeProposals(writer, requester, intentId)
    for (const review of (await withDuty(writer, 'review')).filter(isUndecided)) {
      if (review.requester === requester && review.intentId === intentId)
        await end(writer, review, superseded().toJSON())
    }
  }
  const waiting = (await listLive(writer)).filter(({ filed }) => filed.requester === requester)
  await requireInboxRoom(writer, requester, waiting.length)
  return true
}

/** What the database alone can tell is checked again, since the trial took time. */
async function file(writer: Writer, proposing: Proposing, trial: Trial): Promise<boolean> {
  if (!(await makeWay(writer, proposing))) return false
  const { asker, proposal, hash, notes } = proposing
  await requireConnected(writer, asker)
  await requireCurrentChain(writer, asker)
  await requireUnusedIntent(writer, asker)
  // A hash that has once expired stays so, whatever the clock says now.
  const earlier = (await filingsOf(writer, asker.requester, hash)).map(({ filed }) => filed.refusal)
  const expiry = earlier.find((refusal) => refusal?.reason === 'EXPIRED')
  if (expiry) throw new Refusal('EXPIRED', expiry.message)

  await putInInbox(writer, { petition: { proposal }, notes, ...trial })
  return true
}

async function recordRefusal(writer: Writer, { trace }: Setting, proposing: Proposing, refusal: Refusal) {
  const { asker, proposal, hash: proposal_hash, notes } = proposing
  const { requester, intentId: intent_id, chainId: chain_id, account } = asker
  // Requests made together all found room when they came in.
  await requireRoom(writer, requester, 0)
  const entry = { requester, intent_id, proposal_hash, chain_id, account, proposal, notes, ...trace }
  const why = await refusalEntry(writer, chain_id, refusal.toJSON())
  await countBytes(writer, requester, await append(writer, { event: 'propose_refused', ...entry, ...why }))
  await countRefusal(writer, requester)
}

async function tryAndFile(proposing: Proposing): Promise<void> {
  const { asker, proposal } = proposing
  const setting = openSetting(asker)
  try {
    // Asked without writing, so that a full disk does not refuse a proposal that stands.
    if (await read((reader) => isFiled(reader, asker.requester, proposing.hash))) return
    if (!(await journalled((writer) => makeWay(writer, proposing)))) return
    const trial = await tryOut(setting, proposal).catch((error) => Promise.reject(toRefusal(error)))
    if (await journalled((writer) => file(writer, proposing, trial), 'strict')) await notifyOfProposal(asker.requester)
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    const told = await journalled((writer) => recordRefusal(writer, setting, proposing, error)).then(
      () => error,
      (fault) => (fault instanceof Refusal ? fault : Promise.reject(fault)),
    )
    const refusal = told.toJSON()
    if (outcomes[refusal.reason] === 'BLOCK') await tellOwner({ ...asker, id: crypto.randomUUID() }, refusal)
    throw told
  }
}

/** Puts a proposal in the inbox, if a trial binding of it passes the checks. Nothing here needs the wallet unlocked. */
export async function propose(asker: Asker, proposal: Proposal, notes: Notes): Promise<Hex> {
  if (proposal.deadline > nowSeconds() + maxProposalSeconds) {
    throw invalidParams('params[0].proposal.deadline: must be at most seven days off, in Unix seconds')
  }
  const hash = hashProposal(proposal)
  try {
    await tryAndFile({ asker, proposal, hash, notes })
    return hash
  } catch (error) {
    await noteCutOff(asker.requester, error)
    throw error
  }
}
