import { parse } from '../../core/action/parse.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { exceptionCard } from '../../core/card/exception-card.ts'
import { policySchema } from '../../core/policy/document.ts'
import { listNotices } from '../../signing/queue/notices.ts'
import { read } from '../../storage/database.ts'
import { addMissingToBook, displayName } from '../../storage/settings/book.ts'
import { policyVersion } from '../../storage/settings/commit.ts'
import { loadPolicy, setPolicy } from '../../storage/settings/policy.ts'
import { changesBetween } from '../../storage/settings/policy-assets.ts'
import { latestVersion } from '../../storage/settings/policy-history.ts'

// What a denial offers. It is read from the stored refusal, so that a page cannot substitute anything else.

type RefusalId = { requester: string; id: string }

const noticeOf = async ({ requester, id }: RefusalId) =>
  (await listNotices(requester)).find((notice) => notice.id === id)

/** An exception fits only the settings that the request was denied under, so there is none once they have changed. */
async function offeredBy({ requester, id }: RefusalId) {
  const { exception } = (await noticeOf({ requester, id })) ?? {}
  if (!exception) return undefined
  const [before, replaces, version] = await read((reader) =>
    Promise.all([loadPolicy(reader), latestVersion(reader), policyVersion(reader, exception.chainId)]),
  )
  const requesters = { ...before.requesters, [requester]: { ...before.requesters?.[requester], ...exception.rules } }
  const policy = version === exception.policyVersion && policySchema.safeParse({ ...before, requesters }).data
  return policy ? { before, policy, replaces, rules: exception.rules } : undefined
}

export async function describeException(refusal: RefusalId) {
  const offer = await offeredBy(refusal)
  return offer ? exceptionCard(offer.rules, await changesBetween(offer.before, offer.policy)) : null
}

export async function makeException(refusal: RefusalId): Promise<void> {
  const offer = await offeredBy(refusal)
  if (!offer) throw invalidParams('This refusal offers no exception, or your settings have changed since. Ask again.')
  await setPolicy(offer, { mayLoosen: true })
}

/** `names` are in the order of the offer's entries. */
export async function addAddresses({ names, ...refusal }: RefusalId & { names: string[] }): Promise<void> {
  const { addresses } = (await noticeOf(refusal)) ?? {}
  if (!addresses) throw invalidParams('This refusal names no address that could be added.')
  await addMissingToBook(
    addresses.entries.map(({ address }, index) => ({
      chain_id: addresses.chainId,
      address,
      name: parse(displayName, names[index] ?? '', `The name of ${address}`),
    })),
  )
}
