import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { zeroAddress } from 'viem'
import { expect, test } from 'vitest'
import { offlineChains } from '../../dist/node/cli/explain/offline.js'
import { parse } from '../../dist/node/core/action/parse.js'
import { address } from '../../dist/node/core/action/primitives.js'
import { decodeCall } from '../../dist/node/core/decode/call.js'
import { flatten } from '../../dist/node/core/decode/reading.js'
import { corpus } from './folder.js'

// Reads real mainnet calls as `countersign explain` does: offline, with nothing taught and nothing looked up.

const calls = readFileSync(join(corpus, 'traffic/calls.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .filter(({ kind }) => kind === 'wallet')

/** A call counts under the last of these that applies to it or to any call inside it. */
const sources = {
  'A plain send': ({ method }) => method === '',
  'A built-in decoder': ({ method, isBuiltIn }) => method !== '' && isBuiltIn,
  "The registry's descriptor": ({ source }) => source.startsWith('Bundled ERC-7730 descriptor'),
  "Countersign's descriptor": ({ source }) => source.startsWith("Countersign's descriptor"),
  "A built-in decoder's selector": ({ voucher }) => voucher === 'selector',
  'The dictionary': ({ voucher }) => voucher === 'dictionary',
}

const chains = offlineChains()

async function sourceOf({ chainId, from, to, value, data }) {
  const [account, target] = [from, to ?? zeroAddress].map((each) => parse(address, each, 'address'))
  try {
    const all = flatten(await decodeCall({ account, target, value: BigInt(value), calldata: data }, chains(chainId)))
    return Object.keys(sources).findLast((name) => all.some(sources[name]))
  } catch (error) {
    if (error.reason !== 'OPAQUE_PAYLOAD') throw error
    return 'Refused'
  }
}

test('the share of wallet calls that nothing reads', async () => {
  const counts = Object.fromEntries([...Object.keys(sources), 'Refused'].map((name) => [name, 0]))
  for (const call of calls) counts[await sourceOf(call)]++

  let left = calls.length
  const percent = (count) => `${((100 * count) / calls.length).toFixed(1)}%`.padStart(7)
  const rows = Object.entries(counts).map(([name, count]) => {
    if (name !== 'Refused') left -= count
    return `${name.padEnd(30)}${`${count}`.padStart(6)}${percent(count)}${name === 'Refused' ? '' : percent(left).padStart(13)}`
  })
  const heading = `${`${calls.length} wallet calls, read by`.padEnd(30)} Calls  Share Left unread`
  process.stdout.write(`\n${[heading, ...rows].join('\n')}\n\n`)

  expect(Object.keys(counts)).not.toContain('undefined')
  expect(counts.Refused / calls.length).toBeLessThanOrEqual(0.12)
})
