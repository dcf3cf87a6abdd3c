import Papa from 'papaparse'
import { createElement } from 'react'
import { renderToStaticMarkup } from 'react-dom/server'
import { GroupRow } from '../../components/journal/group-list.tsx'
import { TimelineItemView } from '../../components/journal/timeline.tsx'

// The journal as its owner reads it: the worker's answers, drawn by the page's own components.

function textOf(component, props) {
  return renderToStaticMarkup(createElement(component, props))
    .replace(/<\/(dt|dd|p|h\d|time|summary|strong)>/g, ' ')
    .replace(/<[^>]*>/g, '')
    .replaceAll('&#x27;', "'")
    .replace(/ +/g, ' ')
}

/** `send` sends an owner's message. Each row has its `text` in the list, and the `timeline` that it opens. */
export async function journalRows(send, search = '', before = undefined) {
  const { groups, next } = await send('journal.list', { search, before })
  const rows = groups.map(async (group) => {
    const { items } = await send('journal.timeline', { of: group.seq })
    const timeline = items.map((item) => ({ ...item, text: textOf(TimelineItemView, { item, since: group.at }) }))
    return { ...group, text: textOf(GroupRow, { group }), timeline }
  })
  return [...(await Promise.all(rows)), ...(next ? await journalRows(send, search, next) : [])]
}

export async function journalCsv(send) {
  let [whole, page] = ['', {}]
  do {
    page = await send('journal.exportCsv', { after: page.next })
    whole += page.text
  } while (page.next)
  return Papa.parse(whole, { header: true, skipEmptyLines: true }).data
}

/** Every text of the list, the timelines and the CSV's two columns of prose. */
export async function journalTexts(send) {
  const [rows, csv] = [await journalRows(send), await journalCsv(send)]
  return [
    ...rows.flatMap(({ text, timeline }) => [text, ...timeline.map((item) => item.text)]),
    ...csv.flatMap(({ summary, details }) => [summary, details]),
  ]
}

/** Base units, an asset id, a field name, or the mark of a value or a drawing that is missing. */
export const forPrograms =
  /base units|\bwei\b|\d of native|(erc\d+|permit2):0x|\b(?!eth_|personal_)[a-z]+(_[a-z]+)+\b|undefined|\bnull\b|NaN|\[object|cannot be shown/
