import { readdirSync } from 'node:fs'
import { join, posix } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { Transaction } from 'ethers'
import * as chains from 'viem/chains'
import { expect, inject, test } from 'vitest'
import { decodersAt } from '../../lib/cli/decoder-files.ts'
import { explain } from '../../lib/cli/explain/explanation.ts'
import { keysOf, libraryOf } from '../../lib/core/decode/imported/decoder.ts'
import { readCorpus } from './corpus.js'

// The registry's own cases, through what `countersign explain --descriptors` runs. Only the names and units that a
// case supplies take the place of the bundled token list.

const folder = join(inject('corpus'), 'erc7730')

function chainsFor(decoders, { tokens, addressNames, ensNames, nftCollectionNames, blockTimestamps } = {}) {
  const at = (table = {}, key) => Object.entries(table).find(([one]) => one.toLowerCase() === `${key}`)?.[1] ?? null
  const named = (name) => name && { name, typeMatch: true }
  const chainWithId = (chainId) => Object.values(chains).find(({ id }) => id === chainId)
  const find = async (key) => decoders.filter((decoder) => keysOf(decoder).includes(key))
  return (chainId) => ({
    currency: chainWithId(chainId)?.nativeCurrency ?? { symbol: 'base units', decimals: 0 },
    directory: new Map(),
    tokens: new Map(),
    tokenFacts: async () => ({ standard: 'unchecked', hasCode: true }),
    library: libraryOf({ find, bundled: async () => [] }, chainId, false),
    lookups: {
      resolveToken: async (_, address) => at(tokens, address),
      resolveLocalName: async (address) => named(at(addressNames, address)),
      resolveEnsName: async (address) => named(at(ensNames, address)),
      resolveNftCollectionName: async (_, address) => named(at(nftCollectionNames, address)),
      resolveBlockTimestamp: async (_, block) =>
        at(blockTimestamps, block) && { timestamp: at(blockTimestamps, block) },
      resolveChainInfo: async (id) => chainWithId(id),
    },
  })
}

function inputOf({ rawTx, from, data: typedData }) {
  if (!rawTx) return typedData
  const { chainId, to, data, value } = Transaction.from(rawTx)
  return { chainId, to, data, value, from }
}

/** The part of a rendering that is compared: its intent, and each label and value in order, inner calls included. */
function essence({ intent, fields }) {
  const shown = ({ value, call }) => {
    if (typeof value === 'object') return essence(value)
    return call && !value.startsWith('0x') ? essence(call) : value
  }
  return { intent, fields: fields.map((field) => ({ label: field.label, value: shown(field) })) }
}

/** The refusal names a call other than the one that was given, so it is about a call inside. */
function wrapsUnreadable(error, input) {
  return (
    error.reason === 'OPAQUE_PAYLOAD' && error.unread?.calldata !== undefined && error.unread.calldata !== input.data
  )
}

test('renders the cases of the ERC-7730 registry as they expect', async () => {
  const decoders = await decodersAt(folder)
  const files = readdirSync(folder, { recursive: true }).filter((path) => /testsv2\/.*\.json$/.test(path))
  const [matching, opaque, differing] = [[], [], []]
  for (const file of files.sort()) {
    const { dataProvider, tests } = readCorpus(posix.join('erc7730', file))
    for (const each of tests) {
      const name = `${file.replace(/^registry\/|testsv2\/|\.tests\.json$/g, '')}: ${each.description}`
      const input = inputOf(each)
      const expected = essence(each.expected)
      const result = await explain(input, chainsFor(decoders, dataProvider)).then(essence, (error) => error)
      if (isDeepStrictEqual(result, expected)) matching.push(name)
      else if (wrapsUnreadable(result, input)) opaque.push(`${name}\n    ${result.message}`)
      else
        differing.push(
          `${name}\n    expected ${JSON.stringify(expected)}\n    got ${result.message ?? JSON.stringify(result)}`,
        )
    }
  }
  const counted = matching.length + differing.length
  console.log(
    [
      `ERC-7730: ${matching.length} of ${counted} cases match (${((100 * matching.length) / counted).toFixed(1)}%).`,
      `Left aside, as wrappers round a call that nothing explains: ${opaque.length}`,
      ...opaque.map((line) => `  ${line}`),
      `Different: ${differing.length}`,
      ...differing.map((line) => `  ${line}`),
    ].join('\n'),
  )
  expect(matching.length / counted).toBeGreaterThanOrEqual(0.99)
  expect(opaque.length).toBeLessThan(counted / 20)
})
