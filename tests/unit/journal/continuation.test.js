import { createHash } from 'node:crypto'
import { expect, test } from 'vitest'
import { verifyTexts } from '../../support/ageing.js'
import { entriesOf, resigned } from '../../support/journal.js'

const at = '2026-01-31T00:00:00.000Z'
const journalOf = (...events) =>
  resigned([...events, 'checkpoint'].map((event) => ({ version: 1, seq: 0, at, prev: '', event })))

const verify = (...files) => verifyTexts(...files.map((lines) => lines.join('\n')))

function continuation(after, prev) {
  const body = JSON.stringify({ version: 2, event: 'continuation', after, prev, kept: 0 })
  return `${body.slice(0, -1)},"hash":"0x${createHash('sha256').update(body).digest('hex')}"}`
}

test('the start of an export cannot be cut off and passed off as archived', async () => {
  const text = await journalOf('one', 'two', 'three')
  const [lines, [, second]] = [text.trimEnd().split('\n'), entriesOf(text)]
  await expect(verify(lines)).resolves.toMatchObject({ entries: 3 })
  await expect(verify([continuation(2, second.hash), ...lines.slice(2)])).rejects.toThrow('its start was cut off')
  await expect(verify([lines[0], continuation(2, second.hash), ...lines.slice(2)])).rejects.toThrow(
    'not its first line',
  )
})

test("a file does not join another journal's archive of the same length", async () => {
  const [ours, theirs] = await Promise.all([journalOf('one'), journalOf('other')])
  await expect(verify(theirs.trimEnd().split('\n'), [continuation(1, entriesOf(ours)[0].hash)])).rejects.toThrow(
    'another journal',
  )
})
