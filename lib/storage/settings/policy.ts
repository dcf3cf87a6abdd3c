import type { Address } from 'viem'
import { Refusal } from '../../core/action/refusal.ts'
import { codes, invalidParams, RpcError } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'
import { needsPassword } from '../../core/policy/comparison.ts'
import { type Policy, policySchema, withoutSecrets } from '../../core/policy/document.ts'
import { defaultPolicy } from '../../core/policy/edits.ts'
import { type Approval, type ApproverQuorum, quorumsToLoosen, shortfall } from '../../core/policy/safeguards.ts'
import type { Reader, Writer } from '../database.ts'
import { isWatched, loadVault } from '../vault.ts'
import { commit } from './commit.ts'
import { setAside } from './damaged.ts'
import { addVersion, latestVersion, listVersions } from './policy-history.ts'

const storedPolicy = z.strictObject({ version: z.literal(1), document: policySchema })

/** Throws if the policy is unreadable. There is no fallback, because an older or default policy might allow more. */
export async function loadPolicy(reader: Reader): Promise<Policy> {
  try {
    return storedPolicy.parse(await reader.objectStore('records').get('policy')).document
  } catch {
    const message = "The owner's policy cannot be read. Nothing is signed until the owner restores it."
    throw new Refusal('POLICY_UNAVAILABLE', message)
  }
}

export const policyIfReadable = (reader: Reader) => loadPolicy(reader).catch(() => null)

/** Falls back to the last readable version, so that damaging the policy is no way to escape its `approvers` rule. */
export async function lastPolicy(reader: Reader): Promise<Policy> {
  return (await policyIfReadable(reader)) ?? (await listVersions(reader))[0]?.policy ?? defaultPolicy
}

/** The accounts that the wallet signs for, past and present. */
export async function ownAddresses(reader: Reader): Promise<Address[]> {
  const loaded = await loadVault(reader)
  return loaded.state === 'present'
    ? [
        ...loaded.vault.accounts.filter((each) => !isWatched(each)).map(({ address }) => address),
        ...loaded.vault.former,
      ]
    : []
}

/** The approver quorums that must sign before `policy` can replace the current policy. */
export async function quorumsToReplace(reader: Reader, policy: Policy): Promise<ApproverQuorum[]> {
  return quorumsToLoosen(await lastPolicy(reader), policy, await ownAddresses(reader))
}

/** Every new policy is stored here. The caller must have verified `approvals` as signatures of this exact change. */
export async function putPolicy(writer: Writer, document: Policy, approvals: Approval[] = []): Promise<void> {
  const missing = shortfall(await quorumsToReplace(writer, document), approvals)
  if (missing > 0) {
    const message = `This loosens the approvers rule, so ${missing} more of those approvers must sign the change first.`
    throw new Refusal('POLICY_DENIED', message, { rule: 'approvers' })
  }
  await loadPolicy(writer).catch(() => setAside(writer, 'policy'))
  await writer.objectStore('records').put({ version: 1, document }, 'policy')
  await addVersion(writer, document)
}

/** `replaces` is the number of the saved version that the owner compared the new policy with. */
type PolicyEdit = { policy: Policy; replaces?: number }

/** Compares the policies in the transaction that saves, so that the current policy cannot change in between. */
export function setPolicy({ policy, replaces }: PolicyEdit, { mayLoosen }: { mayLoosen: boolean }): Promise<void> {
  return commit({ event: 'policy_set', policy: withoutSecrets(policy) }, async (writer) => {
    if (replaces !== undefined && replaces !== (await latestVersion(writer))) {
      throw invalidParams('The policy was changed elsewhere meanwhile, so nothing was saved. Review the changes again.')
    }
    if (!mayLoosen && needsPassword(await policyIfReadable(writer), policy)) {
      const message = 'This loosens the policy or changes its approvers, so it needs your password.'
      throw new RpcError(codes.unauthorized, message)
    }
    await putPolicy(writer, policy)
    return 'all'
  })
}
