import type { Address } from 'viem'
import { nameOfAgent } from '../../core/action/agent.ts'
import { quote } from '../../core/action/parse.ts'
import type { PayeeRequestStatus } from '../../core/action/payee-request.ts'
import { codes, invalidParams, RpcError } from '../../core/action/rpc-error.ts'
import { isPlaceholder } from '../../core/decode/parties.ts'
import { now } from '../../platform/clock.ts'
import { notifyOfProposal } from '../../platform/toolbar.ts'
import { chainNotGranted } from '../../signing/checks/request.ts'
import { type Reader, read, type Writer } from '../../storage/database.ts'
import { append } from '../../storage/journal/journal.ts'
import { aboutRequest, expiryOf, payeeRequestsOf } from '../../storage/payee-requests.ts'
import { writeOrRefuse } from '../../storage/review-transitions.ts'
import type { PayeeRequestRow } from '../../storage/schema.ts'
import { accessOf } from '../../storage/settings/agents.ts'
import { loadDirectory } from '../../storage/settings/directory.ts'

// An agent's side of a request for a payee. Nothing here needs the wallet unlocked, or changes the address book.

/** An agent cannot withdraw a request, so this also bounds what it can add to the journal without the owner. */
const maxWaiting = 32
/** For this long, an agent that asks again is told of the rejection, and the owner is not asked again. */
const rejectionStandsMs = 24 * 3600_000

type Asked = Pick<PayeeRequestRow, 'requester' | 'chainId' | 'address' | 'name' | 'note'>

function statusOf(row: PayeeRequestRow): PayeeRequestStatus {
  const { state, chainId: chain_id, address, name, note } = row
  const expires_at = state === 'waiting' ? Math.floor(expiryOf(row) / 1000) : undefined
  return { state, chain_id, address, name, note, expires_at }
}

export const listPayeeRequests = async (requester: string) =>
  (await read((reader) => payeeRequestsOf(reader, requester))).map(statusOf)

const stillAnswers = ({ state, endedAt = 0 }: PayeeRequestRow) =>
  state === 'waiting' || (state === 'rejected' && endedAt + rejectionStandsMs > now())

async function earlierAnswer(reader: Reader, { requester, chainId, address }: Asked) {
  const entry = await reader.objectStore('book').get([chainId, address])
  if (entry) return { state: 'accepted' as const, chain_id: chainId, address, name: entry.name }
  const earlier = (await payeeRequestsOf(reader, requester)).find(
    (row) => row.chainId === chainId && row.address === address && stillAnswers(row),
  )
  return earlier && statusOf(earlier)
}

/** The agent's name for a listed token or contract would replace its true one on every card. */
async function requirePayable(chainId: number, address: Address): Promise<void> {
  if (isPlaceholder(address))
    throw invalidParams(`Nobody holds the key of ${address}, so a payment to it would be lost.`)
  const listing = (await loadDirectory(chainId)).get(address)
  if (listing?.source !== 'token' && listing?.source !== 'contract') return
  const what = `the listed ${listing.source} ${quote(listing.name)}`
  throw invalidParams(`${address} is ${what}, and a payment to it is usually lost. Check the payee's own address.`)
}

async function store(writer: Writer, asked: Asked): Promise<PayeeRequestStatus> {
  const { requester, chainId, note } = asked
  const earlier = await earlierAnswer(writer, asked)
  if (earlier) return earlier
  const { chains } = await accessOf(writer, nameOfAgent(requester))
  if (!chains.some(({ id }) => id === chainId)) throw chainNotGranted(requester, chainId)
  if ((await payeeRequestsOf(writer, requester)).filter(({ state }) => state === 'waiting').length >= maxWaiting) {
    const message = `${maxWaiting} requests for payees are already waiting. Ask again when the owner has answered one.`
    throw new RpcError(codes.limitExceeded, message)
  }
  const row: PayeeRequestRow = { ...asked, version: 1, id: crypto.randomUUID(), state: 'waiting', askedAt: now() }
  await writer.objectStore('payeeRequests').put(row)
  await append(writer, { event: 'payee_requested', ...aboutRequest(row), notes: { explanation: note } })
  return statusOf(row)
}

/** A repeat joins the first request and changes nothing in it, so that the owner accepts what they have read. */
export async function requestPayee(asked: Asked): Promise<PayeeRequestStatus> {
  const earlier = await read((reader) => earlierAnswer(reader, asked))
  if (earlier) return earlier
  await requirePayable(asked.chainId, asked.address)
  const status = await writeOrRefuse((writer) => store(writer, asked), 'strict')
  await notifyOfProposal(asked.requester, 'A request for a payee is waiting')
  return status
}
