import type { Payment } from '../decode/payments.ts'
import { costOf } from './lines.ts'
import type { Line, Row } from './model.ts'
import type { DisplayContext } from './values.ts'

/** Puts each payment's reference under its payee. If a payee is paid more than once, each payment has its own amount. */
export function withReferences(display: DisplayContext, rows: Row[], payments: Payment[]): Row[] {
  function referenced(line: Line): Line {
    if (line.kind !== 'party') return line
    const own = payments.filter(({ payee }) => payee === line.party.address)
    if (!own.some(({ reference }) => reference)) return line
    const references = own.map(({ reference: text, asset, amount }) => ({
      text,
      ...(own.length > 1 && { figure: costOf(display, asset, amount) }),
    }))
    return { ...line, references }
  }
  return rows.map((row) => (row.lines ? { ...row, lines: row.lines.map(referenced) } : row))
}
