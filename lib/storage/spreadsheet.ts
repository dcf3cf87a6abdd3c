import Papa from 'papaparse'

/** Excel holds 32,767 characters in a cell. */
const maxCell = 30_000
const invisible = /(?!\n)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu
/** Finds where a formula could start. With another separator, a cell also starts after a semicolon or a line break. */
const formulaStart = /(^|[;,\n])(?=[^\S\n]*"*[=+\-@＝＋－＠])/g

export function escapeCell(value: string | number | undefined): string {
  const whole = String(value ?? '').replace(invisible, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`)
  const safe = whole.slice(0, maxCell).replace(formulaStart, "$1'")
  return safe.length < maxCell ? safe : `${safe.slice(0, maxCell)}…`
}

/** With a `header`, the text begins a file, and starts with a byte order mark, by which Excel recognises UTF-8. */
export function csvLines(rows: string[][], header?: readonly string[]): string {
  const lines = [...(header ? [[...header]] : []), ...rows].map((row) => `${Papa.unparse([row], { quotes: true })}\r\n`)
  return (header ? '\uFEFF' : '') + lines.join('')
}
