import { Refusal } from '../action/refusal.ts'
import { z } from '../action/zod.ts'
import { type Policy, policySchema, withoutSecrets } from '../policy/document.ts'
import type { Reader, Writer } from '../store/database.ts'
import { commit } from './commit.ts'
import { setAside } from './damaged.ts'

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

export async function putPolicy(writer: Writer, document: Policy): Promise<void> {
  await loadPolicy(writer).catch(() => setAside(writer, 'policy'))
  await writer.objectStore('records').put({ version: 1, document }, 'policy')
}

export function setPolicy(policy: Policy): Promise<void> {
  return commit({ event: 'policy_set', policy: withoutSecrets(policy) }, async (writer) => {
    await putPolicy(writer, policy)
    return 'all'
  })
}
