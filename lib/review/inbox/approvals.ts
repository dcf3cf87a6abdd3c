import type { Address } from 'viem'
import { invalidParams } from '../../action/rpc-error.ts'
import { recordProposal } from '../../journal/proposals.ts'
import { possibleSignatures, writeRequest } from '../../policy/petition-file.ts'
import { type Approval, shortfall } from '../../policy/safeguards.ts'
import { signerOf } from '../../policy/signatures.ts'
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

function whyNoneCounts({ account, stake }: Filed, signers: Address[], own: Address[], text: string): string {
  if (stake && signers.includes(account))
    return 'This signature is by the account itself, which cannot be its approver.'
  if (!stake && signers.some((signer) => own.includes(signer))) {
    return 'This signature is by an account of this wallet, which cannot loosen its own rule.'
  }
  if (text.includes('primaryType'))
    return 'This is the request, with no approval of it. Add what an approver sent back.'
  if (signers.length === 0) return 'There is no signature in this. One is 0x and 130 hex digits.'
  // A signature of anything else recovers to an address at random, so the two cases cannot be told apart.
  return 'This signature is not by one of the approvers, or is for another request. Check who signed, and what.'
}

/** Adds each signature in `text` that a listed approver made of this request, and passes over the rest. */
export function addApprovals(id: string, text: string): Promise<{ added: number; missing: number }> {
  const signatures = possibleSignatures(text)
  return journalled(async (writer) => {
    const live = await stillLive(writer, id)
    if (!live || lapseOf(live.filed)) throw notWaiting()
    const demands = await demandsOf(writer, live.filed)
    if (demands.length === 0) throw invalidParams('This request needs no approvers.')
    const found = signatures.flatMap((signature): Approval[] => {
      const approver = signerOf(live.filed.hash, signature)
      return approver ? [{ approver, signature }] : []
    })
    const listed = found.filter(({ approver }) => demands.some(({ addresses }) => addresses.includes(approver)))
    if (listed.length === 0) {
      const signers = found.map(({ approver }) => approver)
      throw invalidParams(whyNoneCounts(live.filed, signers, await ownAddresses(writer), text))
    }
    let filed = await noteDemands(writer, live.filed)
    for (const approval of listed) {
      if (filed.approvals.some(({ approver }) => approver === approval.approver)) continue
      filed = { ...filed, approvals: [...filed.approvals, approval] }
      await recordProposal(writer, filed, 'approval_added', approval)
    }
    const added = filed.approvals.length - live.filed.approvals.length
    if (added === 0) throw invalidParams('This approver has signed already, and counts once.')
    return { added, missing: shortfall(demands, filed.approvals) }
  }, 'strict')
}
