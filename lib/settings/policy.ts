import type { Address } from 'viem'
import { Refusal } from '../action/refusal.ts'
import { codes, invalidParams, RpcError } from '../action/rpc-error.ts'
import { z } from '../action/zod.ts'
import { needsPassword } from '../policy/comparison.ts'
import { type Policy, policySchema, withoutSecrets } from '../policy/document.ts'
import { defaultPolicy } from '../policy/edits.ts'
import { type Approval, type Demand, demandsToLoosen, shortfall } from '../policy/safeguards.ts'
import type { Reader, Writer } from '../store/database.ts'
import { loadVault } from '../vault/record.ts'
import { commit } from './commit.ts'
import { setAside } from './damaged.ts'
import { addVersion, latestVersion, listVersions } from './policy-history.ts'

const storedPolicy = z.strictObject({ version: z.literal(1), document: policySchema })

/** Check 6. Read afresh each time: there is no earlier policy and no default to fall back on. */
export async function loadPolicy(reader: Reader): Promise<Policy> {
  try {
    return storedPolicy.parse(await reader.objectStore('records').get('policy')).document
  } catch {
    throw new Refusal(
      'POLICY_UNAVAILABLE',
      "The owner's policy cannot be read. Nothing is signed until the owner restores it.",
    )
  }
}

export const policyIfReadable = (reader: Reader) => loadPolicy(reader).catch(() => null)

/** Damage must not be a way out of `approvers`, so the last version that can be read stands in for a damaged one. */
export async function lastPolicy(reader: Reader): Promise<Policy> {
  return (await policyIfReadable(reader)) ?? (await listVersions(reader))[0]?.policy ?? defaultPolicy
}

/** The wallet's accounts, past and present. */
export async function ownAddresses(reader: Reader): Promise<Address[]> {
  const loaded = await loadVault(reader)
  return loaded.state === 'present'
    ? [...loaded.vault.accounts.map(({ address }) => address), ...loaded.vault.former]
    : []
}

/** Whose signatures it takes to put this policy in force. */
export async function demandsToReplace(reader: Reader, policy: Policy): Promise<Demand[]> {
  return demandsToLoosen(await lastPolicy(reader), policy, await ownAddresses(reader))
}

/** Every new policy is stored here. `approvals` must have been verified as signatures of this very change. */
export async function putPolicy(writer: Writer, document: Policy, approvals: Approval[] = []): Promise<void> {
  const missing = shortfall(await demandsToReplace(writer, document), approvals)
  if (missing > 0) {
    const message = `This loosens the approvers rule, so ${missing} more of those approvers must sign the change first.`
    throw new Refusal('POLICY_DENIED', message, { rule: 'approvers' })
  }
  await loadPolicy(writer).catch(() => setAside(writer, 'policy'))
  await writer.objectStore('records').put({ version: 1, document }, 'policy')
  await addVersion(writer, document)
}

/** `replaces` is the version that the owner saw the changes against. */
type Saving = { policy: Policy; replaces?: number }

/** The comparison is in the transaction that saves, so that it is with the policy that is really replaced. */
export function setPolicy({ policy, replaces }: Saving, { mayLoosen }: { mayLoosen: boolean }): Promise<void> {
  return commit({ event: 'policy_set', policy: withoutSecrets(policy) }, async (writer) => {
    if (replaces !== undefined && replaces !== (await latestVersion(writer))) {
      throw invalidParams('The policy was changed elsewhere meanwhile, so nothing was saved. Review the changes again.')
    }
    if (!mayLoosen && needsPassword(await policyIfReadable(writer), policy)) {
      throw new RpcError(
        codes.unauthorized,
        'This loosens the policy or changes its approvers, so it needs your password.',
      )
    }
    await putPolicy(writer, policy)
    return 'all'
  })
}
