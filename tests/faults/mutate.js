// node tests/faults/mutate.js [PATTERN]. Builds the worker without one check at a time, and expects a test to fail.

import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { build } from 'vite'
import { groups } from './mutants.js'

const folder = mkdtempSync(join(tmpdir(), 'countersign-mutant-'))
const [entry, worker, results] = ['entry.js', 'background.js', 'results.json'].map((name) => join(folder, name))
writeFileSync(
  entry,
  `import background from ${JSON.stringify(resolve('entrypoints/background.ts'))}\nbackground.main()`,
)

/** The source on disk is never touched. */
async function buildWithout([, file, text, replacement] = []) {
  const source = file && readFileSync(file, 'utf8')
  assert(!file || source.split(text).length === 2, `${file} must hold ${text} exactly once`)
  const load = (id) => (file && id === resolve(file) ? source.replace(text, replacement) : null)
  const { output } = await build({
    configFile: false,
    logLevel: 'error',
    publicDir: false,
    plugins: [{ name: 'mutant', enforce: 'pre', load }],
    build: {
      write: false,
      minify: false,
      rolldownOptions: { input: entry, output: { format: 'iife', codeSplitting: false } },
    },
  })
  writeFileSync(worker, output[0].code)
}

/** The first test that fails. One that only times out does not count. */
function firstFailure({ file, titles }) {
  const flags = ['--bail', '1', '--testNamePattern', titles, '--reporter', 'json', '--outputFile', results]
  const env = { ...process.env, COUNTERSIGN_WORKER: worker }
  spawnSync('npx', ['vitest', 'run', file, ...flags], { env })
  const [{ assertionResults }] = JSON.parse(readFileSync(results, 'utf8')).testResults
  assert(
    assertionResults.some(({ status }) => status === 'passed' || status === 'failed'),
    'no test ran',
  )
  return assertionResults.find(({ status }) => status === 'failed')
}

for (const { mutants, ...tests } of groups) {
  const chosen = mutants.filter(([name]) => name.match(process.argv[2] ?? ''))
  if (chosen.length === 0) continue
  await buildWithout()
  assert.equal(firstFailure(tests)?.fullName, undefined, 'the tests must pass on the whole worker')
  for (const mutant of chosen) {
    await buildWithout(mutant)
    const failure = firstFailure({ ...tests, titles: mutant[4] ?? tests.titles })
    const isCaught = failure && !/STACK_TRACE_ERROR|timed out/.test(failure.failureMessages[0])
    console.log(`${mutant[0]}: ${isCaught ? `caught by "${failure.title}"` : 'SURVIVED'}`)
    if (!isCaught) process.exitCode = 1
  }
}
rmSync(folder, { recursive: true })
