// npm run bench [-- ROUNDS]. Runs every benchmark in turn, and fails only if one of them crashes or hangs.

import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'

const timeout = 15 * 60_000
const crashed = []
for (const name of ['public-rpcs', 'speed', 'popup', 'round-trips', 'decoders', 'journal']) {
  console.log(`\n== ${name}`)
  const start = performance.now()
  const script = fileURLToPath(new URL(`${name}.js`, import.meta.url))
  const { status } = spawnSync(process.execPath, [script, ...process.argv.slice(2)], {
    stdio: 'inherit',
    timeout,
    // On SIGINT, Playwright closes its browsers and then exits.
    killSignal: 'SIGINT',
  })
  const seconds = Math.round((performance.now() - start) / 1000)
  console.log(`== ${name} ${status === 0 ? 'finished' : 'CRASHED'} after ${seconds} s`)
  if (status !== 0) crashed.push(name)
}
if (crashed.length > 0) {
  console.error(`\nThese did not run to their end: ${crashed.join(', ')}.`)
  process.exitCode = 1
}
