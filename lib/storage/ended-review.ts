import { stringify } from '../core/action/json.ts'
import { isSigned } from '../core/action/states.ts'
import { noDiff } from '../core/card/diff.ts'
import type { Card, RowRole, Term } from '../core/card/model.ts'
import { withRoles } from '../core/card/stored-rows.ts'
import { type Deflated, deflate, inflate } from './deflate.ts'
import type { Delivery, Review, Subject } from './review.ts'

// What is kept of a review once it has ended. Its journal entries have the rest: the request, and the whole card.

/** A later card of the same intent is compared with an unsigned one. An intent that was signed gets no later card. */
export async function deflatedTermsOf({
  state,
  terms,
  unanswered,
  deflatedTerms,
}: Review): Promise<Deflated | undefined> {
  return terms?.length && !isSigned(state) ? deflate(stringify({ terms, unanswered })) : deflatedTerms
}

const bigintKeys = ['figure', 'price', 'time']

export type ShownTerms = { terms?: Term[]; unanswered?: Term[] }

export async function shownTermsOf({ terms, unanswered, deflatedTerms }: Review): Promise<ShownTerms> {
  if (!deflatedTerms) return { terms, unanswered }
  return JSON.parse(await inflate(deflatedTerms), (key, value) => (bigintKeys.includes(key) ? BigInt(value) : value))
}

const passingRoles: RowRole[] = ['simulation', 'source', 'steps']

/** What Activity lists, and what an alert or a replacement quotes. */
function outlineOf(card: Card, wasSigned: boolean): Card {
  const empty = {
    warnings: [],
    rows: [],
    tree: [],
    trades: [],
    notes: [],
    breakdown: [],
    bound: [],
    edits: { allowances: [] },
  }
  if (!wasSigned) return { ...card, ...empty }
  if (card.kind === 'message') return { ...card, ...empty, rows: card.rows.map(({ lines: _, ...row }) => row) }
  const rows = withRoles(card.rows)
    .filter(({ flow, role }) => flow || (role && !passingRoles.includes(role)))
    .map(({ remarks: _, lines: __, ...row }) => row)
  // Without a flow, Activity looks for the amount among the arguments.
  const amounts = card.breakdown.map((call) => {
    return { ...call, rows: call.rows.filter(({ value }) => value.type === 'amount').slice(0, 1), children: [] }
  })
  return { ...card, ...empty, rows, breakdown: rows.some(({ flow }) => flow) ? [] : amounts }
}

/** A draft stays, without the calls that its action repeats, because it shows that the wallet did the binding. */
function withoutRequest(subject: Subject, wasSigned: boolean): Subject {
  if (subject.kind === 'message') return wasSigned ? subject : { ...subject, payload: undefined }
  return { ...subject, preview: undefined, draft: subject.draft && { ...subject.draft, calls: [] } }
}

/** A transaction with no receipt keeps its bytes, since it may still be mined or replaced. */
function withoutMinedBytes(delivery: Delivery): Delivery {
  const transactions = delivery.transactions.map((each) => (each.receipt ? { ...each, raw: undefined } : each))
  return { ...delivery, transactions }
}

/** A signed review keeps what delivery needs to follow it again, should its transaction turn up after all. */
export function slimmed(review: Review, deflatedTerms: Deflated | undefined): Review {
  const { card, delivery, state, subject, terms, diff } = review
  const wasSigned = isSigned(state)
  const unused = {
    simulation: undefined,
    safeSimulations: undefined,
    grants: undefined,
    parties: undefined,
    payments: undefined,
  }
  const slim = {
    ...review,
    ...(!wasSigned && unused),
    subject: withoutRequest(subject, wasSigned),
    notes: {},
    card: card && outlineOf(card, wasSigned),
    terms: terms && [],
    unanswered: undefined,
    records: undefined,
    lookedUp: undefined,
    diff: diff && noDiff,
    deflatedTerms,
    delivery: delivery && withoutMinedBytes(delivery),
  }
  // Every field that the review's state calls for is still there.
  return Object.fromEntries(Object.entries(slim).filter(([, value]) => value !== undefined)) as Review
}
