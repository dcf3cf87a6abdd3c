import type { Address } from 'viem'
import type { Asset } from '../../../action/asset.ts'
import { largest } from '../../../action/simulation.ts'
import type { Checksum } from '../../abi.ts'
import type { CallInput } from '../../decoder.ts'
import { maxDepth } from '../../nested.ts'
import { opaque } from '../../reading.ts'

/** Offline, the sender has no address. */
export type Party = Address | undefined

/** How a router holds an amount: to a minimum that the requester chose, to the amount itself, or not at all. */
export type Check = 'minimum' | 'exact' | 'none'
type Output = { asset: Asset; least: bigint; check: Check }

/** `from` is the balance of the router that pays, and `asset` is absent for a wrapped token that it does not name. */
export type Payout = Omit<Output, 'asset'> & { asset?: Asset; to: Party; from?: Asset; flat?: boolean; share?: bigint }
type Pull = { asset: Asset; most: bigint; exact: boolean }

const maxSteps = 128

/** Shares are in parts of this. */
export const whole = 10n ** 18n
export const basisPoint = whole / 10_000n

/**
 * Follows a Uniswap router through its steps. No step says alone what the sender gets: a swap may pay the router,
 * with no minimum, and leave the check to a later sweep.
 */
export class Ledger {
  readonly pulls: Pull[] = []
  readonly payouts: Payout[] = []
  readonly cautions: string[] = []
  /** What swaps paid to the router, and no step has yet emptied. */
  readonly unswept = new Set<Asset>()
  /** What the router was given to spend, and may not have needed in full. */
  change: Asset | undefined
  swaps = 0

  readonly call: CallInput
  /** A V3 router names its wrapped native token. The Universal Router does not. */
  readonly wrapped: Asset | undefined
  readonly checksum: Checksum
  private readonly isLocked: boolean
  /** The least that the router holds, and the step that established it. */
  private readonly held = new Map<Asset, { least: bigint; step: number }>()
  /** The assets whose amount hangs on a price, so that paying them out with no minimum is a fault. */
  private readonly priced = new Set<Asset | 'wrapped'>()
  /** What is left of the call's value. */
  unspentValue: bigint
  /** Whether an older router would read one of the swaps as a swap of dust. */
  hasUnsureSwap = false
  private steps = 0
  private depth = 0
  private isOptional = false

  constructor(call: CallInput, checksum: Checksum, router: { isLocked: boolean; wrapped?: Asset }) {
    this.call = call
    this.checksum = checksum
    this.wrapped = router.wrapped
    this.isLocked = router.isLocked
    this.unspentValue = call.value
  }

  nextStep(): void {
    if (++this.steps > maxSteps) throw opaque(`This gives the router more than ${maxSteps} steps.`)
  }

  /** Steps that may fail together can take all that they name, and promise nothing. */
  within<Result>(mayFail: boolean, read: () => Result): Result {
    if (++this.depth > maxDepth) throw opaque(`The router's steps are nested more than ${maxDepth} deep.`)
    const wasOptional = this.isOptional
    this.isOptional ||= mayFail
    const result = read()
    if (mayFail) this.held.clear()
    this.isOptional = wasOptional
    this.depth -= 1
    return result
  }

  /** Without a lock, any token that a step calls can empty the router, so a balance is known for one step only. */
  private heldOf(asset: Asset | undefined): bigint {
    const held = asset && this.held.get(asset)
    return held && (this.isLocked || held.step >= this.steps - 1) ? held.least : 0n
  }

  private hold(asset: Asset, least: bigint): void {
    if (this.isLocked || least === 0n) this.held.set(asset, { least: largest([least]), step: this.steps })
    else this.held.delete(asset)
  }

  private isPriced = (asset: Asset) => this.priced.has(asset) || (asset !== 'native' && this.priced.has('wrapped'))

  private pay(payout: Payout): void {
    const { asset, to, least, check } = payout
    if (to !== this.call.target)
      this.payouts.push(
        this.isOptional ? { ...payout, least: 0n, check: check === 'none' ? check : 'minimum' } : payout,
      )
    else if (asset) {
      this.held.set(asset, { least: (this.isLocked ? this.heldOf(asset) : 0n) + least, step: this.steps })
      if (check === 'minimum') this.priced.add(asset)
    } else if (check === 'minimum') this.priced.add('wrapped')
  }

  /** Takes from the sender. */
  pull(asset: Asset, most: bigint, exact: boolean): void {
    this.pulls.push({ asset, most, exact: exact && !this.isOptional })
  }

