import type { Address } from 'viem'
import { invalidParams } from '../core/action/rpc-error.ts'
import { readRequest, writeApproval } from '../core/policy/approval-file.ts'
import { hashApprovalRequest, requestTermsOf, typedDataOf } from '../core/policy/approval-request.ts'
import { readPolicyFile } from '../core/policy/file.ts'
import { loadCoapprovals } from '../keys/signatures.ts'
import { isReleased } from '../signing/outcome.ts'
import { queueAsOwner } from '../signing/owner-requests.ts'
import { read } from '../storage/database.ts'
import { isWatched, listAccounts } from '../storage/vault.ts'

// This wallet as the approver of another wallet's request. The request goes through the pipeline like any other, so it
// is hashed, decoded and simulated here, and nothing that the other wallet says about it is trusted.

export async function requestCoapproval(text: string, account: Address): Promise<string> {
  const { request, notes } = readRequest(text)
  const { chainId, account: theirs } = requestTermsOf(request)
  const approver = (await read(listAccounts)).find(({ address }) => address === account)
  if (!approver) throw invalidParams(`${account} is not an account of this wallet.`)
  if (isWatched(approver))
    throw invalidParams('That account is watch-only, so it cannot approve. Choose one that has a key or a device.')
  if (account === theirs && !('change' in request)) {
    throw invalidParams('This request is from that very account, which cannot be its own approver.')
  }
  if ('change' in request) for (const side of ['before', 'after'] as const) readPolicyFile(request.change[side])
  const payload = { scheme: 'eip712' as const, typedData: typedDataOf(request), dropped: [] }
  return queueAsOwner({ chainId, account }, { kind: 'message', payload, cosigns: request }, notes)
}

/** The latest approvals that this wallet gave, newest first, each as the text to send back. */
export async function listCoapprovals() {
  const signatures = [...(await loadCoapprovals())].reverse()
  const reviews = await read((reader) => Promise.all(signatures.map(([id]) => reader.objectStore('reviews').get(id))))
  return signatures.flatMap(([id, signature], index) => {
    const review = reviews[index]
    if (!review || !isReleased(review) || review.subject.kind !== 'message' || !review.subject.cosigns) return []
    const { account, deadline } = requestTermsOf(review.subject.cosigns)
    const text = writeApproval(hashApprovalRequest(review.subject.cosigns), { approver: review.account, signature })
    const { title = '', rows = [] } = review.card ?? {}
    return [{ id, title, rows, account, deadline, signedAt: review.signedAt, text }]
  })
}
