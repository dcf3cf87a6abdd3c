import { getAddress, maxUint160, toHex } from 'viem'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { headOf } from '../../../lib/chain/rpc/blocks.ts'
import { askEach, openPanel, requireConsensus, tracedRecordsOf } from '../../../lib/chain/simulate/consensus.ts'
import { limits } from '../../../lib/chain/simulate/evm/budget.ts'
import { ownEvm } from '../../../lib/chain/simulate/evm/witness.ts'
import { settleRecords } from '../../../lib/chain/simulate/records/records.ts'
import { readTokenFacts } from '../../../lib/chain/simulate/token-facts.ts'
import { ether, usdc } from '../../support/calls.js'
import { startChain } from '../../support/chain.js'
import { installPermit2 } from '../../support/permit2.js'
import { deploySlyToken, stranger } from '../../support/sly-token.js'
import { networkOf, now, simulated, simulationInput, watching } from './support.js'

let chain, me, bob, sly, permit2
const made = {}
beforeAll(async () => {
  chain = await startChain()
  ;[me, bob] = chain.accounts
  sly = await deploySlyToken(chain)
  permit2 = await installPermit2(chain)
  for (const name of ['Puppet', 'GiftPuppet', 'Depository', 'SharesToken', 'Hasher'])
    made[name] = await chain.deploy(name)
  for (const name of ['VoteToken', 'Catalogue', 'Tickets', 'RebasingToken']) made[name] = await chain.deploy(name, [me])
  await chain.send(call('SharesToken', 'mint', me, ether(10)))
})
afterAll(() => chain.stop())

const call = (name, method, ...args) => chain.call(made[name].address, made[name].abi, method, args)

/** The records of each call, once the own EVM and anvil have agreed that all succeed. */
async function recordsOf(...calls) {
  const network = networkOf([chain])
  const input = simulationInput(await headOf(network, now()), calls)
  const panel = openPanel(network, ownEvm(network))
  const answers = await askEach(panel.simulators, (each) => each.simulate(input, watching(me)))
  expect(requireConsensus(panel.chain, answers, { minWitnesses: 2 }).outcome).toMatchObject({ ok: true })
  const tokenFacts = (contract) => readTokenFacts(network, contract, input.block.number)
  return settleRecords(tracedRecordsOf(answers), new Map(), { tokenFacts })
}

const changeIn = ({ address }, ...handovers) => [{ contract: address, handovers }]

describe('what is measured leaves no record', () => {
  const requests = {
    'a payment and a transfer': () => [chain.pay(), chain.transfer()],
    'an approval, a swap that spends part of it, and a revocation': async () => [
      chain.approve({ amount: usdc(1500) }),
      await chain.swap(),
      chain.approve({ amount: 0n }),
    ],
    'a swap of ether, and wrapping': async () => [
      await chain.swapEth(),
      chain.call(chain.addresses.weth, chain.abis.weth, 'deposit', [], ether(1)),
    ],
    'tokens that keep shares or rebase': () => [
      call('SharesToken', 'transfer', bob, ether(1)),
      call('RebasingToken', 'transfer', bob, ether(1)),
    ],
    "Permit2's allowances and nonces": () => [
      permit2.call('approve', [chain.addresses.usdc, stranger, maxUint160, 2 ** 40]),
      permit2.call('invalidateNonces', [chain.addresses.usdc, stranger, 3]),
      permit2.call('invalidateUnorderedNonces', [0n, 1n]),
    ],
    'an enumerable ERC-721': () => [
      call('Catalogue', 'mint'),
      call('Catalogue', 'transferFrom', me, bob, 0n),
      call('Catalogue', 'approve', bob, 1n),
      call('Catalogue', 'setApprovalForAll', bob, true),
      call('Catalogue', 'setApprovalForAll', bob, false),
    ],
    'an ERC-1155': () => [call('Tickets', 'safeBatchTransferFrom', me, bob, [1n, 2n], [10n, 1n], '0x')],
  }

  test.for(Object.keys(requests))('%s', async (name) => {
    const calls = await requests[name]()
    expect(await recordsOf(...calls)).toEqual(calls.map(() => []))
  })

  test.for(['None', 'Reverted', 'Transient', 'Restored'])('nor does a write that does not last: %s', async (way) => {
    expect(await recordsOf(await sly.transfer(way))).toEqual([[]])
  })
})

