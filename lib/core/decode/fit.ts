import type { Address } from 'viem'
import { type Asset, isFungible, isUnlimited } from '../action/asset.ts'
import { isRounding } from '../action/bounds.ts'
import { changeIn, type Simulation, type Step } from '../action/simulation.ts'
import { receives, sends } from './effects.ts'
import type { Evidence } from './limits.ts'
import {
  beneficiariesOf,
  caution,
  danger,
  type Field,
  type Limit,
  type LooseLimit,
  limitsOf,
  type Reading,
} from './reading.ts'

// A decoder sees only bytes. Here its reading meets the simulation, which refutes a wrong guess and completes a right one.

/** What one call did. Only the balances of `holders` were measured. `isShared` is set for one of several inner calls. */
type Observed = { account: Address; step: Step; holders: Address[]; isShared?: boolean }

type Receipt = Extract<Limit, { kind: 'receive' }>

/** Whether a payment that the reading names fails to arrive, where its arrival would have shown. */
function isUnpaid(limit: Limit, reading: Reading, { account, step, holders }: Observed): limit is Receipt {
  if (limit.kind !== 'receive' || !holders.includes(limit.recipient) || (limit.exact && limit.amount === 0n))
    return false
  const isRoundTrip = reading.limits.some(
    ({ kind, asset, amount }) => kind === 'send' && asset === limit.asset && amount > 0n,
  )
  const isHidden = limit.recipient === account ? isRoundTrip : limit.forwardable
  return !isHidden && changeIn(step, limit.asset, limit.recipient) <= 0n
}

/** The fallback keeps every party and every limit that did hold, so that a false payment cannot hide them from the policy. */
function giveWay(reading: Reading, observed: Observed): Reading {
  const { fallback } = reading
  const unpaid = reading.limits.filter((limit) => isUnpaid(limit, reading, observed))
  if (!fallback || unpaid.length === 0) return reading
  const { account, step } = observed
  const kept = limitsOf(reading).flatMap((limit): Limit[] => {
    if (limit.kind === 'grant') return [limit]
    // The call's value is among the fallback's own limits.
    if (limit.kind === 'send')
      return limit.asset !== 'native' && changeIn(step, limit.asset, account) < 0n ? [{ ...limit, basis: 'guess' }] : []
    if (!unpaid.includes(limit)) return [{ ...limit, basis: 'guess' }]
    // A bound of zero keeps another payee measured, so that every later simulation refutes the reading too.
    return limit.recipient === account ? [] : [{ ...limit, amount: 0n, exact: true, basis: 'guess' }]
  })
  // A swap that returns nothing at all has no minimum, whatever its arguments say.
  const empty = unpaid.filter(({ exact, recipient }) => !exact && gainsOf(step, recipient).length === 0)
  const paysNobody = unpaid.some(({ recipient }) => recipient !== account && gainsOf(step, recipient).length === 0)
  const warning = paysNobody
    ? danger('This looks like a payment, but in the simulation the recipient that it names gets nothing.')
    : caution('The contract does not do what this function usually does. Go by the simulated amounts.')
  return {
    ...fallback,
    limits: [...fallback.limits, ...kept],
    looseLimits: [
      ...(fallback.looseLimits ?? []),
      ...(reading.looseLimits ?? []).map((limit) => ({ ...limit, basis: 'guess' as const })),
      ...empty.map(({ recipient }) => ({ kind: 'receive' as const, amount: 0n, recipient, basis: 'guess' as const })),
    ],
    beneficiaries: [...beneficiariesOf(reading), ...fallback.beneficiaries],
    cautions: [warning, ...fallback.cautions],
  }
}

/** Some tokens read a huge amount as the whole balance. It then sets no limit, and the simulation gives the amount. */
function withWholeBalance(reading: Reading, { account, step }: Observed): Reading {
  const all = reading.limits.find(
    (limit) =>
      limit.kind === 'send' &&
      limit.exact &&
      isUnlimited(limit.amount) &&
      -changeIn(step, limit.asset, account) < limit.amount,
  )
  if (!all) return reading
  const isAll = ({ kind, asset, amount }: Limit) => kind !== 'grant' && asset === all.asset && amount === all.amount
  const warning = caution('This sends all that you hold of the token, with any that arrives before it is mined.')
  return {
    ...reading,
    limits: reading.limits.filter((limit) => !isAll(limit)),
    cautions: [...reading.cautions, warning],
  }
}

