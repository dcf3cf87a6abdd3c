import { type Address, formatUnits } from 'viem'
import { type Asset, assetParts, contractOf } from '../core/action/asset.ts'
import { intentAsReference } from '../core/action/notes.ts'
import { isSigned } from '../core/action/states.ts'
import { type DisplayContext, isDebt, isNever, unitOf } from '../core/card/values.ts'
import { archivedBooksOf, booksOf } from '../delivery/bookings.ts'
import type { BookedMovement, Booking, Books } from '../storage/bookings.ts'
import { read } from '../storage/database.ts'
import { type NamesOf, openNames } from '../storage/journal/naming.ts'
import type { PaymentRow } from './payments-csv.ts'

// The rows of the payments export, with today's names. docs/bookkeeping.md describes them.

function unitsOf(display: DisplayContext, asset: Asset, amount: bigint) {
  const { symbol = '', decimals, unlisted } = unitOf(display, asset)
  const parts = assetParts(asset)
  const id = parts.standard === 'native' ? undefined : parts.id
  const places = id === undefined ? decimals : 0
  return {
    // Any contract can claim any symbol, and a sum by this column must not mix it with the true token.
    asset: [symbol, id !== undefined && `#${id}`, unlisted && '(unlisted)'].filter(Boolean).join(' '),
    amount: places === undefined ? '' : formatUnits(amount, places),
    base_units: String(amount),
    remarks: [
      places === undefined && "The token's decimals are not known, so only base units are given.",
      isDebt(display, asset) && 'This token stands for a debt.',
    ],
  }
}

function movementCells(display: DisplayContext, account: Address | undefined, movement: BookedMovement) {
  const { asset, change, party } = movement
  const [payer = '', payee] = change < 0n ? [account, party] : [party, account]
  return {
    direction: change < 0n ? 'out' : 'in',
    payer,
    payee: payee ?? '',
    payee_name: (payee && display.directory.get(payee)?.name) ?? '',
    token: contractOf(asset) ?? '',
    ...unitsOf(display, asset, change < 0n ? -change : change),
  }
}

const noMovement = { direction: '', payer: '', payee: '', payee_name: '', asset: '', token: '', amount: '' }

const feeCells = ({ currency }: DisplayContext, fee: bigint | undefined) => ({
  fee: fee === undefined ? '' : formatUnits(fee, currency.decimals),
  fee_asset: fee === undefined ? '' : currency.symbol,
  fee_base_units: String(fee ?? ''),
})

const timeCell = (ms: number | undefined) =>
  ms === undefined || isNever(ms / 1000) ? '' : `${new Date(ms).toISOString().slice(0, 19)}Z`

async function rowsOf(namesOf: NamesOf, books: Books): Promise<PaymentRow[]> {
  const { chainId, account, requester, intentId, tokens, bookings } = books
  if (bookings.length === 0) return []
  const assets = bookings.flatMap(({ movements }) => movements.map(({ asset }) => asset))
  const { naming, display } = await namesOf([{ chain_id: chainId, tokens }], assets)
  function rowOf(booking: Booking, movement: BookedMovement | undefined, isFirst: boolean): PaymentRow {
    const { remarks, ...cells } = movement
      ? movementCells(display, account, movement)
      : { ...noMovement, base_units: '', remarks: [] }
    return {
      time: timeCell(booking.time),
      chain: naming.chain(chainId),
      chain_id: String(chainId),
      account: account ?? '',
      requester,
      reference: (movement ?? booking).reference ?? intentAsReference(intentId) ?? '',
      status: booking.status,
      ...cells,
      ...feeCells(display, isFirst ? booking.fee : undefined),
      transaction: booking.transaction ?? '',
      block: String(booking.block ?? ''),
      intent_id: intentId,
      remark: [movement?.remark, ...remarks, booking.remark].filter(Boolean).join(' '),
    }
  }
  return bookings.flatMap((booking) =>
    booking.movements.length === 0
      ? rowOf(booking, undefined, true)
      : booking.movements.map((movement, index) => rowOf(booking, movement, index === 0)),
  )
}

const pageSize = 50

/**
 * The rows of the reviews whose ids follow `after`, and how many of those are still `pending`. Both stores are read
 * together, so a review that is archived during an export is in it once.
 */
export async function readPayments(after = ''): Promise<{ rows: PaymentRow[]; pending: number; next?: string }> {
  const range = IDBKeyRange.lowerBound(after, true)
  const [reviews, archived] = await read((reader) =>
    Promise.all([
      reader.objectStore('reviews').getAll(range, pageSize),
      reader.objectStore('archivedReviews').getAll(range, pageSize),
    ]),
  )
  const [next] = [reviews, archived].flatMap((list) => list[pageSize - 1]?.id ?? []).sort()
  const isOnPage = ({ id, state }: (typeof reviews | typeof archived)[number]) =>
    isSigned(state) && (next === undefined || id <= next)
  const signed = reviews.filter(isOnPage)
  const books = [...(await Promise.all(signed.map(booksOf))), ...archived.filter(isOnPage).map(archivedBooksOf)]
  const namesOf = await openNames()
  const rows = await Promise.all(books.map((each) => rowsOf(namesOf, each)))
  const pending = signed.filter(({ delivery, duty }) => delivery?.holdsNonce && duty !== 'paused')
  return { rows: rows.flat(), pending: pending.length, next }
}
