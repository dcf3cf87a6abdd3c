import { execFile } from 'node:child_process'
import { cpSync, mkdtempSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { gunzipSync } from 'node:zlib'
import { unzipSync } from 'fflate'
import { describe, expect, onTestFinished, test } from 'vitest'
import { zipExtension } from '../../scripts/archive.mjs'
import { bundledPackagesFile } from '../../scripts/bundled-packages.mjs'
import { serve } from '../support/server.js'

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
  for (const name of ['.', 'node_modules/viem', 'node_modules/react', 'node_modules/@uniswap/default-token-list'])
    expect(notices).toContain(readFileSync(join(name, 'LICENSE'), 'utf8').trim())
  expect(notices).toMatch(/== @web3icons\/core [^=]*Copyright \(c\) 2024 0xa3k5/)
  expect(notices).not.toContain(process.cwd())
})

test('the zip, the worker and what is injected in a page keep to their sizes', () => {
  const injected = manifest.content_scripts.flatMap(({ js }) => js).reduce((sum, file) => sum + files[file].length, 0)
  expect(injected).toBeLessThan(12_000)
  expect(statSync('dist/extension/background.js').size).toBeLessThan(2_000_000)
  expect(zip.length).toBeLessThan(4_000_000)
})

const bundled = JSON.parse(readFileSync(bundledPackagesFile, 'utf8'))

test('no bundled code is under a licence that would cover the whole extension', () => {
  const notices = Buffer.from(files['LICENSES.txt']).toString()
  const licences = new Map([...notices.matchAll(/^== (\S+ \S+) \((.*)\)$/gm)].map(([, id, licence]) => [id, licence]))
  const permitted = /^(MIT|ISC|0BSD|BSD-[23]-Clause|Apache-2\.0|MPL-2\.0)$/
  for (const { name, version } of [...bundled.worker, ...bundled.pages, ...bundled.injected]) {
    const named = licences.get(`${name} ${version}`).replace(/[()]/g, '')
    for (const licence of named.split(/ AND | OR /)) expect(licence, name).toMatch(permitted)
  }
})

const namesOf = (packages) => [...new Set(packages.map(({ name }) => name))]

test('the worker holds exactly the packages that scripts/worker-packages.txt lists', () => {
  const listed = readFileSync('scripts/worker-packages.txt', 'utf8').match(/^[^#\s]\S*/gm)
  expect(namesOf(bundled.worker).sort()).toEqual(listed.sort())
})

describe('npm run audit', () => {
  /** A stand-in for npm's registry. It records which versions it is asked about. */
  async function startRegistry(status, advisories) {
    const asked = []
    const registry = await serve(async (request, response) => {
      if (!request.url.endsWith('/security/advisories/bulk')) return response.writeHead(404).end('{}')
      const versionsByName = JSON.parse(gunzipSync(await buffer(request)))
      for (const [name, versions] of Object.entries(versionsByName)) asked.push(...versions.map((v) => `${name} ${v}`))
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(advisories))
    })
    onTestFinished(registry.stop)
    return { ...registry, asked }
  }

  function audit({ url }, settings = {}) {
    const cache = mkdtempSync(join(tmpdir(), 'countersign-npm-'))
    onTestFinished(() => rmSync(cache, { recursive: true }))
    // No inherited setting, such as a proxy or another registry, may lead npm away from loopback.
    const env = {
      PATH: process.env.PATH,
      npm_config_userconfig: join(cache, 'user'),
      npm_config_globalconfig: join(cache, 'global'),
      npm_config_registry: url,
      npm_config_cache: cache,
      npm_config_fetch_retries: '0',
      ...settings,
    }
    return new Promise((resolve) => {
      execFile(process.execPath, ['scripts/audit.mjs'], { env }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      )
    })
  }

  test('lists the bundled versions and asks about exactly those, even if npm is set to be offline', async () => {
    const registry = await startRegistry(200, {})
    const { status, stdout } = await audit(registry, { npm_config_offline: 'true' })
    const expected = new Set(Object.values(bundled).flatMap((part) => part.map((p) => `${p.name} ${p.version}`)))
    expect(status).toBe(0)
    expect(new Set(registry.asked)).toEqual(expected)
    expect(new Set(stdout.match(/(?<=^ {2})\S+ \S+/gm))).toEqual(expected)
    expect(namesOf(bundled.pages)).toContain('react-dom')
  })

  test('fails on an advisory, and names only the version that it affects', async () => {
    const { name, version } = bundled.worker.find(({ name }) => name === '@noble/hashes')
    const advisory = {
      id: 1,
      title: 'A made-up flaw',
      url: 'about:blank',
      severity: 'low',
      vulnerable_versions: version,
    }
    const { status, stdout } = await audit(await startRegistry(200, { [name]: [advisory] }))
    expect(status).toBe(1)
    expect(stdout).toContain(`${name} ${version}: low: A made-up flaw`)
  })

  test('fails, and says that nothing was audited, if the registry gives an error or is down', async () => {
    const stopped = await serve(() => undefined)
    await stopped.stop()
    for (const registry of [await startRegistry(503, {}), stopped]) {
      const { status, stdout, stderr } = await audit(registry)
      expect(status).toBe(2)
      expect(stderr).toContain("Nothing was audited. npm's registry could not be asked")
      expect(stdout).not.toContain('Audited')
    }
  })
})