const fungiblesOf = ({ movements }: Step, holder: Address) =>
  movements.filter((moved) => moved.holder === holder && isFungible(moved.asset))
const gainsOf = ({ movements }: Step, holder: Address) =>
  movements.filter((moved) => moved.holder === holder && moved.change > 0n)

/** The limit that a loose one turns out to be. Of several balances that keep to it, it takes the nearest. */
function resolve(loose: LooseLimit, reading: Reading, { account, step }: Observed): Limit | undefined {
  const { kind, amount, basis } = loose
  const payees = reading.beneficiaries.filter(({ role }) => role === 'recipient').map(({ address }) => address)
  const holders = kind === 'send' ? [account] : loose.recipient ? [loose.recipient] : [...payees, account]
  const gapOf = (change: bigint) => (kind === 'send' ? amount + change : change - amount)
  const [nearest, other] = [...new Set(holders)]
    .flatMap((holder) => fungiblesOf(step, holder))
    .filter(
      ({ asset, change }) =>
        asset === (loose.asset ?? asset) && change < 0n === (kind === 'send') && gapOf(change) >= 0n,
    )
    .sort((a, b) => (gapOf(a.change) < gapOf(b.change) ? -1 : 1))
  if (!nearest) return undefined
  const limit =
    kind === 'send' ? sends(nearest.asset, amount, false) : receives(nearest.asset, amount, nearest.holder, false)
  // Without a named token, only a lone candidate is sure to be the one that the limit is about.
  return { ...limit, basis: other && !loose.asset ? 'guess' : basis } as Limit
}

/** A swap's name, unless it goes on to something else, as `swapAndStake` does, or is settled later. */
const isPlainSwap = (method: string) =>
  /^(swap|exchange)(?!\w*(order|request|queue|chain|debt))/i.test(method) && !/And[A-Z]|_and_/.test(method)

/** Whether the minimum is due at once, to someone whose balance would show it. */
function isDueNow({ asset, recipient }: LooseLimit, reading: Reading, observed: Observed): boolean {
  const { account, holders, isShared } = observed
  if (isShared || reading.isBridge || reading.placesOrder || reading.hidesRecipient) return false
  if (!reading.isBuiltIn && !isPlainSwap(reading.method)) return false
  if (reading.limits.some((limit) => limit.kind === 'send' && limit.asset === asset && limit.amount > 0n)) return false
  if (recipient) return holders.includes(recipient) && (recipient === account || asset !== 'native')
  const roles = reading.beneficiaries.map(({ role }) => role)
  const isMeasured = reading.beneficiaries.every(
    ({ role, address }) => role !== 'recipient' || holders.includes(address),
  )
  // Where no argument is named as the recipient, any other address may be.
  return isMeasured && (roles.includes('recipient') || !roles.includes('unknown'))
}

/** Whether a swap ignores its minimum. A fee or a tax may follow the check, but does not take half. */
function isIgnored(loose: LooseLimit, reading: Reading, observed: Observed): boolean {
  if (loose.kind !== 'receive' || !isDueNow(loose, reading, observed)) return false
  const gains = (loose.recipient ? [loose.recipient] : observed.holders).flatMap((to) => gainsOf(observed.step, to))
  // An argument's name does not say in which token its minimum is counted.
  return !gains.some(({ change }) => !reading.isBuiltIn || 2n * change >= loose.amount)
}

