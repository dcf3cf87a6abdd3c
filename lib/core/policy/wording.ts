import { formatUnits } from 'viem'
import { invalidParams } from '../action/rpc-error.ts'
import { parseAmount } from '../action/user-input.ts'
import { type Audience, type SpendingLimit, thresholdsOf } from './comparison.ts'
import type { Rules } from './document.ts'

// The rules as the owner reads and types them.

type RulesOf<Value> = { [Rule in keyof Rules]: Rules[Rule] extends Value ? Rule : never }[keyof Rules]
export type Switch = RulesOf<boolean>
export type Measure = RulesOf<number>
export type SimpleRule = Switch | Measure
export type Safeguard = 'require_passkey' | 'approvers'

type Words = { title: string; meaning: string }

/** `allowing` is the value that lets more through. */
export const switches: Record<Switch, Words & { allowing: boolean }> = {
  known_addresses_only: {
    title: 'Unknown addresses',
    meaning:
      'Calling, paying or granting to anyone but your accounts and your address book. Listed tokens can be called.',
    allowing: false,
  },
  allow_unlimited_grants: {
    title: 'Unlimited allowances',
    meaning: 'Letting someone take any amount of a token, now or later.',
    allowing: true,
  },
  allow_undescribed_typed_data: {
    title: 'Signatures of unknown effect',
    meaning:
      'Data that Countersign can show but not explain. Always refused if unknown addresses are, or limits or approvers are on.',
    allowing: true,
  },
  allow_unverified_readings: {
    title: 'Unverified function names',
    meaning: 'Calls that only a list of signatures can name. Always refused if signatures of unknown effect are.',
    allowing: true,
  },
  allow_unknown_functions: {
    title: 'Unknown functions',
    meaning:
      'Calls of a guarded account that nothing names, shown by their effects. Refused by default if unverified names are, and always if approvers are on.',
    allowing: true,
  },
  require_proofs: {
    title: 'Unproven simulations',
    meaning: "Transactions that Countersign could not run itself on proven state, and that rest on the RPCs' word.",
    allowing: false,
  },
}

const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${count.toLocaleString('en')} ${count === 1 ? noun : plural}`

function duration(seconds: number): string {
  const parts = [
    seconds >= 60 && counted(Math.floor(seconds / 60), 'minute'),
    seconds % 60 && counted(seconds % 60, 'second'),
  ]
  return parts.filter(Boolean).join(' ')
}

/** `scale` converts the owner's unit to the policy's: 60 for minutes that are stored as seconds. */
type Scale = { unit: string; scale: number; min: number; max: number; show: (value: number) => string }

export const measures: Record<Measure, Words & Scale> = {
  max_slippage_bps: {
    title: 'Most slippage',
    meaning: 'How much worse than the simulation a trade may turn out.',
    ...{ unit: '%', scale: 100, min: 0, max: 65535, show: (bps) => `${bps / 100}%` },
  },
  max_lifetime_seconds: {
    title: 'Longest wait',
    meaning: 'How long a request may stay open for your approval.',
    ...{ unit: 'minutes', scale: 60, min: 1, max: 7 * 24 * 3600, show: duration },
  },
  min_witnesses: {
    title: 'Fewest simulations',
    meaning:
      'How many simulations of a transaction must agree. Each RPC can run one, and Countersign itself runs one more.',
    ...{ unit: 'simulations', scale: 1, min: 1, max: 16, show: (count) => counted(count, 'simulation', 'simulations') },
  },
  max_trailing_bytes: {
    title: 'Most unexplained data',
    meaning: 'Extra bytes at the end of a call. Some sites add a short tag of their own there.',
    ...{ unit: 'bytes', scale: 1, min: 0, max: 128 * 1024, show: (count) => counted(count, 'byte') },
  },
}

export const simpleRules = { ...switches, ...measures }
export const simpleRuleNames = Object.keys(simpleRules) as SimpleRule[]
export const ruleTitles = {
  ...Object.fromEntries(simpleRuleNames.map((rule) => [rule, simpleRules[rule].title])),
  max_fee: 'Fee caps',
  limits: 'Spending limits',
  require_passkey: 'Passkey',
  approvers: 'Second approvers',
} satisfies Record<Exclude<keyof Rules, SimpleRule>, string> as Record<keyof Rules, string>

export const isSwitch = (rule: SimpleRule): rule is Switch => rule in switches

export function showRule(rule: SimpleRule, rules: Rules): string {
  if (isSwitch(rule)) return rules[rule] === switches[rule].allowing ? 'Allowed' : 'Refused'
  return measures[rule].show(rules[rule])
}

/** A measure as the owner would type it. Two decimals are enough to tell every second of a minute apart. */
export const typeMeasure = (rule: Measure, value: number) => String(Number((value / measures[rule].scale).toFixed(2)))

export function parseMeasure(rule: Measure, text: string): number {
  const { unit, scale, min, max, show } = measures[rule]
  // The number may be followed by the unit or by its first letters, such as "min".
  const [, digits = '', suffix = ''] = /^(.*?)([a-z%]*)$/is.exec(text.trim().slice(0, 300)) ?? []
  if (!unit.toLowerCase().startsWith(suffix.toLowerCase()) || digits === '') {
    throw invalidParams(`Enter a number, in ${unit}.`)
  }
  const one = 10n ** 18n
  const exact = parseAmount(digits, 18) * BigInt(scale)
  if (exact % one !== 0n && rule !== 'max_lifetime_seconds') {
    throw invalidParams(scale === 1 ? 'Enter a whole number.' : 'Use at most two decimal places.')
  }
  const value = Number((exact + one / 2n) / one)
  if (value < min || value > max) throw invalidParams(`This can be from ${show(min)} to ${show(max)}.`)
  return value
}

export function nameOfAudience(audience: Audience): string {
  if (audience === 'sites') return 'Sites and you'
  if (audience === 'agents') return 'Agents'
  return audience === 'owner' ? 'Your own sends' : audience.replace(/^agent:/, 'Agent ')
}

/** How an asset's amounts are written. Where its decimals are not known, `symbol` says that they are base units. */
export type Unit = { name: string; symbol: string; decimals: number; source: 'native' | 'list' | 'chain' | 'unread' }

export function showAmount(amount: string, { symbol, decimals }: Pick<Unit, 'symbol' | 'decimals'>): string {
  const [whole = '', fraction] = formatUnits(BigInt(amount), decimals).split('.')
  return `${BigInt(whole).toLocaleString('en')}${fraction ? `.${fraction}` : ''} ${symbol}`
}

export function showSafeguard(rule: Rules[Safeguard]): string {
  if (!rule) return 'Not needed'
  return thresholdsOf(rule) ? 'Above set amounts' : 'Always'
}

export function limitLines({ per_action, per_day }: SpendingLimit, unit: Unit): string[] {
  const line = (amount: string | undefined, period: string) => (amount ? [`${showAmount(amount, unit)} ${period}`] : [])
  return [...line(per_action, 'at once'), ...line(per_day, 'a day')]
}
