import type { Address, Hex } from 'viem'
import { invalidParams } from '../../action/rpc-error.ts'
import { recordProposal } from '../../journal/proposals.ts'
import { readSignatures, writeRequest } from '../../policy/petition-file.ts'
import { type Approval, shortfall, signerOf } from '../../policy/safeguards.ts'
import { ownAddresses } from '../../settings/policy.ts'
import { read } from '../../store/database.ts'
import type { Filed } from '../../store/filed.ts'
import { journalled } from '../faults.ts'
import { lapseOf, stillLive } from './endings.ts'
import { demandsOf, noteDemands } from './filing.ts'

const notWaiting = () => invalidParams('This request is no longer waiting, so approvals of it count for nothing.')

export async function requestText(id: string): Promise<string> {
  const enclosure = await read((reader) => reader.objectStore('enclosures').get(id))
  if (!enclosure) throw notWaiting()
  return writeRequest(enclosure.petition, enclosure.notes)
}

function approvalIn({ hash, account, stake }: Filed, listed: Address[], own: Address[], signature: Hex): Approval {
  const approver = signerOf(hash, signature)
  if (approver && listed.includes(approver)) return { approver, signature }
  if (stake && approver === account)
    throw invalidParams('This signature is by the account itself, which cannot be its approver.')
  if (approver && !stake && own.includes(approver))
    throw invalidParams('This signature is by an account of this wallet, which cannot loosen its own rule.')
  // A signature of anything else recovers to an address at random, so the two cases cannot be told apart.
  throw invalidParams(
    'This signature is not by one of the approvers, or is for another request. Nothing was added. Check who signed, and what.',
  )
}

/** All of the signatures in `text` are added, or none. */
export function addApprovals(id: string, text: string): Promise<{ added: number; missing: number }> {
  const signatures = readSignatures(text)
  return journalled(async (writer) => {
    const live = await stillLive(writer, id)
    if (!live || lapseOf(live.filed)) throw notWaiting()
    const demands = await demandsOf(writer, live.filed)
    if (demands.length === 0) throw invalidParams('This request needs no approvers.')
    const listed = demands.flatMap(({ addresses }) => addresses)
    const own = await ownAddresses(writer)
    let filed = await noteDemands(writer, live.filed)
    for (const approval of signatures.map((signature) => approvalIn(live.filed, listed, own, signature))) {
      if (filed.approvals.some(({ approver }) => approver === approval.approver)) continue
      filed = { ...filed, approvals: [...filed.approvals, approval] }
      await recordProposal(writer, filed, 'approval_added', approval)
    }
    const added = filed.approvals.length - live.filed.approvals.length
    if (added === 0) throw invalidParams('This approver has signed already, and counts once.')
    return { added, missing: shortfall(demands, filed.approvals) }
  }, 'strict')
}
