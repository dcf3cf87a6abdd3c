import { isAscii } from 'node:buffer'
import { cpSync, mkdtempSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { unzipSync } from 'fflate'
import { expect, onTestFinished, test } from 'vitest'
import { zipExtension } from '../../scripts/archive.mjs'

const zip = zipExtension()
const files = unzipSync(zip)
const manifest = JSON.parse(Buffer.from(files['manifest.json']))

test('the zip does not depend on where the files are, or on their dates', () => {
  const copy = mkdtempSync(join(tmpdir(), 'countersign-zip-'))
  onTestFinished(() => rmSync(copy, { recursive: true }))
  cpSync('dist/extension', copy, { recursive: true })
  utimesSync(join(copy, 'background.js'), 1, 1)
  expect(Buffer.compare(zipExtension(copy), zip)).toBe(0)
})

test('it has its icons, no key and no way in, and the docs explain each permission', () => {
  expect(Object.keys(manifest.icons)).toEqual(expect.arrayContaining(['16', '48', '128']))
  expect(Object.keys(files)).toEqual(expect.arrayContaining(Object.values(manifest.icons)))
  for (const name of ['key', 'externally_connectable', 'web_accessible_resources'])
    expect(manifest).not.toHaveProperty(name)
  const [, table] = readFileSync('docs/security.md', 'utf8').split('## Permissions')
  expect([...table.matchAll(/^\| `(\w+)`/gm)].map(([, name]) => name).sort()).toEqual(manifest.permissions.toSorted())
})

test("it carries its own licence, and those of the worker's, the pages' and the data's packages", () => {
  const notices = Buffer.from(files['LICENSES.txt']).toString()
  for (const name of ['.', 'node_modules/viem', 'node_modules/preact', 'node_modules/@uniswap/default-token-list'])
    expect(notices).toContain(readFileSync(join(name, 'LICENSE'), 'utf8').trim())
  expect(notices).not.toContain(process.cwd())
})

test('the scripts that a card waits for are ASCII, and the window has no passkey code until it needs it', () => {
  for (const name of ['background.js', 'review-window.js']) expect(isAscii(files[name]), name).toBe(true)
  expect(files['review-window.js'].length).toBeLessThan(80_000)
  expect(Buffer.from(files['review-window.js']).toString()).toContain('import(`/passkey-signature.js`)')
  expect(files).toHaveProperty(['passkey-signature.js'])
})

test('the zip, the worker and what is injected in a page keep to their sizes', () => {
  const injected = manifest.content_scripts.flatMap(({ js }) => js).reduce((sum, file) => sum + files[file].length, 0)
  expect(injected).toBeLessThan(10_000)
  expect(statSync('dist/extension/background.js').size).toBeLessThan(1_500_000)
  expect(zip.length).toBeLessThan(1_200_000)
})
