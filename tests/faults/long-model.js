// node tests/faults/long-model.js [STEPS] [FIRST_SEED]

import { mkdtempSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { deployGuard } from 'countersign/testing'
import { startChain } from '../support/chain.js'
import { runModel } from './model.js'

const [steps = 100_000, firstSeed = 1] = process.argv.slice(2).map(Number)
const stepsInRun = 500
const totals = { signed: 0, broadcasts: 0 }

for (let run = 0; run * stepsInRun < steps; run += 1) {
  const isPublic = (firstSeed + run) % 2 === 0
  const isGuarded = (firstSeed + run) % 4 >= 2
  const chain = await startChain({ chainId: isPublic ? 1 : 31337 })
  try {
    if (isGuarded) await deployGuard(chain.url)
    const { endings, ...counts } = await runModel(chain, firstSeed + run, stepsInRun, { isPublic, isGuarded })
    for (const [name, count] of Object.entries({ ...counts, ...endings })) totals[name] = (totals[name] ?? 0) + count
    console.log(`${(run + 1) * stepsInRun} steps, ${totals.signed} signatures`)
  } catch (error) {
    // Not in test-results, which Playwright empties when it starts.
    const journal = join(mkdtempSync(join(tmpdir(), 'countersign-model-')), 'journal.jsonl')
    writeFileSync(journal, error.journal ?? '')
    console.error(error.message, `\nIts journal is ${journal}`)
    process.exitCode = 1
  } finally {
    await chain.stop()
  }
}
console.log(totals)
