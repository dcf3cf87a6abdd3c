import { type Address, zeroAddress } from 'viem'
import type { Row } from '../../core/card/model.ts'
import { decodeCall } from '../../core/decode/call.ts'
import { limitsOfKind } from '../../core/decode/limits.ts'
import { readMessage } from '../../core/decode/message.ts'
import { parseTypedData } from '../../core/decode/payload.ts'
import { type DecodeContext, type Reading, withRole } from '../../core/decode/reading.ts'
import { type JournalEntry, requestedCallsIn } from './entry.ts'
import type { GroupNames } from './naming.ts'

// A request that was refused before it had a card is decoded again from the journal, for display only.

const maxRows = 40

function rowsOf({ naming }: GroupNames, reading: Reading, account: Address): Row[] {
  const parties = (label: string, role: 'recipient' | 'spender') =>
    [...new Set(withRole([reading], role).map(({ address }) => address))]
      // The account receives a swap's proceeds itself, which makes it no payee.
      .filter((address) => address !== account || limitsOfKind([reading], 'receive').every(({ exact }) => exact))
      .map((address): Row => ({ label, role, value: naming.address(address) }))
  return [
    ...limitsOfKind([reading], 'send').map(({ asset, amount, exact }): Row => {
      return {
        label: exact ? 'Asked to send' : 'Asked to send at most',
        flow: 'out',
        value: naming.amount(asset, amount),
      }
    }),
    ...parties('Recipient', 'recipient'),
    ...limitsOfKind([reading], 'grant').map(({ asset, amount }): Row => {
      return { label: 'Asked to allow', flow: 'grant', value: naming.amount(asset, amount) }
    }),
    ...parties('Spender', 'spender'),
  ]
}

async function callRows(names: GroupNames, account: Address, entry: JournalEntry): Promise<Row[]> {
  const calls = (requestedCallsIn(entry)?.calls ?? []).slice(0, maxRows).map(async ({ target, calldata, ...call }) => {
    const value = BigInt(call.value)
    const decode = (context: DecodeContext) => decodeCall({ account, target, value, calldata }, context)
    // A damaged import fails every reading, so the built-in decoders get a second try by themselves.
    const reading = await decode(names.decoding)
      .catch(() => decode({ ...names.decoding, library: undefined }))
      .catch(() => undefined)
    if (reading) return rowsOf(names, reading, account)
    // The value and the target of a call are known even if its calldata cannot be read.
    const paid: Row = { label: 'Asked to send', flow: 'out', value: names.naming.amount('native', value) }
    const called: Row = { label: 'Contract', role: 'contract', value: names.naming.address(target) }
    return [...(value > 0n ? [paid] : []), ...(target === zeroAddress ? [] : [called])]
  })
  return (await Promise.all(calls)).flat()
}

async function messageRows(names: GroupNames, account: Address, { subject, requester }: JournalEntry): Promise<Row[]> {
  if (subject?.kind !== 'message') return []
  const { payload } = subject.cosigns && 'payload' in subject.cosigns ? subject.cosigns : subject
  if (payload?.scheme !== 'eip712') return []
  const typed = parseTypedData(payload.typedData, 'v4')
  return rowsOf(names, await readMessage(typed, { account, origin: requester }, names.decoding), account)
}

/** The amounts and the parties that a group's request named. It is empty if a card or the inbox has shown them. */
export async function requestedRows(names: GroupNames, entries: JournalEntry[]): Promise<Row[]> {
  const [first] = entries
  if (!first?.account || entries.some(({ card, summary }) => card ?? summary)) return []
  const rows = requestedCallsIn(first) ? callRows : messageRows
  return (await rows(names, first.account, first).catch(() => [])).slice(0, maxRows)
}
