import { execSync } from 'node:child_process'
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, posix } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }

/** The documents that npm packs. It packs a copy without scripts, since npm 10 builds even when told not to. */
function packedDocuments() {
  const copy = mkdtempSync(join(tmpdir(), 'countersign-pack-'))
  onTestFinished(() => rmSync(copy, { recursive: true }))
  for (const path of ['README.md', 'CHANGELOG.md', 'LICENSE', 'docs'])
    cpSync(path, join(copy, path), { recursive: true })
  writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }))
  const [{ files }] = JSON.parse(execSync('npm pack --dry-run --json --offline', { cwd: copy, stdio: 'pipe' }))
  return files.map(({ path }) => path)
}

const proseOf = (file) => readFileSync(file, 'utf8').replace(/^ *```[\s\S]*?^ *```/gm, '')

function relativeLinksIn(file) {
  const links = proseOf(file)
    .replace(/`[^`\n]*`/g, '')
    .matchAll(/(?:\]\(|\b(?:src|href)="|^\[[^\]]+\]: +)([^\s")]+)/gm)
  return Array.from(links, ([, link]) => link).filter((link) => !/^[a-z]+:/.test(link))
}

/** The anchors that GitHub and npm give to a file's headings. */
const anchorsOf = (file) =>
  Array.from(proseOf(file).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  )

test("every relative link in the package's documents leads to a file of the package, and to a heading there", () => {
  const packed = packedDocuments()
  const links = packed
    .filter((file) => file.endsWith('.md'))
    .flatMap((file) => relativeLinksIn(file).map((link) => ({ file, link })))
  function isDead({ file, link }) {
    const [path, anchor] = link.split('#')
    const target = path ? posix.join(posix.dirname(file), path) : file
    return !packed.includes(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor))
  }
  expect(links).toContainEqual({ file: 'README.md', link: 'docs/card.png' })
  expect(links).toContainEqual({ file: 'README.md', link: 'docs/testing.md' })
  expect(links.filter(isDead)).toEqual([])
})