/** Limits on one balance add up, so a loose limit takes the place of any other that is about the same payment. */
function withLooseLimits(reading: Reading, observed: Observed): Reading {
  let { limits } = reading
  const unmatched: LooseLimit[] = []
  // A call that costs nothing, such as one that only stores a minimum, has no price.
  const pays = observed.step.movements.some(({ holder, change }) => holder === observed.account && change < 0n)
  const keyOf = (limit: Limit) => `${limit.kind} ${limit.asset} ${'recipient' in limit && limit.recipient}`
  for (const loose of reading.looseLimits ?? []) {
    const limit = resolve(loose, reading, observed)
    const same = limit && limits.find((other) => keyOf(other) === keyOf(limit))
    if (!limit) unmatched.push(...(pays ? [loose] : []))
    else if (!same || (limit.kind === 'send' && same.amount === limit.amount))
      limits = [...limits.filter((other) => other !== same), limit]
  }
  const ignored = unmatched.filter((loose) => loose.amount > 1n && isIgnored(loose, reading, observed))
  const looseLimits = unmatched.map((loose) => (ignored.includes(loose) ? { ...loose, amount: 0n } : loose))
  const warning = danger('In the simulation this takes your payment, and does not return the minimum that it names.')
  return { ...reading, limits, looseLimits, cautions: [...(ignored.length > 0 ? [warning] : []), ...reading.cautions] }
}

/** An argument that equals a measured movement is that amount, so it needs no leeway. */
function withNamedAmounts(reading: Reading, { account, step }: Observed): Reading {
  if (reading.isBuiltIn) return reading
  const moved = step.movements.filter(
    ({ asset, holder, change }) => isFungible(asset) && (holder === account || change > 0n),
  )
  const named = moved.flatMap(({ asset, holder, change }): Limit[] => {
    const size = change < 0n ? -change : change
    const amount = reading.fields
      .map(({ integer, value }) => (value.type === 'amount' && value.asset === asset ? value.amount : integer))
      .find((integer) => integer !== undefined && isRounding(asset, integer, size))
    const isAbout = (limit: Limit) =>
      limit.kind !== 'grant' && limit.asset === asset && (limit.kind === 'send' ? account : limit.recipient) === holder
    if (amount === undefined || limitsOf(reading).some(isAbout)) return []
    const limit = change < 0n ? sends(asset, amount, true) : receives(asset, amount, holder, true)
    return [{ ...limit, basis: 'guess' } as Limit]
  })
  return { ...reading, limits: [...reading.limits, ...named] }
}

/** Gives a bare number the unit of the limit or the measured amount that it equals, and says so where zero stood for the sender. */
function withMeanings(reading: Reading, { account, step }: Observed): Reading {
  const payments = reading.limits
    .filter(({ kind }) => kind !== 'grant')
    .sort((a, b) => Number(b.kind === 'send') - Number(a.kind === 'send'))
  const moved = step.movements.map(({ asset, change }) => ({ asset, amount: change < 0n ? -change : change }))
  const amounts = [...payments, ...[...moved, ...step.grants].filter(({ asset }) => isFungible(asset))]
  function explain(field: Field): Field {
    const { integer } = field
    const asset: Asset | undefined = amounts.find(
      (limit) => limit.amount === integer && (integer > 0n || field.role === 'limit'),
    )?.asset
    if (asset && integer !== undefined) return { ...field, value: { type: 'amount', asset, amount: integer } }
    const isSender = field.role === 'zeroPayee' && gainsOf(step, account).length > 0
    return isSender ? { ...field, value: { type: 'text', text: 'You (zero stands for the sender)' } } : field
  }
  return { ...reading, fields: reading.fields.map(explain), summary: reading.summary?.map(explain) }
}

/** An inner call that a contract sends concerns that contract's balances, which are not measured. */
function fit(reading: Reading, observed: Observed): Reading {
  if (reading.sentBy) return reading
  const steps = [withWholeBalance, giveWay, withLooseLimits, withNamedAmounts, withMeanings]
  const fitted = steps.reduce((each, next) => next(each, observed), reading)
  const isShared = observed.isShared || fitted.children.length > 1
  return { ...fitted, children: fitted.children.map((child) => fit(child, { ...observed, isShared })) }
}

/** Fits each call's reading to its simulated step. `payees` are those whose balances were measured besides the account's. */
export function evidenceFrom(
  account: Address,
  readings: Reading[],
  simulation: Simulation,
  payees: { recipient: Address }[],
): Evidence {
  const holders = [account, ...payees.map(({ recipient }) => recipient)]
  const fitted = readings.map((reading, call) => {
    const step = simulation.steps[call]
    return step ? fit(reading, { account, step, holders }) : reading
  })
  return { account, readings: fitted, simulation }
}
