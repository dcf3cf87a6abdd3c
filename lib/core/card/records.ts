import type { Address } from 'viem'
import { type Handover, handoversIn } from '../action/account-records.ts'
import { contractOf } from '../action/asset.ts'
import type { Evidence } from '../decode/limits.ts'
import { beneficiariesOf, danger } from '../decode/reading.ts'
import { inDetails } from './lines.ts'
import type { Row, Warning } from './model.ts'
import { type CardContext, partyRow } from './parties.ts'
import { type DisplayContext, textRow } from './values.ts'

// What the card says of the account's other records, and of those whom they may give power.

export const handoverLabel = 'May gain power'

/** A contract could otherwise fill the card with made-up parties. */
const maxShown = 3

/** The handovers that no reading shows already, as a named power or as an allowance in the same contract. */
export function unnamedHandovers({ readings, simulation, records }: Evidence) {
  const named = readings
    .flatMap(beneficiariesOf)
    .flatMap(({ role, address, power, label }) => (power || (role === 'spender' && label) ? [address] : []))
  const grants = simulation.steps.flatMap((step) => step.grants)
  return handoversIn(records).filter(
    ({ party, contract, as }) =>
      !named.includes(party) &&
      !(as === 'key' && grants.some(({ asset, spender }) => spender === party && contractOf(asset) === contract)),
  )
}

/** One handover for each party, with strangers first. */
export function handoversShown({ directory }: DisplayContext, evidence: Evidence) {
  const strangersFirst = (a: Handover, b: Handover) => Number(directory.has(a.party)) - Number(directory.has(b.party))
  return [...new Map(unnamedHandovers(evidence).map((each) => [each.party, each])).values()].sort(strangersFirst)
}

export function handoverRows(context: CardContext, evidence: Evidence): Row[] {
  return handoversShown(context, evidence)
    .slice(0, maxShown)
    .map(({ party }) => partyRow(context, handoverLabel, party))
}

/** A contract without a name needs no address here if it is the only one called, since it has a row of its own. */
function contractName({ directory }: DisplayContext, { readings }: Evidence, contract: Address): string {
  const isOnlyTarget = readings.every(({ target }) => target === contract)
  return directory.get(contract)?.name ?? (isOnlyTarget ? 'the contract' : contract)
}

export function handoverWarnings(context: DisplayContext, evidence: Evidence): Warning[] {
  const handovers = handoversShown(context, evidence)
  const warnings = handovers.slice(0, maxShown).map(({ party, contract, as }): Warning => {
    const name = context.directory.get(party)?.name
    const [who, where] = [name ?? party, contractName(context, evidence, contract)]
    const text =
      as === 'successor'
        ? `This puts ${who} in your place in a record of ${where}. What is yours there may become theirs.`
        : `This may let ${who} act for you, or take what is yours: ${where} records that address together with yours.`
    return { text, tone: name ? 'caution' : 'danger' }
  })
  const more = handovers.length - maxShown
  if (more <= 0) return warnings
  return [...warnings, danger(`${more} more ${more === 1 ? 'address' : 'addresses'} may gain power in the same way.`)]
}

const label = 'Also changes'

/** Says what was looked for, because a position that is kept under an id shows no address. */
export function recordRows(context: DisplayContext, evidence: Evidence): Row[] {
  const contracts = [...new Set(evidence.records?.flat().map(({ contract }) => contract))]
  if (contracts.length === 0 && evidence.readings.every(({ method }) => method === '')) return []
  if (!evidence.records) return [textRow(label, 'not checked')]
  const remarks = [{ text: 'only those that name your address are seen', tone: 'plain' as const }]
  if (contracts.length === 0) return inDetails({ ...textRow(label, 'no other record found'), remarks })
  const names = contracts.slice(0, maxShown).map((contract) => contractName(context, evidence, contract))
  const more = contracts.length > maxShown ? [`${contracts.length - maxShown} more`] : []
  return [{ ...textRow(label, `your records in ${new Intl.ListFormat('en').format([...names, ...more])}`), remarks }]
}
