import { getAddress } from 'viem'
import { expect, test } from 'vitest'
import { checksOf } from '../../../lib/core/action/guard/checks.ts'
import { isGuarded } from '../../../lib/core/card/assurance.ts'
import { guardRows } from '../../../lib/core/card/guard.ts'

const [account, target, token] = ['11', '22', '33'].map((byte) => getAddress(`0x${byte.repeat(20)}`))
const asset = `erc20:${token}`
const amount = 10n ** 18n

/** A guarded call that sends `sent`. It gives what the card calls not guarded, and whether that bound is enforced. */
function drawn({ sent = asset, terms: chosen, reading, facts }) {
  const terms = { exposed: [], plain: [], rounding: [], whole: [], ...chosen }
  const calls = [{ target, value: 0n, method: 'stake()' }]
  const action = { account, calls, send_max: [{ asset: sent, amount }], receive_min: [], grant_max: [], expires_at: 1 }
  const evidence = {
    account,
    readings: [{ children: [], beneficiaries: [], ...reading }],
    simulation: { steps: [{ movements: [{ asset: sent, holder: account, change: -amount }], grants: [] }] },
    checks: checksOf(action, { terms, caps: [] }),
  }
  const context = { directory: new Map(), tokens: new Map([[token, { symbol: 'STK', decimals: 18, ...facts }]]) }
  const { value } = guardRows(context, action, evidence, { terms }).find(({ label }) => label === 'Not guarded')
  return { gaps: value.text, isEnforced: isGuarded(evidence, sent, account, -amount) }
}

test.each([
  ['how much STK leaves', { terms: { rounding: [asset], whole: [asset] } }, false],
  ['ERC-1155 items of any id', { sent: `erc1155:${token}` }, false],
  ['up to 4 base units of STK in rounding', { terms: { rounding: [asset] } }, true],
  ['what arrives on another chain', { reading: { isBridge: true } }, true],
  ['debts', { facts: { links: { debtOf: target } } }, true],
])('a card says that the guard does not hold %s', (gap, input, isEnforced) => {
  expect(drawn(input)).toEqual({ gaps: `allowances, ${gap}, and any other asset`, isEnforced })
})
