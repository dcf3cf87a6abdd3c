import { expect, onTestFinished, test } from 'vitest'
import { startChain } from '../support/chain.js'
import { runModel } from './model.js'

test('through 600 random steps, each signature has one approval of its hash, in time and under the policy', async () => {
  const chain = await startChain()
  onTestFinished(chain.stop)
  const { signed, broadcasts } = await runModel(chain, 'ci', 600)
  expect(Math.min(signed, broadcasts)).toBeGreaterThan(0)
}, 180_000)
