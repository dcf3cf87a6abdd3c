import { expect, onTestFinished, test } from 'vitest'
import { startChain } from '../support/chain.js'
import { startGuardedChain } from '../support/guard.js'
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

test('through 300 random steps under the guard, what is sent is the approved action between its checks', {
  timeout: 180_000,
}, async () => {
  const chain = await startGuardedChain()
  onTestFinished(chain.stop)
  const { guarded, delegations } = await runModel(chain, 'ci', 300, { isGuarded: true })
  expect(Math.min(guarded, delegations)).toBeGreaterThan(0)
})
