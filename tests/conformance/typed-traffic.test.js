import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { x402ExactPermit2ProxyAddress } from '@x402/evm'
import { expect, inject, test } from 'vitest'
import { offlineChains } from '../../dist/node/cli/explain/offline.js'
import { readMessage } from '../../dist/node/core/decode/message.js'
import { parseTypedData } from '../../dist/node/core/decode/payload.js'
import { uniswapXKinds } from '../support/typed-messages.js'

// Messages from wallets' and SDKs' tests. They are no sample of traffic, and many have invented values.

const lines = readFileSync(join(inject('corpus'), 'traffic/typed.jsonl'), 'utf8')
  .trim()
  .split('\n')
const chains = offlineChains()

async function outcomeOf(data, chainId) {
  try {
    const reading = await readMessage(
      parseTypedData(data, 'v4'),
      { origin: 'https://app.example' },
      chains(chainId ?? 1),
    )
    return { outcome: reading.described ? 'described' : 'undescribed', reading }
  } catch (error) {
    if (error.reason !== 'OPAQUE_PAYLOAD' && error.code !== -32602) throw error
    return { outcome: 'refused', error }
  }
}

const cases = await Promise.all(
  lines.map(JSON.parse).map(async (each) => ({ ...each, ...(await outcomeOf(each.data, each.chainId)) })),
)

/** These fixtures have the name of a project or of its folder where its contract has another. */
const inventedNames = [
  'Permit2',
  'DeGate',
  'Dispatch',
  'LedgerQuest',
  'LensHub',
  'OpenSea',
  'Rarible',
  'SmartCredit.io',
  'Velora',
]
const isPermit2 = ({ domain }) => /^0x000000000022d473/i.test(domain.verifyingContract)
const reactorV1 = /^0x6000da47/i

/** Each kind of message that is not described, with what must hold of it. The first that fits applies. */
const kinds = {
  malformed: {
    fits: ({ data }) => ['ElementEx', 'CryptoFights Trading'].includes(data.domain.name),
    holds: { outcome: 'refused', error: { code: -32602 } },
  },
  'a fee that is no number': {
    fits: ({ data }) => data.message.maxFeeRate === 'text',
    holds: { outcome: 'refused', error: { message: expect.stringContaining('not a percentage') } },
  },
  'a bare hash': {
    fits: ({ data }) => 'connectionId' in data.message,
    holds: { outcome: 'refused', error: { unread: undefined } },
  },
  'an unread call': {
    fits: ({ data }) =>
      ['PackedUserOperation', 'RelayRequest', 'MetaTransaction', 'SafeBatch'].includes(data.primaryType),
    holds: { outcome: 'refused', error: { unread: { conceals: 'call' } } },
  },
  'an invented domain': {
    fits: ({ data }) => inventedNames.includes(data.domain.name) && !isPermit2(data),
    holds: { outcome: expect.stringMatching(/^(undescribed|refused)$/) },
  },
  'a witness for another spender': {
    fits: ({ data }) =>
      'witness' in data.message && !(data.types.ExclusiveDutchOrder && reactorV1.test(data.message.spender)),
    holds: { outcome: 'undescribed', reading: { intent: 'Allow one transfer', limits: [{ kind: 'grant' }] } },
  },
  'an unknown type': {
    fits: ({ data }) => data.primaryType === 'Auth',
    holds: { outcome: 'undescribed', reading: { unread: { site: { origin: 'https://app.example' } } } },
  },
  'a known type': { fits: () => true, holds: { outcome: 'described' } },
}

const kindOf = (each) => Object.keys(kinds).find((kind) => kinds[kind].fits(each))

test.each(cases.map((each) => ({ ...each, kind: kindOf(each) })))('$name is $kind', (each) => {
  expect(each).toMatchObject(kinds[each.kind].holds)
})

/** What the makers' SDKs and descriptors have in place of a fixture's invented value. */
const corrections = {
  LensHub: { domain: { name: 'Lens Protocol Profiles' } },
  DeGate: { domain: { name: 'DeGate Protocol', version: '3.0.1' } },
  'Velora Order': { domain: { name: 'AUGUSTUS RFQ' } },
  'Rarible Mint721': { domain: { name: 'Mint721' } },
  'Rarible Mint1155': { domain: { name: 'Mint1155' } },
  'UniswapX priority': { message: { spender: uniswapXKinds.PriorityOrder.reactor } },
  'UniswapX V3': { message: { spender: uniswapXKinds.V3DutchOrder.reactor } },
  'Hyperliquid ApproveBuilderFee': { message: { maxFeeRate: '0.01%' } },
  'x402 Permit2': { message: { spender: x402ExactPermit2ProxyAddress } },
}

test.each(Object.entries(corrections))('%s is described once its invented value is corrected', async (start, real) => {
  const some = cases.filter(({ name }) => name.startsWith(start))
  expect(some).not.toEqual([])
  for (const { data, chainId } of some) {
    const corrected = {
      ...data,
      domain: { ...data.domain, ...real.domain },
      message: { ...data.message, ...real.message },
    }
    expect(await outcomeOf(corrected, chainId)).toMatchObject({ outcome: 'described' })
  }
})

test('every kind occurs, and the counts are printed', () => {
  const countsOf = (some) =>
    Object.fromEntries(
      ['described', 'undescribed', 'refused'].map((name) => [
        name,
        some.filter(({ outcome }) => outcome === name).length,
      ]),
    )
  const rows = Object.keys(kinds).map((kind) => [kind, countsOf(cases.filter((each) => kindOf(each) === kind))])
  console.table(Object.fromEntries([...rows, [`all ${cases.length}`, countsOf(cases)]]))
  expect(new Set(cases.map(kindOf))).toEqual(new Set(Object.keys(kinds)))
})
