import type { JournalGroup } from '../schema.ts'

/** Lets a search match amounts with or without commas, and reason codes with or without underscores. */
export const normalise = (text: string) =>
  text
    .toLowerCase()
    .replace(/(?<=\d),(?=\d)/g, '')
    .replaceAll('_', ' ')

const uuid = /\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/g

/**
 * Any few digits occur in some hash, so a number must stand by itself: 100 finds 100 and 100.25, and not 1000. Digits
 * that may have been copied from an address or a hash still find it: four at an end of an address, or eight anywhere.
 */
function numberPattern(number: string): RegExp {
  const [whole, fraction] = number.split('.')
  const start = `(?<![\\w.])${whole}`
  if (fraction !== undefined) {
    const significant = fraction.replace(/0+$/, '')
    return new RegExp(`${start}(\\.${fraction}|${significant && `\\.${significant}`}(?!\\w|\\.\\d))`)
  }
  const rest = `[0-9a-f]{${Math.max(0, 40 - number.length)}}`
  const inHex = number.length >= 8 ? `0x[0-9a-f]*${number}` : `0x(${number}${rest}|${rest}${number})\\b`
  return new RegExp(number.length >= 4 ? `${start}(?!\\w)|${inHex}` : `${start}(?!\\w)`)
}

/** Whether a group has every word of a search. */
export function matcherOf(
  search: string,
): (group: Pick<JournalGroup, 'title' | 'standing' | 'at' | 'words'>) => boolean {
  const tests = normalise(search)
    .split(/\s+/)
    .filter(Boolean)
    .map((word): ((text: string, day: string) => boolean) => {
      if (!/^\d+(\.\d*)?$/.test(word)) return (text, day) => text.includes(word) || day.includes(word)
      const pattern = numberPattern(word)
      return (text, day) => (pattern.test(text) && pattern.test(text.replace(uuid, ''))) || day.startsWith(`${word}-`)
    })
  return ({ title, standing, at, words }) => {
    const text = normalise(`${title} ${standing?.title ?? ''}`) + words
    return tests.every((test) => test(text, at.slice(0, 10)))
  }
}
