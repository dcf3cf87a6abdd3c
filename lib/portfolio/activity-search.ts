import { matcherOf } from '../storage/journal/search.ts'

const date =
  /\b((?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*)(?: (\d\d?)\b(?![.,:]\d),?)?(?: (20\d\d)\b,?)?/g
const clock = /\b(\d\d?):(\d\d)(?::\d\d)?\b/g
const shortHex = /(0x[\da-f]+)(?:…|\.{2,})([\da-f]+)\b/g
/** What a row draws around its words and amounts. */
const decoration = /(?<!\S)[+−≈·]|(…|\.{3})(?!\S)/g

const monthName = new Intl.DateTimeFormat('en', { month: 'long' })

/**
 * Whether an entry has all that a search asks for. A date, a time or a shortened address is matched as a whole, as the
 * list shows it, so that "jan 1" finds neither Jan 10 nor 1 USDC on Jan 5. The rest must be among the entry's words.
 */
export function isFound(search: string, at: number, words: string): boolean {
  const time = new Date(at)
  const isOnDay = (month: string, day?: string, year?: string) =>
    monthName.format(time).toLowerCase().startsWith(month) &&
    (!day || Number(day) === time.getDate()) &&
    (!year || Number(year) === time.getFullYear())
  const rest = search
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(date, (all, month, day, year) => (isOnDay(month, day, year) ? '' : all))
    .replace(clock, (all, hour, minute) => (+hour === time.getHours() && +minute === time.getMinutes() ? '' : all))
    .replace(shortHex, (all, start, end) => (new RegExp(`${start}[\\da-f]*${end}\\b`, 'i').test(words) ? '' : all))
    .replace(decoration, '')
  // `plainText` puts this note in brackets, which the list does not show.
  const title = words.replace(/\((unlisted token \w+)\)/g, '$1')
  return matcherOf(rest)({ title, at: time.toISOString(), words: '' })
}
