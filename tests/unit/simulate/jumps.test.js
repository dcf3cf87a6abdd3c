import { pad, toHex } from 'viem'
import { afterAll, expect, test } from 'vitest'
import { startChain } from '../../support/chain.js'
import { networkOf, simulated } from './support.js'

const chain = await startChain()
afterAll(chain.stop)

test('a jump that is valid in one contract is not remembered for another of the same length', async () => {
  // Both jump to offset 4. It is a JUMPDEST in the first, and the data of a PUSH1 in the second.
  const codes = ['0x600456005b00', '0x600456605b00']
  const [valid, invalid] = codes.map((_, index) => pad(toHex(0xc0de00 + index), { size: 20 }))
  await chain.rpc('anvil_setCode', [valid, codes[0]])
  await chain.rpc('anvil_setCode', [invalid, codes[1]])
  const run = (...targets) =>
    simulated(
      networkOf([chain]),
      targets.map((to) => ({ from: chain.accounts[0], to })),
      { minWitnesses: 2 },
    )
  expect(await run(valid, valid)).toMatchObject({ answered: 2, outcome: { ok: true } })
  expect(await run(valid, valid, invalid)).toMatchObject({
    answered: 2,
    outcome: { ok: false, cause: expect.stringMatching(/^Call 3 of 3 .* invalid instruction/) },
  })
})
