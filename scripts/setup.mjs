// Runs before anything is installed, so it imports only from Node.
import { spawnSync } from 'node:child_process'
import { existsSync, lstatSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

process.chdir(fileURLToPath(new URL('..', import.meta.url)))

function fail(message) {
  console.error(`\n${message}`)
  process.exit(1)
}

/** Runs a line of this project's own through the shell, which Windows needs for npm. */
function succeeds(line) {
  console.log(`\n$ ${line}`)
  return spawnSync(line, { shell: true, stdio: 'inherit' }).status === 0
}

export function run(line) {
  if (!succeeds(line)) fail(`Failed: ${line}`)
}

function checkNode() {
  const [major, minor] = process.versions.node.split('.').map(Number)
  if (major < 20 || (major === 20 && minor < 19)) {
    fail(`Countersign needs Node 20.19 or later, and this is ${process.version}. Get it from https://nodejs.org.`)
  }
}

const packagesIn = (lockfile) => (existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, 'utf8')).packages : {})

/** npm writes its own record of node_modules last, so an install that was cut short does not count. */
function isInstalled() {
  const installed = packagesIn('node_modules/.package-lock.json')
  const isForHere = ({ os, cpu }) => os?.includes(process.platform) && cpu?.includes(process.arch)
  return Object.entries(packagesIn('package-lock.json')).every(([path, wanted]) => {
    if (installed[path]) return installed[path].version === wanted.version
    return path === '' || (wanted.optional && !(path.includes('@foundry-rs') && isForHere(wanted)))
  })
}

function install() {
  if (isInstalled()) return
  if (lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink()) {
    fail('node_modules does not match package-lock.json, and is a link to another folder. Run npm ci there.')
  }
  // No dependency needs its install script, and our own would build a second time.
  run('npm ci --ignore-scripts --include=dev --include=optional --no-audit --no-fund')
}

async function installBrowser() {
  const { browserAdvice, findBrowser } = await import('../dist/node/testing/browser.js')
  const hasApt = process.getuid?.() === 0 && spawnSync('apt-get', ['--version']).status === 0
  const installers = hasApt
    ? [
        'apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends chromium fonts-liberation',
        'npx playwright install --no-shell --with-deps chromium',
      ]
    : ['npx playwright install --no-shell chromium']
  const found = findBrowser() ?? installers.some((line) => succeeds(line) && findBrowser())
  if (!found) fail(`No working Chromium was found, and none could be installed. ${browserAdvice}`)
}

/** Installs what is missing, and builds. */
export async function setUp() {
  checkNode()
  install()
  run('npm run build')
  await installBrowser().catch((error) => fail(error.message))
}
