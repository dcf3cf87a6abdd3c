import { type Address, numberToHex, zeroAddress } from 'viem'
import { anyCaseAddress, bytes, bytes32, uint64, uint256 } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import { type Block, blockAt, nonceAt } from './blocks.ts'
import { agree, askAll, type Network, unavailable, valuesOf } from './network.ts'

// Finds transactions by their sender and nonce, since the same key may be in use in another wallet.

const transactionSchema = z.object({
  hash: bytes32,
  nonce: uint64,
  to: anyCaseAddress.nullish().transform((to) => to ?? zeroAddress),
  value: uint256,
  input: bytes,
  gasPrice: uint256.nullish(),
  maxFeePerGas: uint256.nullish(),
  maxPriorityFeePerGas: uint256.nullish(),
})

/** What each RPC gives as the account's next nonce, at whichever block is its newest. */
export async function latestNonces(network: Network, account: Address): Promise<number[]> {
  const answers = await askAll(network, 'eth_getTransactionCount', [account, 'latest'], uint64)
  if (valuesOf(answers).length === 0) throw unavailable(network.chain, "the account's nonce", answers)
  return valuesOf(answers)
}

export const pendingNonces = (network: Network, account: Address) =>
  askAll(network, 'eth_getTransactionCount', [account, 'pending'], uint64)

/**
 * The account's next nonce at `head`, if some RPC knows a transaction with it: one in its pool, or in a newer block.
 * RPCs' pools differ, so one is enough.
 */
export async function pooledNonce(network: Network, account: Address, head: Block): Promise<number | undefined> {
  const [pending, next] = await Promise.all([pendingNonces(network, account), nonceAt(network, account, head)])
  return valuesOf(pending).some((count) => count > next) ? next : undefined
}

/** The hash and fees of an unmined transaction. Neither method is standard, so many RPCs do not tell. */
export async function pooledTransaction(network: Network, account: Address, nonce: number) {
  const pool = z.object({ pending: z.record(z.string(), transactionSchema) }).transform(({ pending }) => pending[nonce])
  const answers = await Promise.all([
    askAll(network, 'eth_getTransactionBySenderAndNonce', [account, numberToHex(nonce)], transactionSchema),
    askAll(network, 'txpool_contentFrom', [account], pool),
  ])
  const found = valuesOf(answers.flat()).find((each) => each?.nonce === nonce)
  if (!found) return undefined
  const cap = found.maxFeePerGas ?? found.gasPrice ?? 0n
  return {
    hash: found.hash,
    fees: { max_fee_per_gas: cap, max_priority_fee_per_gas: found.maxPriorityFeePerGas ?? cap },
  }
}

/** The first block after `after` in which the nonce is used. It looks back in growing steps, as old state is pruned. */
async function blockUsing(network: Network, account: Address, nonce: number, after: number, head: Block) {
  let [free, used] = [after, head.number]
  for (let step = 1; used - free > 1; step *= 2) {
    const number = Math.max(used - step, Math.floor((free + used) / 2))
    const block = await blockAt(network, number)
    if (block && (await nonceAt(network, account, block)) > nonce) used = number
    else free = number
  }
  return used
}

/** The mined transaction with a nonce that was free at block `after`, and is used at `head`. */
export async function minedTransaction(network: Network, account: Address, nonce: number, after: number, head: Block) {
  const number = await blockUsing(network, account, nonce, after, head)
  // A block may hold transactions of a chain's own types, so only the account's are parsed whole.
  const isOwn = (each: unknown) => z.object({ from: anyCaseAddress }).safeParse(each).data?.from === account
  const ownCalls = z
    .object({ transactions: z.array(z.unknown()) })
    .transform(({ transactions }) => transactions.filter(isOwn))
    .pipe(z.array(transactionSchema.pick({ hash: true, nonce: true, to: true, value: true, input: true })))
  const answers = await askAll(network, 'eth_getBlockByNumber', [numberToHex(number), true], ownCalls, {
    mustExist: true,
  })
  const found = agree(network.chain, `the transactions of block ${number}`, answers).find(
    (each) => each.nonce === nonce,
  )
  return found && { hash: found.hash, blockNumber: number, target: found.to, value: found.value, calldata: found.input }
}
