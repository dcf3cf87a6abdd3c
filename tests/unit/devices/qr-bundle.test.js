import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'

const root = 'dist/extension'
const read = (file) => readFileSync(join(root, file), 'utf8')
const files = readdirSync(root, { recursive: true })

/** The file, and every script that loading it loads. An `import()` has a bracket, and so does not match. */
function loadedWith(file, found = new Set()) {
  if (found.has(file)) return found
  found.add(file)
  for (const [, path] of read(file).matchAll(/(?:src=|from\s*|import\s*)"(\.?\/[^"]+\.js)"/g)) {
    loadedWith(path.startsWith('/') ? path.slice(1) : join(dirname(file), path), found)
  }
  return found
}

test.each([
  ['the UR library', 'Invalid Bytewords'],
  ['the QR reader', 'inversionAttempts'],
  ['the request', 'eth-sign-request'],
  ['pairing', 'crypto-hdkey'],
])('%s is in neither the worker nor what a page loads at first', (_, mark) => {
  const pages = files.filter((file) => file.endsWith('.html'))
  for (const page of pages) expect(loadedWith(page).size).toBeGreaterThan(2)
  const eager = ['background.js', ...pages].flatMap((entry) => [...loadedWith(entry)])
  const holders = files.filter((file) => file.endsWith('.js') && read(file).includes(mark))
  expect(holders).not.toEqual([])
  expect(holders.filter((file) => eager.includes(file))).toEqual([])
})
