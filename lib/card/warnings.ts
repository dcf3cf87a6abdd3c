import { dangerMark, flatten, type Reading } from '../decode/reading.ts'
import type { Warning } from './model.ts'

export function readingWarnings(readings: Reading[]): Warning[] {
  const all = readings.flatMap(flatten)
  const cautions = all.flatMap(({ cautions }) => cautions)
  if (all.some(({ unexplained }) => unexplained.length > 0)) {
    cautions.push('This holds values that nothing explains. They are listed under “Every argument”.')
  }
  return [...new Set(cautions)].map((caution) =>
    caution.startsWith(dangerMark)
      ? { text: caution.slice(dangerMark.length), tone: 'danger' }
      : { text: caution, tone: 'caution' },
  )
}

export function loudestFirst(warnings: Warning[]): Warning[] {
  const distinct = [...new Map(warnings.map((warning) => [warning.text, warning])).values()]
  return distinct.sort((a, b) => Number(b.tone === 'danger') - Number(a.tone === 'danger'))
}
