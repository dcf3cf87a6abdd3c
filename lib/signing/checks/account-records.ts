import { consensusOf } from '../../chain/simulate/consensus.ts'
import { handoversIn, partiesIn } from '../../core/action/account-records.ts'
import { Refusal } from '../../core/action/refusal.ts'
import { unnamedHandovers } from '../../core/card/records.ts'
import { evidenceOf } from '../exposure.ts'
import type { EffectFacts } from '../facts.ts'

// No hash covers the account's other records, so each later run is compared with those that the card was drawn from.

/** A contract could otherwise appoint someone at approval, and hide it by making the wallet's own EVM abstain. */
export function recordsAreTracedAgain({ effects, shownRecords }: EffectFacts): void {
  if (effects.kind !== 'action' || !shownRecords) return
  const { outcome, ownEvmCause } = consensusOf(effects.chain, effects.witnesses)
  const isPlainPayment = shownRecords.flat().length === 0 && effects.readings.every(({ method }) => method === '')
  if (!ownEvmCause || !outcome.ok || isPlainPayment) return
  const message = `The card said what else this changes about the account, and Countersign's own EVM could not check that again: ${ownEvmCause.replace(/\.$/, '')}.`
  throw new Refusal('SIMULATION_UNAVAILABLE', message)
}

export function nobodyElseGainsPower({ effects, shownRecords }: EffectFacts): void {
  if (effects.kind !== 'action') return
  const shown = new Set(handoversIn(shownRecords).map(({ contract, party }) => contract + party))
  const unshown = unnamedHandovers(evidenceOf(effects)).find(({ contract, party }) => !shown.has(contract + party))
  if (!unshown) return
  const message = `The chain has changed since this was simulated: ${unshown.party} would gain a record of the account in ${unshown.contract}, which the card did not show.`
  throw new Refusal('STATE_CHANGED', message)
}

/** The approval is compared with the stored records, so they may hold nobody whom the redrawn card leaves out. */
export function redrawnCardShowsEveryone({ effects, shownRecords }: EffectFacts): void {
  if (effects.kind !== 'action') return
  const parties = partiesIn(effects.records)
  if (partiesIn(shownRecords).every((party) => parties.includes(party))) return
  throw new Refusal(
    'STATE_CHANGED',
    "The chain has changed since this was simulated, and the card's parties are out of date.",
  )
}
