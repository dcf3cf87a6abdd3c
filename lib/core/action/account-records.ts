import type { Address } from 'viem'

// What a call changes about the account besides its measured balances and allowances. Only the wallet's own EVM can see
// this, so it is neither hashed nor compared between witnesses.

/**
 * An address that a changed record ties to the account, and that may thereby gain power over it. It is the record's
 * second `key`, or its new `value`, or the `successor` that takes the account's place in it.
 */
export type Handover = { party: Address; as: 'key' | 'value' | 'successor' }

/** One contract in which such records change. */
export type ChangedRecords<Found = Handover> = { contract: Address; handovers: Found[] }

/** One list for each call. An empty list means that the call was traced, and that nothing else was found to change. */
export type AccountRecords<Found = Handover> = ChangedRecords<Found>[][]

export const handoversIn = (records: AccountRecords = []) =>
  records.flat().flatMap(({ contract, handovers }) => handovers.map((handover) => ({ contract, ...handover })))

export const partiesIn = (records?: AccountRecords) => [...new Set(handoversIn(records).map(({ party }) => party))]
