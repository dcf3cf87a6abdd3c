// Lists the packages in the built extension, and asks npm's registry for advisories about just those versions.
// It exits with 0 if there are none, 1 if there are some, and 2 if the audit could not be done.
import { spawnSync } from 'node:child_process'
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { bundledPackagesFile } from './bundled-packages.mjs'

const titles = {
  worker: 'In the worker, beside the keys',
  pages: "In the extension's pages, where the password is typed and cards are shown",
  injected: 'In the scripts that are injected into sites',
  data: 'Copied into the extension as data',
}

function giveUp(cause) {
  console.error(`Nothing was audited. ${cause}`)
  process.exit(2)
}

/** A lockfile that holds only `packages`. Each has a parent folder of its own, so two versions of one can coexist. */
function lockfileOf(packages) {
  const entries = packages.map(({ name, version }, index) => [`${index}/node_modules/${name}`, { version }])
  return { lockfileVersion: 3, packages: { '': {}, ...Object.fromEntries(entries) } }
}

/** Runs `npm audit` in a temporary project, so that npm's own settings for the registry and for proxies apply. */
function askNpm(packages) {
  const cwd = mkdtempSync(join(tmpdir(), 'countersign-audit-'))
  try {
    writeFileSync(join(cwd, 'package.json'), '{}')
    writeFileSync(join(cwd, 'package-lock.json'), JSON.stringify(lockfileOf(packages)))
    // In offline mode, npm would report no advisories without having asked. Windows needs the shell to find npm.
    const line = 'npm audit --json --package-lock-only --no-offline --no-update-notifier'
    return spawnSync(line, { cwd, shell: true, encoding: 'utf8' })
  } finally {
    rmSync(cwd, { recursive: true, force: true })
  }
}

function parseReport(text) {
  try {
    return JSON.parse(text)
  } catch {
    return {}
  }
}

if (!existsSync(bundledPackagesFile)) giveUp('There is no build. Run `npm run build` first.')
const parts = JSON.parse(readFileSync(bundledPackagesFile, 'utf8'))
const label = ({ name, version }) => `${name} ${version}`
for (const [part, title] of Object.entries(titles)) {
  console.log([`${title} (${parts[part].length}):`, ...parts[part].map(label)].join('\n  '), '\n')
}

const everyPart = Object.values(parts).flat()
const packages = [...new Map(everyPart.map((one) => [label(one), one])).values()]
const { stdout, stderr } = askNpm(packages)
const { vulnerabilities, message } = parseReport(stdout)
if (!vulnerabilities) giveUp(`npm's registry could not be asked for advisories: ${message || stderr.trim()}`)

const affected = Object.values(vulnerabilities)
for (const { name, via, nodes } of affected) {
  const versions = nodes.map((folder) => packages[Number.parseInt(folder, 10)].version).join(', ')
  for (const { severity, title, url } of via) console.log(`${name} ${versions}: ${severity}: ${title} (${url})`)
}
console.log(`Audited ${packages.length} package versions. Packages with an advisory: ${affected.length}.`)
process.exitCode = affected.length > 0 ? 1 : 0
