import fc from 'fast-check'
import { erc20Abi, erc721Abi, erc1155Abi, getAddress, maxUint256, parseEventLogs, toHex } from 'viem'
import { mnemonicToAccount } from 'viem/accounts'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { headOf } from '../../../lib/chain/rpc/blocks.ts'
import { openPanel } from '../../../lib/chain/simulate/consensus.ts'
import { ownEvm } from '../../../lib/chain/simulate/evm/witness.ts'
import { ether, usdc } from '../../support/calls.js'
import { startChain } from '../../support/chain.js'
import { installV3 } from '../../support/protocols.js'
import { fees, networkOf, now, simulationInput, watching } from './support.js'

// Each witness predicts some calls, anvil then mines them, and the balances read before and after are the truth.

let chain
let made
const rounds = 16
const phrase = 'test test test test test test test test test test test junk'

beforeAll(async () => {
  chain = await startChain()
  const [owner, delegator] = chain.accounts
  const [taxed, boastful, rebasing, artworks, tickets, hazards, delegate] = [
    await chain.deploy('TaxableToken'),
    await chain.deploy('BoastfulToken', [owner]),
    await chain.deploy('RebasingToken', [owner]),
    await chain.deploy('Artworks', [owner]),
    await chain.deploy('Tickets', [owner]),
    await chain.deploy('Hazards'),
    await chain.deploy('Delegate'),
  ]
  const { router: v3 } = await installV3(chain)
  made = { taxed, boastful, rebasing, artworks, tickets, hazards, delegate, v3 }
  await chain.send(call(taxed, 'mint', [owner, ether(1000)]))
  await chain.send(call(taxed, 'setTaxed', [true]))
  for (const { address } of [v3, hazards]) await chain.send(chain.approve({ spender: address, amount: maxUint256 }))
  await chain.send({ ...call(artworks, 'setApprovalForAll', [owner, true]), from: chain.accounts[2] })
  const account = mnemonicToAccount(phrase, { addressIndex: 1 })
  const authorization = await chain.walletClient.signAuthorization({
    account,
    contractAddress: delegate.address,
    executor: 'self',
  })
  await chain.receipt(
    await chain.walletClient.sendTransaction({ account, to: owner, authorizationList: [authorization] }),
  )
  expect(await chain.publicClient.getCode({ address: delegator })).toBe(
    `0xef0100${delegate.address.slice(2).toLowerCase()}`,
  )
})
afterAll(() => chain?.stop())

const call = ({ address, abi }, name, args, value) => chain.call(address, abi, name, args, value)
const tokens = () => [
  chain.addresses.usdc,
  chain.addresses.weth,
  chain.addresses.dai,
  ...['taxed', 'boastful', 'rebasing'].map((name) => made[name].address),
]

/** Each is given a number from 1 to 1,000 and a payee. */
const kinds = {
  'a V2 swap after its approval': async (n) => [
    chain.approve({ amount: usdc(n) }),
    await chain.swap({ amountIn: usdc(n) }),
  ],
  'a V2 swap of ether over two pools': async (n, to) => {
    const { weth, usdc: usd, dai } = chain.addresses
    return [await chain.swapEth({ amountIn: ether(n) / 1000n, path: [weth, usd, dai], to })]
  },
  'a V3 swap': (n, to) => [
    call(made.v3, 'exactInputSingle', [
      [chain.addresses.usdc, chain.addresses.weth, 3000, to, maxUint256, usdc(n), 0n, 0n],
    ]),
  ],
  'an ERC-721, there and back': (n) => {
    const [owner, , other] = chain.accounts
    return [
      call(made.artworks, 'transferFrom', [owner, other, BigInt(n % 4)]),
      call(made.artworks, 'transferFrom', [other, owner, BigInt(n % 4)]),
    ]
  },
  'an ERC-1155, until none is left': (n) => [
    call(made.tickets, 'safeBatchTransferFrom', [
      chain.accounts[0],
      chain.accounts[2],
      [1n, 2n],
      [BigInt(n % 3), 1n],
      '0x',
    ]),
  ],
  'a token with a fee on transfer': (n, to) => [call(made.taxed, 'transfer', [to, BigInt(n)])],
  'a rebasing token': (n, to) => [call(made.rebasing, 'transfer', [to, ether(n)])],
  'a token that logs what it does not do': (n, to) => [call(made.boastful, 'transfer', [to, BigInt(n)])],
  'a caught revert': (n, to) => [
    call(made.hazards, 'payAfterRevert', [chain.addresses.usdc, to, BigInt(n)], BigInt(n)),
  ],
  'SELFDESTRUCT of a new contract': (n, to) => [call(made.hazards, 'payBySelfDestruct', [to], BigInt(n))],
  async 'SELFDESTRUCT of an old contract'(n, to) {
    const mayfly = await chain.deploy('Mayfly', [], BigInt(n))
    return [call(mayfly, 'end', [to])]
  },
  'a 7702 account that calls itself': (n, to) => {
    const inner = [chain.transfer({ to, amount: BigInt(n) }), chain.approve({ spender: to, amount: BigInt(n) })]
    const address = chain.accounts[1]
    return [
      {
        ...call({ ...made.delegate, address }, 'execute', [
          inner.map((each) => each.to),
          inner.map(({ data }) => data),
        ]),
        from: address,
      },
    ]
  },
  'a payment to a 7702 account, in a batch': (n, to) => [
    chain.pay({ to: chain.accounts[1], amount: BigInt(n) }),
    chain.transfer({ to, amount: BigInt(n) }),
  ],
}

