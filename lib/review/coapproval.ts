import type { Address } from 'viem'
import { hashMessage } from '../action/hash.ts'
import { Refusal } from '../action/refusal.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { coapprovalCard, looseningShown } from '../card/coapproval.ts'
import { payloadDigest } from '../decode/payload.ts'
import { readPolicyFile } from '../policy/file.ts'
import { hashPetition, particularsOf, typedDataOf } from '../policy/petition.ts'
import { readRequest, writeApproval } from '../policy/petition-file.ts'
import { changesBetween } from '../settings/policy-assets.ts'
import { read, startingWith } from '../store/database.ts'
import { requireAccount } from '../vault/accounts.ts'
import { requireVault } from '../vault/record.ts'
import { contextOf, type Drawn, drawAction, drawMessage } from './cards.ts'
import type { CoapprovalCase } from './case.ts'
import { domainIsOnChain, messageIsBound, readingChecks, runChecks, type Stages } from './checks.ts'
import { policyAllows } from './judgement.ts'
import { queueAsOwner } from './owner-request.ts'
import { needsPasskey } from './safeguards.ts'
import { owner } from './standing.ts'

// Approving for another wallet. Its request is believed in nothing: it is hashed, decoded and simulated here.

export async function requestCoapproval(text: string, account: Address): Promise<string> {
  const { petition, notes } = readRequest(text)
  const { chainId, account: theirs } = particularsOf(petition)
  requireAccount(await read(requireVault), account)
  if (account === theirs && !('change' in petition)) {
    throw invalidParams('This request is from that very account, which cannot be its own approver.')
  }
  if ('change' in petition) for (const side of ['before', 'after'] as const) readPolicyFile(petition.change[side])
  const payload = { scheme: 'eip712' as const, typedData: typedDataOf(petition), dropped: [] }
  return queueAsOwner({ chainId, account }, { kind: 'message', payload, cosigns: petition }, notes)
}

async function isWhole({ petition, bound, inner }: CoapprovalCase): Promise<void> {
  const hasItsPayload = !('message' in petition) || payloadDigest(petition.payload) === petition.message.digest
  if (!hasItsPayload || hashPetition(petition) !== bound.digest) {
    throw new Refusal('HASH_MISMATCH', 'The request holds another message than the one that it asks you to approve.')
  }
  const subject = 'message' in petition ? await inner() : undefined
  if (subject?.kind === 'message') domainIsOnChain(subject)
}

async function passesAsOurOwn({ inner }: CoapprovalCase): Promise<void> {
  const subject = await inner()
  if (subject?.kind === 'action') await runChecks(readingChecks, subject)
  if (subject?.kind === 'message') await subject.reading()
}

async function ourPolicyAllows({ inner }: CoapprovalCase): Promise<void> {
  const subject = await inner()
  if (subject) await policyAllows(subject)
}

export const coapprovalStages: Stages<CoapprovalCase> = [
  ['bound', [...messageIsBound, isWhole]],
  ['simulated', [passesAsOurOwn]],
  ['allowed', [ourPolicyAllows, needsPasskey]],
]

async function drawInner({ inner, petition }: CoapprovalCase) {
  if ('change' in petition) {
    const { before, after } = petition.change
    return { card: looseningShown(await changesBetween(readPolicyFile(before), readPolicyFile(after))), terms: [] }
  }
  const subject = await inner()
  if (!subject) throw new Error('The request holds nothing to draw.')
  return subject.kind === 'action' ? drawAction(subject) : drawMessage(subject)
}

/** It leaves out the parties and grants: they are the other wallet's, and vouch for nothing here. */
export async function drawCoapproval(subject: CoapprovalCase): Promise<Drawn> {
  const { petition, bound: message, review } = subject
  const context = await contextOf(subject, subject.head, [], [])
  const { card: shown, terms } = await drawInner(subject)
  const dossier = { petition, message, reviewHash: hashMessage(message), notes: review.notes, shown }
  return { card: coapprovalCard(context, dossier), terms }
}

const maxListed = 10

/** The latest approvals that this wallet gave, to be sent back. */
export function listCoapprovals() {
  return read(async (reader) => {
    const shown = reader.objectStore('reviews').index('shown')
    const given = []
    for await (const { value } of shown.iterate(startingWith(owner, 'message'), 'prev')) {
      const { id, subject, signature, account: approver, card, signedAt } = value
      if (subject.kind !== 'message' || !subject.cosigns || !signature) continue
      const { account, deadline } = particularsOf(subject.cosigns)
      const text = writeApproval(hashPetition(subject.cosigns), { approver, signature })
      if (given.push({ id, title: card?.title ?? '', account, deadline, signedAt, text }) === maxListed) break
    }
    return given
  })
}
