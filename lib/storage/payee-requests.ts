import type { PayeeRequestState } from '../core/action/payee-request.ts'
import { now } from '../platform/clock.ts'
import type { Reader, Writer } from './database.ts'
import { append } from './journal/journal.ts'
import type { PayeeRequestRow } from './schema.ts'

// The payees that agents have asked for. A request that has ended stays for a while, so that its agent can learn how.

const lifetimeMs = 7 * 24 * 3600_000
const maxEnded = 64

const oldestFirst = (rows: PayeeRequestRow[]) => rows.sort((a, b) => a.askedAt - b.askedAt)

export const payeeRequestsOf = async (reader: Reader, requester: string) =>
  oldestFirst(await reader.objectStore('payeeRequests').index('requester').getAll(requester))

export const waitingPayeeRequests = async (reader: Reader) =>
  oldestFirst(await reader.objectStore('payeeRequests').index('state').getAll('waiting'))

export const expiryOf = ({ askedAt }: PayeeRequestRow) => askedAt + lifetimeMs

/** How a journal entry names a request. The name is the agent's word. */
export const aboutRequest = ({ requester, chainId, address, name }: PayeeRequestRow) => ({
  requester,
  payee: { chain_id: chainId, address, name },
})

/** It also forgets the agent's requests that ended long ago, and the oldest of too many. */
export async function settleRequest(writer: Writer, row: PayeeRequestRow, state: PayeeRequestState): Promise<void> {
  const store = writer.objectStore('payeeRequests')
  await store.put({ ...row, state, endedAt: now() })
  const ended = (await payeeRequestsOf(writer, row.requester)).flatMap(({ id, endedAt }) =>
    endedAt === undefined ? [] : { id, endedAt },
  )
  ended.sort((a, b) => b.endedAt - a.endedAt)
  const stale = ended.filter(({ endedAt }, index) => index >= maxEnded || endedAt + lifetimeMs < now())
  await Promise.all(stale.map(({ id }) => store.delete(id)))
}

/** Ends a request that the owner has not answered. */
export async function endRequest(writer: Writer, row: PayeeRequestRow, state: PayeeRequestState, cause: string) {
  await settleRequest(writer, row, state)
  await append(writer, { event: 'payee_request_ended', ...aboutRequest(row), cause })
}

/** Another agent may be paired under the same name, and must inherit none of them. */
export async function forgetRequestsOf(writer: Writer, requester: string): Promise<void> {
  for (const row of await payeeRequestsOf(writer, requester)) {
    await writer.objectStore('payeeRequests').delete(row.id)
    if (row.state === 'waiting')
      await append(writer, { event: 'payee_request_ended', ...aboutRequest(row), cause: 'Its agent was revoked.' })
  }
}
