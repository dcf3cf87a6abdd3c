import type { Address, Hex } from 'viem'
import type { Asset } from '../../core/action/asset.ts'
import { z } from '../../core/action/zod.ts'
import { portfolioCache } from '../../storage/portfolio-cache.ts'

// What logs have shown of one account on one chain. Any contract can log anything, so all of it is a claim.

// These were parsed when they came from an RPC, and checking thousands of checksums again would slow every list.
const text = <Type extends string>() => z.custom<Type>((value) => typeof value === 'string')
const [address, hash, asset] = [text<Address>(), text<Hex>(), text<Asset>()]

const logged = z.object({
  asset,
  block: z.number(),
  transaction: hash,
  /** Who sent the transaction, which no contract can forge. It is absent until asked, and null if no RPC knows. */
  sender: address.nullish(),
})

const transferSchema = logged.extend({
  /** The log's place in its block. The transfers of one TransferBatch share it. */
  index: z.number(),
  flow: z.enum(['in', 'out']),
  party: address,
  amount: z.bigint(),
  /** Unix seconds. Older nodes give no time with a log. */
  time: z.number().optional(),
  isSignedHere: z.boolean().optional(),
})

const approvalSchema = logged.extend({ spender: address, isUnlimited: z.boolean() })

/** Ranges of blocks, both ends included, newest first. No two touch. */
const spansSchema = z.array(z.tuple([z.number(), z.number()]))
const markSchema = z.object({ number: z.number(), hash, timestamp: z.number() })

const historySchema = z.object({
  /** The blocks whose logs were read for every contract. */
  spans: spansSchema,
  /** The blocks that were read only for these contracts, from RPCs that demand a list of them. */
  narrow: z.object({ contracts: z.array(address), spans: spansSchema }),
  /** The newest block at the last look, and one well below it. Their hashes show a reorg, and how deep it went. */
  head: markSchema.optional(),
  base: markSchema.optional(),
  /** The block back to which every block was read. */
  oldest: markSchema.optional(),
  /** How many blocks to ask for at once, if the account has more logs than an RPC gives in one answer. */
  stride: z.number().optional(),
  /** Blocks that alone have more of the account's logs than an RPC gives. */
  skipped: z.array(z.number()),
  /** Why the last look stopped, if not for its budget. `isFinal`: the RPCs have nothing older to give. */
  obstacle: z.object({ cause: z.string(), isFinal: z.boolean() }).optional(),
  /** Whether the chain logs transfers of its native asset (EIP-7708). */
  logsNative: z.boolean(),
  /** The lists that have been cut to their limits. */
  cut: z.array(z.enum(['logs', 'transfers', 'dust', 'approvals', 'claims', 'nfts'])),
  transfers: z.array(transferSchema),
  /** Allowances that may still stand. Only a live read can tell. */
  approvals: z.array(approvalSchema),
  /** The latest receipt of each NFT, which outlasts its entry in `transfers`. */
  nfts: z.array(transferSchema),
  /** What the contracts that are on no list say of themselves. */
  tokens: z.record(z.string(), z.object({ symbol: z.string().optional(), decimals: z.number().optional() })),
})

export type History = z.output<typeof historySchema>
export type Transfer = z.output<typeof transferSchema>
export type Approval = z.output<typeof approvalSchema>
export type Mark = z.output<typeof markSchema>

export const histories = portfolioCache('history', 1, historySchema)

export const emptyHistory = (): History => ({
  spans: [],
  narrow: { contracts: [], spans: [] },
  skipped: [],
  logsNative: false,
  cut: [],
  transfers: [],
  approvals: [],
  nfts: [],
  tokens: {},
})
