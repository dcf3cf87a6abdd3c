import { numberToHex } from 'viem'
import { isLocal } from '../../chain/rpc/chain.ts'
import { askFirst, type Network } from '../../chain/rpc/network.ts'
import { readReply } from '../../chain/rpc/reply.ts'
import { bytes32, uint64 } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import type { ChainView } from '../chain-view.ts'
import { upTo } from './spans.ts'
import { emptyHistory, type History, type Mark } from './store.ts'

const markSchema = z.object({ number: uint64, hash: bytes32, timestamp: uint64 }).nullable()

/** It is null if the RPC has no such block, and undefined if none answers. */
export async function markAt(network: Network, number: number): Promise<Mark | null | undefined> {
  const reply = readReply(await askFirst(network, 'eth_getBlockByNumber', [numberToHex(number), false]), markSchema)
  return reply.status === 'ok' ? reply.value : undefined
}

/** An RPC that is further behind the last look than this serves a chain that was started anew. */
const maxLag = 10_000

/** Undefined if the RPCs cannot say just now. */
async function isCanonical({ network, block }: ChainView, mark: Mark): Promise<boolean | undefined> {
  if (mark.number > block.number)
    return isLocal(network.chain) || mark.number - block.number > maxLag ? false : undefined
  const found = mark.number === block.number ? block : await markAt(network, mark.number)
  return found ? found.hash === mark.hash : undefined
}

/** The history without what a reorg has undone. `isSure` is false if its newest block could not be checked. */
export async function afterReorgs(view: ChainView, history: History): Promise<{ history: History; isSure: boolean }> {
  const { head, base, narrow } = history
  const stands = !head || (await isCanonical(view, head))
  if (stands !== false) return { history, isSure: stands === true }
  if (!base || !(await isCanonical(view, base))) return { history: emptyHistory(), isSure: true }
  const isKept = ({ block }: { block: number }) => block <= base.number
  // Approvals stay, because each may stand for an older one too, and is only a reason for a live read.
  const rewound = {
    ...history,
    head: base,
    spans: upTo(history.spans, base.number),
    narrow: { ...narrow, spans: upTo(narrow.spans, base.number) },
    transfers: history.transfers.filter(isKept),
    nfts: history.nfts.filter(isKept),
  }
  return { history: rewound, isSure: true }
}
