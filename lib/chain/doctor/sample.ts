import { numberToHex, toFunctionSelector } from 'viem'
import { anyCaseAddress, bytes, bytes32, uint64 } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import { type Block, headOf, nextBlockTime } from '../rpc/blocks.ts'
import { askAll, type Network, valuesOf } from '../rpc/network.ts'

// The doctor has no account, so it borrows its examples from transactions that others have just had mined.

const transactionSchema = z.object({
  hash: bytes32,
  from: anyCaseAddress,
  to: anyCaseAddress.nullish(),
  input: bytes,
  type: uint64.default(0),
})
export type SampleTransaction = z.output<typeof transactionSchema>

const blockSchema = z.object({ transactions: z.array(transactionSchema.optional().catch(undefined)) })

/** Higher types are a rollup's own deposits and bookkeeping. */
const lastEthereumType = 4
/** The newest blocks come last, because a backend that is behind has no receipts of them. */
const depths = [3, 4, 2, 1, 0, 5, 6, 7]

/** The users' transactions of one recent block. It is empty on a quiet chain. */
export async function recentTransactions(network: Network, head: Block): Promise<SampleTransaction[]> {
  for (const depth of depths.filter((each) => each <= head.number)) {
    const params = [numberToHex(head.number - depth), true]
    const [block] = valuesOf(await askAll(network, 'eth_getBlockByNumber', params, blockSchema))
    if (!block) break
    const found = block.transactions.flatMap((each) => (each && each.type <= lastEthereumType ? [each] : []))
    if (found.length > 0) return found
  }
  return []
}

const tokenSelectors = ['transfer(address,uint256)', 'approve(address,uint256)'].map((each) => toFunctionSelector(each))

export const isTokenCall = ({ input }: SampleTransaction) => tokenSelectors.some((each) => input.startsWith(each))

/** The newest block, ready to be simulated on. Each trial pins its own, since some RPCs keep state for seconds only. */
export async function pinHead(network: Network): Promise<Block> {
  const now = Math.floor(Date.now() / 1000)
  const head = await headOf(network, now)
  return { ...head, next: { time: await nextBlockTime(network, head, now) } }
}
