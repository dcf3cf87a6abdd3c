import type { Address } from 'viem'
import type { Asset } from '../../../action/asset.ts'
import { largest } from '../../../action/simulation.ts'
import type { Checksum } from '../../abi.ts'
import type { CallInput } from '../../decoder.ts'
import { maxDepth } from '../../nested.ts'
import { type Caution, caution, opaque, type Source } from '../../reading.ts'

/** A recipient. It is undefined for the sender when decoding offline, where the sender's address is unknown. */
export type Party = Address | undefined

/** How the router checks an amount: against a minimum that the requester chose, exactly, or not at all. */
export type AmountCheck = 'minimum' | 'exact' | 'none'
type Output = { asset: Asset; least: bigint; check: AmountCheck }

/** A payment by the router. `from` is the balance that pays. `asset` is absent for an unnamed wrapped native token. */
export type Payout = Omit<Output, 'asset'> & { asset?: Asset; to: Party; from?: Asset; flat?: boolean; share?: bigint }
type Pull = { asset: Asset; most: bigint; exact: boolean }

const maxSteps = 128

/** A share of 100%. Shares are fixed-point numbers with 18 decimals. */
export const fullShare = 10n ** 18n
export const basisPoint = fullShare / 10_000n

/**
 * Tracks a Uniswap router's balances through its steps. No single step says what the sender gets: a swap may pay the
 * router with no minimum, and leave the check to a later sweep.
 */
export class Ledger {
  readonly pulls: Pull[] = []
  readonly payouts: Payout[] = []
  readonly cautions: Caution[] = []
  /** The assets that were paid to the router, and that no step has yet swept out. */
  readonly unswept = new Set<Asset>()
  /** The asset that the router was given for a swap, and of which some may be left over to refund. */
  leftover: Asset | undefined
  swaps = 0
  /** Whether a swap has an exact output, so that what the sender pays in is a price limit. */
  isInputPriced = false

  readonly call: CallInput
  /** A V3 router names its wrapped native token. The Universal Router does not. */
  readonly wrapped: Asset | undefined
  readonly checksum: Checksum
  readonly source: Source
  private readonly isLocked: boolean
  /** The router's minimum balance of each asset, and the step that established it. */
  private readonly held = new Map<Asset, { least: bigint; step: number }>()
  /** The assets whose amount depends on a swap's price. Paying one out with no minimum earns a caution. */
  private readonly priced = new Set<Asset | 'wrapped'>()
  /** What is left of the call's value. */
  unspentValue: bigint
  /** Whether an older router version would read one of the V4 swaps differently, as a swap of a tiny amount. */
  hasAmbiguousSwap = false
  private steps = 0
  private depth = 0
  private isOptional = false

  constructor(call: CallInput, checksum: Checksum, router: { source: Source; isLocked: boolean; wrapped?: Asset }) {
    this.call = call
    this.checksum = checksum
    this.source = router.source
    this.wrapped = router.wrapped
    this.isLocked = router.isLocked
    this.unspentValue = call.value
  }

  nextStep(): void {
    if (++this.steps > maxSteps) throw opaque(`This gives the router more than ${maxSteps} steps.`)
  }

  /** Reads nested steps. If they may fail, what they take still counts in full, but what they pay counts as zero. */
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

  /** Without a reentrancy lock, any token that a step calls can empty the router, so a balance lasts one step only. */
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

  /** Records that the router takes tokens from the sender. */
  pull(asset: Asset, most: bigint, exact: boolean): void {
    this.pulls.push({ asset, most, exact: exact && !this.isOptional })
  }

  /** A V3 router pays for a swap of its wrapped native token from the call's value, as long as enough is left. */
  pullOrWrap(asset: Asset, most: bigint, exact: boolean): void {
    const isCovered = asset === this.wrapped && most <= this.unspentValue && most > 0n
    if (!isCovered) this.pull(asset, most, exact)
    else if (!exact) this.leftover = 'native'
    if (asset === this.wrapped) this.unspentValue = isCovered ? this.unspentValue - most : 0n
  }

