import { memoize } from '../../chain/rpc/memoize.ts'
import { payeeRequestCard } from '../../core/card/payee-request.ts'
import { read } from '../../storage/database.ts'
import { expiryOf, waitingPayeeRequests } from '../../storage/payee-requests.ts'
import type { PayeeRequestRow } from '../../storage/schema.ts'
import { chainName } from '../../storage/settings/chains.ts'
import { loadDirectory, loadKnownAddresses } from '../../storage/settings/directory.ts'

/** The waiting requests of every agent, oldest first. `deadline` is in Unix seconds. */
export async function payeeRequestsView() {
  const waiting = await read(waitingPayeeRequests)
  if (waiting.length === 0) return []
  const [known, directoryOf] = [await loadKnownAddresses(), memoize((id: number) => loadDirectory(id))]
  async function itemOf(row: PayeeRequestRow) {
    const { id, requester, chainId, address, name } = row
    const rivals = waiting.filter((each) => each.chainId === chainId)
    const card = payeeRequestCard({ ...known, directory: await directoryOf(chainId) }, row, rivals)
    const chain = await read((reader) => chainName(reader, chainId))
    return { id, requester, chainId, chain, address, name, deadline: Math.floor(expiryOf(row) / 1000), ...card }
  }
  return Promise.all(waiting.map(itemOf))
}
