import type { Address, Hex } from 'viem'
import { quote } from '../action/parse.ts'
import type { Standing } from '../action/standing.ts'
import type { Payment } from '../decode/payments.ts'
import type { Directory } from '../policy/directory.ts'
import type { Likeness } from '../policy/likeness.ts'
import type { Card, Warning } from './model.ts'
import { foreign, formatTime } from './values.ts'
import { loudestFirst } from './warnings.ts'

/** What a request seems to repeat. `at` is when that was signed or asked for, in milliseconds, or 0 if unknown. */
export type Original = {
  requester: string
  intentId: string
  account?: Address
  at: number
  standing: Standing | 'same_request'
  payment?: Payment
  proposalHash?: Hex
  transactionHash?: Hex
}

/** Without a `payment`, the whole request has the likeness. */
export type Duplicate = { same: Likeness; payment?: Payment; original: Original }

type About = { requester: string; intentId: string; directory: Directory }

const maxNamed = 3
const maxNameLength = 40

const nameOf = (intentId: string, payment?: Payment) => quote(payment?.reference ?? intentId, maxNameLength)
const payeeOf = ({ directory }: About, { payee }: Payment) => directory.get(payee)?.name ?? payee

/** Such as "was paid to Alice on 2027-01-04 09:30:00 UTC". */
function historyOf(about: About, { standing, payment, at, requester }: Original): string {
  const to = payment ? ` to ${payeeOf(about, payment)}` : ''
  const on = at > 0 ? ` on ${formatTime(Math.floor(at / 1000))}` : ''
  const by =
    requester === about.requester ? '' : `, at ${requester === 'owner' ? 'your own' : `${requester}’s`} request`
  if (standing === 'same_request') return `is paid${to} earlier in this request`
  if (standing === 'waiting') return `is also waiting to be ${payment ? `paid${to}` : 'approved'}${by}`
  if (standing === 'yes') return `was ${payment ? `paid${to}` : 'carried out'}${on}${by}`
  if (standing === 'partly') return `was carried out in part${on}${by}`
  return `was ${payment ? `approved for payment${to}` : 'approved'}${on}${by}`
}

function sentenceOf(about: About, { same, payment, original }: Duplicate): string {
  const history = historyOf(about, original)
  if (same === 'payment') {
    const reference = original.payment?.reference
    return `The same amount ${history}${reference ? `, as ${quote(reference, maxNameLength)}` : ''}.`
  }
  const [ours, theirs] = [nameOf(about.intentId, payment), nameOf(original.intentId, original.payment)]
  return ours === theirs ? `${ours} ${history}.` : `${ours} looks like ${theirs}, which ${history}.`
}

function listOf(names: string[]): string {
  const distinct = [...new Set(names)]
  const more = distinct.length - maxNamed
  return `${distinct.slice(0, maxNamed).join(', ')}${more > 0 ? ` and ${more} more` : ''}`
}

/** One warning for the shared names and one for the like payments, however many there are of each. */
export function duplicateWarnings(about: About, duplicates: Duplicate[]): Warning[] {
  function warningOf(tone: Warning['tone'], group: Duplicate[], summary: string): Warning[] {
    const [first, second] = group
    if (!first) return []
    const text = second
      ? `${group.length} possible duplicates, ${summary}.`
      : `Possible duplicate. ${sentenceOf(about, first)}`
    return [{ text, tone }]
  }
  const [named, alike] = [
    duplicates.filter(({ same }) => same !== 'payment'),
    duplicates.filter(({ same }) => same === 'payment'),
  ]
  const names = listOf(named.map(({ payment }) => nameOf(about.intentId, payment)))
  const payees = listOf(alike.flatMap(({ payment }) => (payment ? payeeOf(about, payment) : [])))
  return [
    ...warningOf('danger', named, `by their references: ${names}`),
    ...warningOf('caution', alike, `by their payee and amount: ${payees}`),
  ]
}

/** Where a warning sums up several, each of them has a row under Details. */
export function withDuplicates(card: Card, about: About, duplicates: Duplicate[]): Card {
  if (duplicates.length === 0) return card
  const summaries = duplicateWarnings(about, duplicates)
  const isListed = summaries.length < duplicates.length
  const warnings = summaries.map(({ text, tone }, at) => ({
    text: isListed && at === summaries.length - 1 ? `${text} See Details for each.` : text,
    tone,
  }))
  const rows = (isListed ? duplicates : []).map((duplicate) => ({
    label: duplicate.payment ? `Possible duplicate, call ${duplicate.payment.call + 1}` : 'Possible duplicate',
    value: foreign(sentenceOf(about, duplicate)),
    lines: [],
  }))
  return { ...card, warnings: loudestFirst([...warnings, ...card.warnings]), rows: [...rows, ...card.rows] }
}