  /** Records that the router spends from its own balance. */
  spend(asset: Asset, most: bigint | 'all', exact = true): void {
    this.hold(asset, most === 'all' ? 0n : this.heldOf(asset) - most)
    if (asset === 'native') this.unspentValue = most === 'all' ? 0n : largest([this.unspentValue - most])
    if (most === 'all') this.unswept.delete(asset)
    if (!exact) this.leftover = asset
  }

  /** Records a payment that does not come from the router's balance, such as a pool's output. */
  deliver(output: Output & { share?: bigint }, to: Party): void {
    if (to === this.call.target) this.unswept.add(output.asset)
    this.pay({ ...output, to })
  }

  /** A V2 swap can spend what the previous step paid directly to its pool. The calldata does not identify that pool. */
  takeFromPool(asset: Asset): void {
    const last = this.payouts.at(-1)
    if (last?.asset !== asset || last.to === this.call.account || this.unswept.has(asset)) return
    last.check = 'none'
    this.cautions.push(
      caution(`${last.to} is paid midway, as a pool would be. Countersign cannot check that it is one.`),
    )
  }

  /** Empties one balance. Without a minimum or a swap's output in it, the payout is only a refund, and is unchecked. */
  private empty(asset: Asset | undefined, minimum: bigint, isPriced: boolean): Omit<Output, 'asset'> {
    const least = largest([minimum, this.heldOf(asset)])
    if (asset) this.spend(asset, 'all')
    return { least, check: isPriced || minimum > 0n ? 'minimum' : 'none' }
  }

  private payWithFee(payout: Payout, fee?: { share: bigint; to: Party }): void {
    const taken = fee ? (payout.least * fee.share) / fullShare : 0n
    if (fee) this.pay({ ...payout, ...fee, least: taken })
    this.pay({ ...payout, least: largest([payout.least - taken]) })
  }

  sweep(asset: Asset, minimum: bigint, to: Party, fee?: { share: bigint; to: Party }): void {
    const wasUnswept = this.unswept.has(asset)
    this.payWithFee({ ...this.empty(asset, minimum, this.isPriced(asset)), asset, from: asset, to }, fee)
    if (to === this.call.target && wasUnswept) this.unswept.add(asset)
    if (to !== this.call.target && this.leftover === asset) this.leftover = undefined
  }

  transfer(asset: Asset, amount: bigint, to: Party): void {
    this.spend(asset, amount)
    this.pay({ asset, least: amount, check: 'exact', to, from: asset, flat: true })
  }

  portion(asset: Asset, share: bigint, to: Party): void {
    const least = (this.heldOf(asset) * share) / fullShare
    this.spend(asset, share >= fullShare ? 'all' : least)
    this.pay({ asset, least, check: this.isPriced(asset) ? 'minimum' : 'none', to, share })
  }

  wrap(amount: bigint | 'all', to: Party): void {
    if (amount !== 'all') this.spend('native', amount)
    const output =
      amount === 'all' ? this.empty('native', 0n, this.isPriced('native')) : { least: amount, check: 'exact' as const }
    if (amount === 'all' && to !== this.call.target) this.leftover = undefined
    this.pay({ ...output, asset: this.wrapped, to })
  }

  unwrap(minimum: bigint, to: Party, fee?: { share: bigint; to: Party }): void {
    // If the wrapped token is unnamed, the last unswept token is assumed to be it, but no token balance is relied on.
    const tokens = [...this.unswept].filter((asset) => asset !== 'native')
    const from = this.wrapped ?? tokens.at(-1)
    if (!this.wrapped) for (const asset of this.held.keys()) if (asset !== 'native') this.held.delete(asset)
    const isPriced = this.priced.has('wrapped') || (this.wrapped ? [this.wrapped] : tokens).some(this.isPriced)
    if (to === this.call.target && from && this.unswept.has(from)) this.unswept.add('native')
    if (to !== this.call.target && this.leftover !== 'native') this.leftover = undefined
    this.payWithFee({ ...this.empty(from, minimum, isPriced), asset: 'native', from, to }, fee)
  }
}
