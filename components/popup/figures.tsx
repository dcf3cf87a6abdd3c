import type { ReactNode } from 'react'
import type { AmountValue } from '../../lib/core/card/model.ts'
import { formatDollars } from '../../lib/portfolio/prices/dollars.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'

/** Four decimals that count, cut and never rounded up. A number of over twelve digits is written as a power of ten. */
function shorten(number: string): ReactNode {
  const digits = number.split('.')[0]?.replaceAll(',', '') ?? ''
  if (digits.length > 12)
    return (
      <>
        {digits[0]}.{digits.slice(1, 3)}×10<sup>{digits.length - 1}</sup>
      </>
    )
  const [, lead = number, rest] = /^(0\.0*\d{1,4}|[\d,]{1,5}\.\d{1,4}|[\d,]+\.\d{1,2})(\d*)$/.exec(number) ?? []
  return rest ? `${lead}…` : lead
}

/** An amount for a row of a list. The asset's own screen has it whole. */
export function ShortAmount({ number, unit }: Pick<AmountValue, 'number' | 'unit'>) {
  return (
    <span className="figure">
      {shorten(number)} <UntrustedText text={unit} kind="symbol" />
    </span>
  )
}

/** The cents are drawn quietly. */
export function DollarFigure({ value }: { value: bigint }) {
  const written = formatDollars(value)
  const [, dollars = written, cents] = /^(\$[\d,]+)(\.\d\d)$/.exec(written) ?? []
  return (
    <span className="figure">
      {dollars}
      {cents && <span className="cents">{cents}</span>}
    </span>
  )
}

const relative = new Intl.RelativeTimeFormat('en', { numeric: 'always' })
const units = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const

/** Such as "3 hours ago", for a time in Unix seconds. */
export function ago(time: number): string {
  const seconds = Date.now() / 1000 - time
  const [unit, length] = units.find(([, length]) => seconds >= length) ?? []
  return unit && length ? relative.format(-Math.floor(seconds / length), unit) : 'moments ago'
}