const assetOf = (standard, contract, id) => `${standard}:${contract.toLowerCase()}${id === undefined ? '' : `/${id}`}`

/** Every balance of these holders that any of the calls could change. */
async function holdings(holders, calls) {
  const read = (address, abi, functionName, args) =>
    chain.publicClient.readContract({ address, abi, functionName, args })
  const { artworks, tickets } = made
  const isCalled = ({ address }) => calls.some(({ to }) => to === address)
  const entries = holders.flatMap((holder) =>
    [
      ['native', chain.publicClient.getBalance({ address: holder })],
      ...tokens().map((token) => [assetOf('erc20', token), read(token, erc20Abi, 'balanceOf', [holder])]),
      ...(isCalled(artworks) ? [0n, 1n, 2n, 3n] : []).map((id) => [
        assetOf('erc721', artworks.address, id),
        read(artworks.address, erc721Abi, 'ownerOf', [id]).then((owner) => BigInt(owner === holder)),
      ]),
      ...(isCalled(tickets) ? [1n, 2n] : []).map((id) => [
        assetOf('erc1155', tickets.address, id),
        read(tickets.address, erc1155Abi, 'balanceOf', [holder, id]),
      ]),
    ].map(async ([asset, amount]) => [`${asset} ${holder}`, await amount]),
  )
  return Object.fromEntries(await Promise.all(entries))
}

async function mine({ account, transactions, block }, holders) {
  const steps = []
  let before = await holdings(holders, transactions)
  for (const { to, data, value, gas } of transactions) {
    await chain.rpc('evm_setNextBlockTimestamp', [block.timestamp + 1 + steps.length])
    await chain.rpc('anvil_setNextBlockBaseFeePerGas', [toHex(block.baseFee)])
    const request = {
      from: account,
      to,
      data,
      value: toHex(value),
      gas: toHex(gas),
      maxFeePerGas: toHex(fees.maxFeePerGas),
      maxPriorityFeePerGas: toHex(fees.maxPriorityFeePerGas),
    }
    const { status, logs, gasUsed, effectiveGasPrice } = await chain.receipt(
      await chain.rpc('eth_sendTransaction', [request]),
    )
    if (status !== 'success') return 'reverts'
    const after = await holdings(holders, transactions)
    before[`native ${account}`] -= gasUsed * effectiveGasPrice
    const changes = Object.entries(after).flatMap(([key, amount]) =>
      amount === before[key] ? [] : [[key, amount - before[key]]],
    )
    const approvals = parseEventLogs({ abi: erc20Abi, eventName: 'Approval', logs })
    steps.push({
      changes: Object.fromEntries(changes),
      gasUsed,
      approvals,
      logs: logs.map(({ address, topics, data }) => ({ address: getAddress(address), topics, data })),
    })
    before = after
  }
  return steps
}

let mined = 0

test.each(Object.keys(kinds))(
  'both witnesses give the effects of %s as then mined',
  async (kind) => {
    const payees = fc.constantFrom(
      ...chain.accounts.slice(2, 4),
      getAddress(`0x${'77'.repeat(20)}`),
      getAddress(`0x${'88'.repeat(20)}`),
    )
    let succeeded = 0
    for (const [n, payee] of fc.sample(fc.tuple(fc.integer({ min: 1, max: 1000 }), payees), {
      seed: kind.length,
      numRuns: rounds,
    })) {
      const calls = await kinds[kind](n, payee)
      const network = networkOf([chain])
      const input = simulationInput(await headOf(network, now()), calls)
      const holders = [...new Set([...chain.accounts.slice(0, 3), payee])]
      const { simulators } = openPanel(network, ownEvm(network))
      const findings = await Promise.all(
        simulators.map((each) => each.simulate(input, watching(input.account, holders))),
      )
      const truth = await mine(input, holders)
      expect(findings).toMatchObject([{ kind: 'answered' }, { kind: 'answered', proven: true }])
      for (const { outcome } of findings) {
        expect(outcome.ok, `${n}: ${outcome.cause}`).toBe(truth !== 'reverts')
        for (const [index, { movements, grants }] of (outcome.simulation?.steps ?? []).entries()) {
          const { changes, logs, gasUsed, approvals } = truth[index]
          expect(
            Object.fromEntries(movements.map(({ asset, holder, change }) => [`${asset} ${holder}`, change])),
          ).toEqual(changes)
          expect(outcome.results[index]).toMatchObject({ logs, gasUsed })
          const granted = approvals.map(({ address, args }) => ({
            asset: assetOf('erc20', address),
            spender: args.spender,
            amount: args.value,
          }))
          expect(granted).toEqual(expect.arrayContaining(grants))
          if (calls[index].data?.startsWith('0x095ea7b3')) expect(grants).toEqual(granted)
        }
      }
      mined += calls.length
      if (truth !== 'reverts') succeeded += 1
    }
    expect(succeeded).toBeGreaterThan(rounds / 2)
  },
  120_000,
)

test('that was at least 200 transactions', () => expect(mined).toBeGreaterThanOrEqual(200))
