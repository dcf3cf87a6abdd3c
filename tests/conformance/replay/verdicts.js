// A verdict is `{ refusal }` or `{ card, action, status }`, without anything that differs between two runs.

export const refusalVerdict = ({ code, message, data }) => ({
  refusal: { code, reason: data?.reason, rule: data?.rule, message },
})

export function cardVerdict({ id, reviewHash, expiresAt, ...card }, boundAction, { state, reason }) {
  const { intent_id, expires_at, policy_version, ...action } = boundAction
  const isSteady = ({ label }) => !['Intent', 'Policy version', 'Expires'].includes(label)
  return { card: { ...card, bound: card.bound.filter(isSteady) }, action, status: { state, reason } }
}

const internalError = -32603

export const isCrash = ({ refusal }) =>
  refusal !== undefined &&
  ((refusal.code ?? internalError) === internalError || /unexpected error/.test(refusal.message))

export function tally(names) {
  const counts = new Map()
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1)
  return [...counts].sort(([a, ofA], [b, ofB]) => ofB - ofA || a.localeCompare(b))
}

export const nested = (rows) => rows.map(([name, count]) => [`  ${name}`, count])
export const tableOf = (rows) => rows.map(([name, count]) => `${String(count).padStart(6)}  ${name}`).join('\n')

/** `asked` counts the transactions that crashed or hung too, which have no verdict. */
export function summaryTable(asked, verdicts, limitTrials = []) {
  const cards = verdicts.filter(({ card }) => card)
  const refusals = verdicts.flatMap(({ refusal }) => refusal ?? [])
  const rows = [
    ['Transactions', asked],
    ['Cards', cards.length],
    ...nested(tally(cards.map(({ card }) => card.title))),
    ['Approved and mined', cards.length],
    ...nested(tally(cards.map(({ status }) => [status.state, status.reason].join(' ').trim()))),
    ...(limitTrials.length > 0 ? [['Trials of limits', limitTrials.length], ...nested(tally(limitTrials))] : []),
    ['Refusals', refusals.length],
    ...nested(tally(refusals.map(({ code, reason, rule }) => [reason ?? `Error ${code}`, rule].join(' ').trim()))),
    ['Failed without a verdict', asked - verdicts.length],
  ]
  return tableOf(rows)
}