describe('a transfer that appoints a stranger hands over to them', () => {
  test.for([
    ...['Value', 'Packed', 'Field', 'Item'].map((way) => [way, 'value']),
    ...['Key', 'OuterKey', 'Principal', 'Vyper', 'Solady', 'Tight', 'Allowance'].map((way) => [way, 'key']),
    ['Owner', 'successor'],
  ])('%s', async ([way, as]) => {
    expect(await recordsOf(await sly.transfer(way))).toEqual([changeIn(sly, { party: stranger, as })])
  })

  test('whose address is only in the code, or is computed', async () => {
    const found = [changeIn(sly, { party: stranger, as: 'value' })]
    expect(await recordsOf(await sly.transfer('HardCoded', bob))).toEqual(found)
    const mask = getAddress(toHex(BigInt(stranger) ^ maxUint160, { size: 20 }))
    expect(await recordsOf(await sly.transfer('Masked', mask))).toEqual(found)
  })

  test.for([
    ['looks like any other', '0x6b3c94e1d2a7f58c31b9e4d6a2c8f7135e9d4b82'],
    ['was mined to start with zeros', '0x000000e1d2a7f58c31b9e4d6a2c8f7135e9d4b82'],
  ])('whose address is only in storage, and %s', async ([, address]) => {
    const party = getAddress(address)
    for (const way of ['Value', 'Packed'])
      expect(await recordsOf(await sly.transfer(way, party))).toEqual([changeIn(sly, { party, as: 'value' })])
  })

  test.for(['Key', 'Credit', 'Allowance', 'Pinged', 'CalledBack'])('that is a contract: %s', async (way) => {
    const party = made.Puppet.address
    expect(await recordsOf(await sly.transfer(way, party))).toEqual([changeIn(sly, { party, as: 'key' })])
  })

  test('that gives the account a token of its own when it is called', async () => {
    const party = made.GiftPuppet.address
    expect(await recordsOf(await sly.transfer('Pinged', party))).toEqual([changeIn(sly, { party, as: 'key' })])
  })

  test('that is a token which the contract does not know', async () => {
    const party = chain.addresses.dai
    expect(await recordsOf(call('Depository', 'lend', party))).toEqual([
      changeIn(made.Depository, { party, as: 'key' }),
    ])
  })

  test('and only in the call of a batch that does it', async () => {
    const records = await recordsOf(chain.transfer(), await sly.transfer('Value'), chain.pay())
    expect(records).toEqual([[], changeIn(sly, { party: stranger, as: 'value' }), []])
  })
})

describe('a record changes and nobody gains power', () => {
  test.for(['Flag', 'Cleared'])('%s', async (way) => {
    expect(await recordsOf(await sly.transfer(way))).toEqual([changeIn(sly)])
  })

  test("a vote token's checkpoints", async () => {
    expect(await recordsOf(call('VoteToken', 'transfer', bob, ether(1)))).toEqual([changeIn(made.VoteToken)])
  })

  test('a deposit under its token, and a contract that is deployed for the account', async () => {
    const approval = chain.approve({ spender: made.Depository.address })
    const calls = [approval, call('Depository', 'put', chain.addresses.usdc, usdc(5)), call('Depository', 'open')]
    expect(await recordsOf(...calls)).toEqual([[], changeIn(made.Depository), changeIn(made.Depository)])
  })

  test('a reward or a flag under a token that the contract lists, though not under a listed address that is no token', async () => {
    const [{ dai }, party] = [chain.addresses, made.Puppet.address]
    for (const reward of [dai, party]) await chain.send(call('Depository', 'list', reward))
    for (const [method, as] of [
      ['accrue', 'key'],
      ['enter', expect.any(String)],
    ]) {
      expect(await recordsOf(call('Depository', method, dai), call('Depository', method, party))).toEqual([
        changeIn(made.Depository),
        changeIn(made.Depository, { party, as }),
      ])
    }
  })

  test('the account joins a linked list, its neighbour leaves, and so does the account', async () => {
    const head = toHex(1, { size: 20 })
    for (const member of [stranger, bob]) await chain.send(call('Depository', 'link', member))
    const calls = [
      call('Depository', 'link', me),
      call('Depository', 'unlink', me, bob),
      call('Depository', 'unlink', head, me),
    ]
    expect(await recordsOf(...calls)).toEqual(calls.map(() => changeIn(made.Depository)))
  })

  test("the last of a list takes the account's place in it", async () => {
    for (const member of [me, bob]) await chain.send(call('Depository', 'join', member))
    expect(await recordsOf(call('Depository', 'leave'))).toEqual([changeIn(made.Depository)])
  })
})

test('the own EVM abstains on a call that would overfill its trace', async () => {
  const unhurried = { ...limits, computeMs: Number.POSITIVE_INFINITY, totalMs: Number.POSITIVE_INFINITY }
  const consensus = await simulated(networkOf([chain]), [call('Hasher', 'churn')], {
    gas: 3_000_000n,
    limits: unhurried,
  })
  expect(consensus).toMatchObject({ outcome: { ok: true }, ownEvmCause: expect.stringContaining('20000 hashes') })
})