  /** A V3 router pays in its wrapped token out of the call's value, while that lasts. */
  pullOrWrap(asset: Asset, most: bigint, exact: boolean): void {
    const isCovered = asset === this.wrapped && most <= this.unspentValue && most > 0n
    if (!isCovered) this.pull(asset, most, exact)
    else if (!exact) this.change = 'native'
    if (asset === this.wrapped) this.unspentValue = isCovered ? this.unspentValue - most : 0n
  }

  /** Takes from the router's own balance. */
  spend(asset: Asset, most: bigint | 'all', exact = true): void {
    this.hold(asset, most === 'all' ? 0n : this.heldOf(asset) - most)
    if (asset === 'native') this.unspentValue = most === 'all' ? 0n : largest([this.unspentValue - most])
    if (most === 'all') this.unswept.delete(asset)
    if (!exact) this.change = asset
  }

  /** A payment that does not come out of the router's balance. */
  deliver(output: Output & { share?: bigint }, to: Party): void {
    if (to === this.call.target) this.unswept.add(output.asset)
    this.pay({ ...output, to })
  }

  /** A V2 swap can take what an earlier step paid straight to its pool, whose address the calldata does not give. */
  takeFromPool(asset: Asset): void {
    const last = this.payouts.at(-1)
    if (last?.asset !== asset || last.to === this.call.account || this.unswept.has(asset)) return
    last.check = 'none'
    this.cautions.push(`${last.to} is paid midway, as a pool would be. Countersign cannot check that it is one.`)
  }

  /** Empties one balance. With no minimum and nothing priced in it, that is only a refund. */
  private empty(asset: Asset | undefined, minimum: bigint, isPriced: boolean): Omit<Output, 'asset'> {
    const least = largest([minimum, this.heldOf(asset)])
    if (asset) this.spend(asset, 'all')
    return { least, check: isPriced || minimum > 0n ? 'minimum' : 'none' }
  }

  private payWithFee(payout: Payout, fee?: { share: bigint; to: Party }): void {
    const taken = fee ? (payout.least * fee.share) / whole : 0n
    if (fee) this.pay({ ...payout, ...fee, least: taken })
    this.pay({ ...payout, least: largest([payout.least - taken]) })
  }

  sweep(asset: Asset, minimum: bigint, to: Party, fee?: { share: bigint; to: Party }): void {
    const wasUnswept = this.unswept.has(asset)
    this.payWithFee({ ...this.empty(asset, minimum, this.isPriced(asset)), asset, from: asset, to }, fee)
    if (to === this.call.target && wasUnswept) this.unswept.add(asset)
    if (to !== this.call.target && this.change === asset) this.change = undefined
  }

  transfer(asset: Asset, amount: bigint, to: Party): void {
    this.spend(asset, amount)
    this.pay({ asset, least: amount, check: 'exact', to, from: asset, flat: true })
  }

  portion(asset: Asset, share: bigint, to: Party): void {
    const least = (this.heldOf(asset) * share) / whole
    this.spend(asset, share >= whole ? 'all' : least)
    this.pay({ asset, least, check: this.isPriced(asset) ? 'minimum' : 'none', to, share })
  }

  wrap(amount: bigint | 'all', to: Party): void {
    if (amount !== 'all') this.spend('native', amount)
    const output =
      amount === 'all' ? this.empty('native', 0n, this.isPriced('native')) : { least: amount, check: 'exact' as const }
    if (amount === 'all' && to !== this.call.target) this.change = undefined
    this.pay({ ...output, asset: this.wrapped, to })
  }

  unwrap(minimum: bigint, to: Party, fee?: { share: bigint; to: Party }): void {
    // Any token may be the wrapped one. The last that a swap left is taken for it, but vouches for no amount.
    const tokens = [...this.unswept].filter((asset) => asset !== 'native')
    const from = this.wrapped ?? tokens.at(-1)
    if (!this.wrapped) for (const asset of this.held.keys()) if (asset !== 'native') this.held.delete(asset)
    const isPriced = this.priced.has('wrapped') || (this.wrapped ? [this.wrapped] : tokens).some(this.isPriced)
    if (to === this.call.target && from && this.unswept.has(from)) this.unswept.add('native')
    if (to !== this.call.target && this.change !== 'native') this.change = undefined
    this.payWithFee({ ...this.empty(from, minimum, isPriced), asset: 'native', from, to }, fee)
  }
}
