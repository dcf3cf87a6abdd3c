import { contractOf, permit2Address } from '../../../core/action/asset.ts'
import { lowerHex } from '../../../core/action/primitives.ts'
import { type Step, sum } from '../../../core/action/simulation.ts'
import type { Log } from '../../rpc/receipts.ts'
import { nftTransfers } from '../logs.ts'
import type { MeasurementPlan } from '../measure.ts'
import { type Query, queryKey } from '../probe.ts'
import type { CallTrace } from '../witness.ts'
import type { Change } from './changes.ts'

// Picks out the changes that the card already shows as a balance, an NFT or an allowance.

/** What was measured of one call. `probe` is the trace of the probe that followed it. */
export type Measured = { plan: MeasurementPlan; step: Step; logs: Log[]; probe: CallTrace }

/**
 * A balance or an allowance is kept in the slot that its getter reads, whatever the token's layout, and even as shares.
 * A getter that reads two changed slots explains neither, so that a token cannot hide a record by reading it.
 */
function behindGetters(changes: Change[], { plan, step, probe }: Measured): Change[] {
  const readsBy = new Map(probe.frames.map(({ to, input, reads }) => [`${to}${input}`, reads]))
  function slotBehind(query: Query | undefined): Change[] {
    const reads = query && readsBy.get(queryKey(query).toLowerCase())
    const read = changes.filter(({ contract, slot }) => reads?.has(`${contract} ${slot}`))
    return read.length === 1 ? read.filter(({ newcomer, heldAccount }) => !newcomer && !heldAccount) : []
  }
  const balances = plan.balances
    .filter(({ holder }) => holder === plan.account)
    .filter(({ asset, holder }) => step.movements.some((moved) => moved.asset === asset && moved.holder === holder))
    .flatMap(({ query }) => slotBehind(query))
  const allowances = plan.allowances.flatMap(({ queries: [query], read }) => {
    const { asset, spender } = read([])
    const isShown = step.grants.some(
      (grant) => grant.spender === spender && contractOf(grant.asset) === contractOf(asset),
    )
    return slotBehind(query).filter(({ before, after }) => isShown || after < before)
  })
  return [...balances, ...allowances]
}

/** Many tokens log nothing when a spender uses its allowance, so no getter was asked. */
function spentAllowances(changes: Change[], { plan }: Measured): Change[] {
  const tokens = new Set(plan.balances.map(({ query }) => lowerHex(query.to)))
  return changes.filter(
    ({ contract, keys, callers, before, after }) =>
      tokens.has(contract) && after < before && keys.others.some((spender) => callers.includes(spender)),
  )
}

/** NFTs are measured by their logs, so their slots are known by shape: owners, the count, and entries by id or index. */
function behindNfts(changes: Change[], { plan: { account }, logs }: Measured): Change[] {
  const all = logs.flatMap(nftTransfers)
  const lastOwners = new Map(all.map(({ asset, to }) => [asset, lowerHex(to)]))
  const transfers = all.filter(({ from, to }) => from === account || to === account)
  return [...new Set(transfers.map(({ asset }) => contractOf(asset)))].flatMap((collection) => {
    const moved = transfers.filter(({ asset }) => contractOf(asset) === collection)
    const net = sum(
      moved.map(({ from, to, amount }) => (to === account ? amount : 0n) - (from === account ? amount : 0n)),
    )
    const newOwners = moved.map(({ asset }) => lastOwners.get(asset))
    function isExplained({ keys, heldAccount, holdsAccount, newcomer, before, after }: Change): boolean {
      // Each transfer explains one change of owner, so that it cannot also cover a change of the collection's own.
      if (newcomer) {
        const at = heldAccount ? newOwners.indexOf(newcomer) : -1
        if (at >= 0) newOwners.splice(at, 1)
        return at >= 0
      }
      if (keys.others.length > 0) return false
      // A count may share its slot with other fields, above its lowest 32 bits.
      return heldAccount || holdsAccount || keys.hashes > 1 || BigInt.asUintN(32, after - before - net) === 0n
    }
    return changes.filter((change) => change.contract === collection?.toLowerCase() && isExplained(change))
  })
}

export function unexplained(changes: Change[], measured: Measured): Change[] {
  const explained = new Set([behindGetters, spentAllowances, behindNfts].flatMap((find) => find(changes, measured)))
  // Permit2 keeps only allowances and nonces, and logs every allowance that rises, so that it is measured.
  return changes.filter((change) => !explained.has(change) && change.contract !== lowerHex(permit2Address))
}
