import { type Address, checksumAddress } from 'viem'
import type { AccountRecords, ChangedRecords } from '../../../core/action/account-records.ts'
import { lowerHex } from '../../../core/action/primitives.ts'
import type { DecodeContext } from '../../../core/decode/reading.ts'
import type { Directory } from '../../../core/policy/directory.ts'
import type { CallTrace, WitnessCall } from '../witness.ts'
import { accountChangesIn } from './changes.ts'
import { type Measured, unexplained } from './explained.ts'
import { handoverFinder, type PossibleHandover } from './handovers.ts'

/** The account's other records as a trace alone shows them. `settleRecords` finishes them. */
export type TracedRecords = AccountRecords<PossibleHandover>

/** The account's slots that one call changed and that nothing measured explains, by contract. */
export function otherRecords(
  { to, data }: Pick<WitnessCall, 'to' | 'data'>,
  trace: CallTrace,
  measured: Measured,
): ChangedRecords<PossibleHandover>[] {
  const account = lowerHex(measured.plan.account)
  const { changes, keysOf } = accountChangesIn(trace, account, data)
  const changed = new Set(changes.map(({ contract }) => contract))
  const handoversAmong = handoverFinder({ ...measured, account, target: to && lowerHex(to), trace, changed, keysOf })
  const others = unexplained(changes, measured)
  return [...new Set(others.map(({ contract }) => contract))].map((contract) => {
    const inContract = others.filter((change) => change.contract === contract)
    return { contract: checksumAddress(contract), handovers: handoversAmong(contract, inContract) }
  })
}

/** Any further addresses stay parties, so that a contract cannot make the wallet ask about thousands. */
const maxTokensAsked = 16

/** Drops the handovers whose party is only the token that a record is about. */
export async function settleRecords(
  traced: TracedRecords,
  directory: Directory,
  { tokenFacts }: Pick<DecodeContext, 'tokenFacts'>,
): Promise<AccountRecords> {
  const isListedToken = (party: Address) => directory.get(party)?.token !== undefined
  const unsure = traced
    .flat()
    .flatMap(({ handovers }) => handovers)
    .flatMap(({ party, unlessToken }) => (unlessToken && !isListedToken(party) ? [party] : []))
  const asked = [...new Set(unsure)].slice(0, maxTokensAsked)
  const facts = await Promise.all(asked.map((party) => tokenFacts(party)))
  const tokens = asked.filter((_, index) => facts[index]?.standard !== 'none')
  const isParty = ({ party, as, unlessToken }: PossibleHandover) =>
    as === 'successor' || !(isListedToken(party) || (unlessToken && tokens.includes(party)))
  return traced.map((call) =>
    call.map(({ contract, handovers }) => ({
      contract,
      handovers: handovers.filter(isParty).map(({ party, as }) => ({ party, as })),
    })),
  )
}
