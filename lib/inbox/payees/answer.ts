import { nameOfAgent } from '../../core/action/agent.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { now } from '../../platform/clock.ts'
import { type Reader, read, write } from '../../storage/database.ts'
import { append } from '../../storage/journal/journal.ts'
import {
  aboutRequest,
  endRequest,
  expiryOf,
  settleRequest,
  waitingPayeeRequests,
} from '../../storage/payee-requests.ts'
import type { BookEntry, PayeeRequestRow } from '../../storage/schema.ts'
import { accessOf } from '../../storage/settings/agents.ts'
import { advanceVersion } from '../../storage/settings/commit.ts'

// How a request for a payee ends: by the owner's answer, or because it has lost its point.

async function endingOf(reader: Reader, row: PayeeRequestRow) {
  const { requester, chainId, address } = row
  if (await reader.objectStore('book').getKey([chainId, address]))
    return { state: 'accepted', cause: 'Its address was added to the address book in another way.' } as const
  if (expiryOf(row) <= now()) return { state: 'expired', cause: 'It waited for seven days.' } as const
  const { chains } = await accessOf(reader, nameOfAgent(requester))
  if (chains.some(({ id }) => id === chainId)) return undefined
  return { state: 'expired', cause: 'Its agent may not use its chain any more.' } as const
}

async function waitingRequest(reader: Reader, id: string): Promise<PayeeRequestRow | undefined> {
  const row = await reader.objectStore('payeeRequests').get(id)
  return row?.state === 'waiting' ? row : undefined
}

/** Ends the requests that can no longer be accepted, and returns when each of the others expires. */
export async function tendPayeeRequests(): Promise<number[]> {
  const expiries: number[] = []
  for (const row of await read(waitingPayeeRequests)) {
    const ending = await read((reader) => endingOf(reader, row))
    if (!ending) expiries.push(expiryOf(row))
    else {
      await write(async (writer) => {
        if (await waitingRequest(writer, row.id)) await endRequest(writer, row, ending.state, ending.cause)
      })
    }
  }
  return expiries
}

type Acceptance = Pick<PayeeRequestRow, 'id' | 'chainId' | 'address' | 'name'>

/** The page repeats the address that it showed, so that a passkey's answer covers that address, and not only an id. */
export function acceptPayee({ id, chainId, address, name }: Acceptance): Promise<void> {
  return write(async (writer) => {
    const row = await waitingRequest(writer, id)
    if (row?.address !== address || row.chainId !== chainId) throw invalidParams('This request is no longer waiting.')
    const ending = await endingOf(writer, row)
    if (ending) throw invalidParams(`This request has ended. ${ending.cause}`)
    const { requester } = row
    const entry: BookEntry = { chain_id: chainId, address, name, payments_only: true, asked_by: requester }
    await writer.objectStore('book').put(entry)
    await advanceVersion(writer, [chainId])
    await settleRequest(writer, { ...row, name }, 'accepted')
    await append(writer, { event: 'payee_accepted', requester, entries: [entry] })
  })
}

export function rejectPayee(id: string): Promise<void> {
  return write(async (writer) => {
    const row = await waitingRequest(writer, id)
    if (!row) return
    await settleRequest(writer, row, 'rejected')
    await append(writer, { event: 'payee_rejected', ...aboutRequest(row) })
  })
}
