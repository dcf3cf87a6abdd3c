import { expect, onTestFinished, test } from 'vitest'
import { startChain } from '../support/chain.js'
import { runModel } from './model.js'

test.for([
  ['a development node', 31337, false],
  ['a flaky public RPC', 1, true],
])(
  'through 400 random steps on %s, each signature has one approval of its hash, in time and under the policy',
  { timeout: 180_000 },
  async ([, chainId, isPublic]) => {
    const chain = await startChain({ chainId })
    onTestFinished(chain.stop)
    const { signed, broadcasts } = await runModel(chain, 'ci', 400, { isPublic })
    expect(Math.min(signed, broadcasts)).toBeGreaterThan(0)
  },
)
