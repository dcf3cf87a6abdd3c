import { type Address, type Hex, numberToHex, zeroHash } from 'viem'
import { type Asset, permit2Address } from '../../core/action/asset.ts'
import { anyCaseAddress, bytes32 } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import type { Block } from '../rpc/blocks.ts'
import { askAll, type Network, valuesOf } from '../rpc/network.ts'
import { logSchema } from '../rpc/receipts.ts'
import { allowanceEvents, loggedCandidates } from '../simulate/allowances.ts'
import { erc1155Events, nftTransfers, topicOf } from '../simulate/logs.ts'

// What the chain's logs say that the account has allowed. RPCs limit their range, so they may show only a part.

/**
 * An allowance that may stand. Any contract can log an approval in the account's name, so a lead from a log keeps its
 * transaction as `loggedBy` until the sender is known, and is `isForeign` if that was not the account.
 * A permit that nobody has used yet shows nowhere on the chain, and `isSigned`.
 */
export type Lead = { asset: Asset; spender: Address; loggedBy?: Hex; isForeign?: boolean; isSigned?: boolean }

export type Searcher = { network: Network; block: Block; account: Address }

/** The commonest limits on the blocks of one eth_getLogs. */
const ranges = [Number.POSITIVE_INFINITY, 10_000, 1000, 10]
const patienceMs = 2000

const minedLogs = z.array(logSchema.extend({ transactionHash: bytes32 }))

/** Gives what `work` has found if it is quick. It goes on otherwise, so that the next search can use what it stores. */
export const inTime = <Value>(work: Promise<Value>) =>
  Promise.race([work, new Promise<undefined>((resolve) => setTimeout(() => resolve(undefined), patienceMs))])

/** The logs since block `from`, or else those of the widest range that an RPC serves. */
async function logsSince({ network, block }: Searcher, filter: object, from = 0) {
  for (const first of new Set(ranges.map((range) => Math.max(from, block.number + 1 - range)))) {
    const params = [{ ...filter, fromBlock: numberToHex(first), toBlock: numberToHex(block.number) }]
    const served = valuesOf(await askAll(network, 'eth_getLogs', params, minedLogs, { isOptional: true }))
    if (served.length > 0) return { logs: served.flat(), isWhole: first === from }
  }
  return { logs: [], isWhole: false }
}

export async function loggedLeads(searcher: Searcher, from: number) {
  const { logs, isWhole } = await logsSince(searcher, { topics: [allowanceEvents, topicOf(searcher.account)] }, from)
  // An approval of nothing is no lead, and anyone can make some honest tokens log one.
  const raising = logs.filter(({ data, topics }) => data !== zeroHash && topics[2] !== zeroHash)
  const leads = raising.flatMap((log) =>
    loggedCandidates([log], searcher.account).flatMap(({ permit2, ...lead }): Lead[] => {
      if (permit2) return permit2 === permit2Address ? [lead] : []
      return [{ ...lead, loggedBy: log.transactionHash }]
    }),
  )
  return { leads, isWhole }
}

/** The ERC-1155 tokens that the account has received from these collections, newest first. */
export async function receivedIn(searcher: Searcher, collections: Address[]) {
  const filter = { address: collections, topics: [erc1155Events, null, null, topicOf(searcher.account)] }
  const { logs = [], isWhole = false } = (await inTime(logsSince(searcher, filter))) ?? {}
  return { assets: [...new Set(logs.flatMap(nftTransfers).map(({ asset }) => asset))].reverse(), isWhole }
}

/** Settles who sent the transaction that logged the lead. It stays as it is if no RPC knows. */
export async function withSender({ network, account }: Searcher, lead: Lead): Promise<Lead> {
  const { loggedBy, ...rest } = lead
  const sent = z.object({ from: anyCaseAddress })
  const senders = valuesOf(await askAll(network, 'eth_getTransactionByHash', [loggedBy], sent))
  if (senders.some(({ from }) => from === account)) return rest
  return senders.length > 0 ? { ...lead, isForeign: true } : lead
}

const doubtOf = ({ loggedBy, isForeign }: Lead) => (isForeign ? 2 : loggedBy ? 1 : 0)

/** One lead for each allowance, the least doubtful first. Of two for one allowance, that is kept which says more. */
export function merged(leads: Lead[]): Lead[] {
  const foreign = new Set(leads.filter(({ isForeign }) => isForeign).map(({ loggedBy }) => loggedBy))
  const best = new Map<string, Lead>()
  const judged = leads.map((lead) => (foreign.has(lead.loggedBy) ? { ...lead, isForeign: true } : lead))
  for (const lead of judged.sort((a, b) => doubtOf(a) - doubtOf(b)))
    if (!best.has(lead.asset + lead.spender)) best.set(lead.asset + lead.spender, lead)
  return [...best.values()]
}
