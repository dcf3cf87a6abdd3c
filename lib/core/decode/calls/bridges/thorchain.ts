import { type Address, formatUnits, isAddress } from 'viem'
import { sum } from '../../../action/simulation.ts'
import { chainWithId, type Destination, nonEvm } from '../../chain-names.ts'
import type { CallInput } from '../../decoder.ts'
import { noMinimum } from '../../effects.ts'
import { field } from '../../fields.ts'
import { type Beneficiary, caution } from '../../reading.ts'
import { routesAt } from '../trade/route.ts'
import { assetAt, spend, type Trade } from '../trade/trade.ts'

const router = routesAt('THORChain', {
  name: 'THORChain Router',
  at: { 1: ['0xD37BbE5744D730a1d98d8DC97c42F0Ca46aD7146'] },
})

const chains = new Map<string | undefined, Destination>([
  ['BTC', nonEvm('Bitcoin')],
  ['ETH', chainWithId(1)],
  ['BSC', chainWithId(56)],
  ['BASE', chainWithId(8453)],
  ['AVAX', chainWithId(43114)],
])

const anyVault = caution(
  "The router pays any vault that the call names. Countersign cannot tell if this one is THORChain's.",
)

const asAddress = (text = '') => (isAddress(text, { strict: false }) ? text : undefined)

/** A minimum is counted to eight decimals in every asset, and may be written as 12e6. */
function minimumIn(text: string): bigint | undefined {
  const [match, digits, exponent] = /^(\d{0,40})(?:e(\d{1,2}))?$/i.exec(text) ?? []
  return match === undefined ? undefined : BigInt(digits || 0) * 10n ** BigInt(exponent ?? 0)
}

/** Several affiliates have a rate each, or one rate that each of them gets. */
function basisPointsOf(affiliates: string, rates: string): bigint {
  const each = rates.split('/').map((rate) => (/^\d{1,20}$/.test(rate) ? BigInt(rate) : 0n))
  return sum(each) * (each.length === 1 ? BigInt(affiliates.split('/').length) : 1n)
}

/** Reads a swap's memo: `=:CHAIN.ASSET:RECIPIENT/REFUND:MINIMUM/INTERVAL/COUNT:AFFILIATES:RATES:AGGREGATOR…`. */
export function thorchainSwap(memo: string, amount: bigint): Trade | undefined {
  const [verb = '', asset = '', payees = '', limit = '', affiliates = '', rates = '', aggregator] = memo.split(':')
  const [payee, refundTo] = payees.split('/')
  if (!/^(=|s|swap)$/i.test(verb) || !payee) return undefined
  const chain = chains.get(/^(\w+)\./.exec(asset.toUpperCase())?.[1])
  const least = minimumIn(limit.split('/')[0] ?? '')
  const rate = basisPointsOf(affiliates, rates)
  return {
    delivery: {
      chain,
      to: (chain?.id && asAddress(payee)) || { text: payee },
      refundTo: asAddress(refundTo),
      fee: (amount * rate) / 10_000n,
      runsCall: Boolean(aggregator),
    },
    terms: [
      field.foreign('Buys', asset),
      least === undefined
        ? field.foreign('Minimum, as written', limit)
        : field.text('Asked for', `at least ${formatUnits(least, 8)} of that asset`),
    ],
    fees: [{ rate: [rate, 10_000n] }],
    cautions: least === 0n ? [noMinimum] : [],
  }
}

export const vaultOf = (address: Address): Beneficiary => ({ role: 'unknown', address, label: 'Paid to the vault' })

function deposit(args: { vault: Address; token: Address; amount: bigint; memo: string }, call: CallInput): Trade {
  const asset = assetAt(args.token)
  const amount = asset === 'native' ? call.value : args.amount
  const swap = thorchainSwap(args.memo, amount)
  return {
    ...swap,
    intent: swap ? undefined : 'Deposit to THORChain',
    spends: [spend(args.token, amount, 'route')],
    delivery: { ...swap?.delivery, bridged: { asset, amount } },
    parties: [vaultOf(args.vault)],
    cautions: [anyVault, ...(swap?.cautions ?? [])],
  }
}

const terms = 'address vault, address token, uint256 amount, string memo'

export const thorchain = [
  router(`depositWithExpiry(${terms}, uint256 expiry)`, deposit),
  router(`deposit(${terms})`, deposit),
]
