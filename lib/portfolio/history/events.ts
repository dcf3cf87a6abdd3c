import { type Address, checksumAddress, type Hex, zeroAddress } from 'viem'
import { isNativeTransferLog } from '../../chain/rpc/chain.ts'
import { wordOf } from '../../chain/rpc/tokens.ts'
import { allowanceEvents, loggedCandidates } from '../../chain/simulate/allowances.ts'
import { addressIn, erc1155Events, nftTransfers, topicOf, transferTopic } from '../../chain/simulate/logs.ts'
import { isUnlimited, permit2Address, toAsset } from '../../core/action/asset.ts'
import { bytes, bytes32, uint64 } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import type { Approval, Transfer } from './store.ts'

// Which logs are about an account, and what each says.

/** A filter cannot ask for the account in any position, so there is one for each position that it can have. */
export function topicFilters(account: Address) {
  const topic = topicOf(account)
  return [
    [[transferTopic, ...erc1155Events], null, topic],
    [[transferTopic, ...allowanceEvents], topic],
    [erc1155Events, null, null, topic],
  ]
}

export const minedLogSchema = z.object({
  // It gets its checksum only if the log is kept, because a flood of them would keep the worker busy.
  address: bytes.refine((hex) => hex.length === 42),
  topics: z.array(bytes32),
  data: bytes,
  blockNumber: uint64,
  blockTimestamp: uint64.nullish(),
  transactionHash: bytes32,
  logIndex: uint64,
  removed: z.boolean().nullish(),
})

export type MinedLog = z.output<typeof minedLogSchema>

/** One TransferBatch can name any number of ids. */
const maxBatch = 200

function movesIn(log: MinedLog) {
  const [event, from, to, id] = log.topics
  const amount = wordOf(log.data)
  if (event !== transferTopic || id) return nftTransfers(log).slice(0, maxBatch)
  if (!from || !to || amount === undefined) return []
  const asset = isNativeTransferLog(log) ? ('native' as const) : toAsset('erc20', log.address)
  return [{ asset, from: addressIn(from), to: addressIn(to), amount }]
}

export function transfersIn(log: MinedLog, account: Address): Transfer[] {
  // Arbitrum's nodes give a time of zero.
  const time = log.blockTimestamp || undefined
  const place = { block: log.blockNumber, transaction: log.transactionHash, index: log.logIndex, time }
  return movesIn(log).flatMap(({ asset, from, to, amount }) => [
    ...(from === account ? [{ ...place, asset, amount, flow: 'out' as const, party: to }] : []),
    ...(to === account ? [{ ...place, asset, amount, flow: 'in' as const, party: from }] : []),
  ])
}

/** A revocation is left out, and removes no earlier approval: a reorg could undo it, and a live read will show it. */
export function approvalsIn(log: MinedLog, account: Address): Approval[] {
  const address = checksumAddress(log.address as Hex)
  const amount = wordOf(log.data) ?? 0n
  return loggedCandidates([{ ...log, address }], account).flatMap(({ asset, spender, permit2 }) => {
    const isRevocation = spender === zeroAddress || (amount === 0n && !asset.includes('/'))
    if (isRevocation || (permit2 && permit2 !== permit2Address)) return []
    const isOperator = /^erc721:\w+$/.test(asset)
    const place = { block: log.blockNumber, transaction: log.transactionHash }
    return [{ ...place, asset, spender, isUnlimited: isOperator || isUnlimited(amount) }]
  })
}
