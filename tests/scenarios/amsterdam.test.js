import { concat, getAddress, getContractAddress, maxUint256, parseGwei, toHex } from 'viem'
import { mnemonicToAccount } from 'viem/accounts'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { headOf } from '../../lib/chain/rpc/blocks.ts'
import { ownEvm } from '../../lib/chain/simulate/evm/witness.ts'
import { creationIn } from '../../lib/core/decode/imported/abi.ts'
import { startAmsterdamNode } from '../support/amsterdam-node.js'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { phrase } from '../support/hosted.js'
import { noSuchMethod } from '../support/lies.js'
import { startProxy } from '../support/proxy.js'
import { linesOf, taughtWallet } from '../support/taught.js'
import { networkOf, now } from '../unit/simulate/support.js'
import { eventually } from './stage.js'

let chain
let gasNeeds
let hazards

beforeAll(async () => {
  chain = await startChain({ chainId: 11155111 })
  gasNeeds = await chain.deploy('GasNeeds')
  hazards = await chain.deploy('Hazards')
})
afterAll(() => chain?.stop())

const stranger = getAddress('0x00000000000000000000000000000000000abcde')
const callOf = ({ address, abi }, name, args, value) => chain.call(address, abi, name, args, value)

async function newNode() {
  const node = await startAmsterdamNode(chain)
  onTestFinished(() => node.stop())
  return node
}

/** Creation code that deploys `bytes` bytes. */
const codeOfSize = (bytes) =>
  concat(['0x62', toHex(bytes, { size: 3 }), '0x80600c5f395ff300', `0x${'5b'.repeat(bytes)}`])

/** One call's result from the wallet's own EVM, and from the node. */
async function ranByBoth({ from = chain.accounts[0], to, data = '0x', value = 0n }, gas = 16_000_000n) {
  const node = await newNode()
  const network = networkOf([node], { id: chain.id, remote: true })
  const block = await headOf(network, now())
  const call = { from, to, data, value: BigInt(value), gas }
  const own = await ownEvm(network).run({ block, time: block.timestamp + 1, calls: [call], overrides: {} })
  expect(own).toMatchObject({ kind: 'answered', proven: true })
  return [own.results[0], ...(await node.simulate('latest', { calls: [call] }))]
}

const [base, recipient, value, newAccount, creation, perStateByte] = [12_000, 3000, 6000, 120 * 1530, 12_000, 1530]

test.for([
  ['an empty call to oneself', () => ({ to: chain.accounts[0] }), base],
  ['a payment to oneself', () => ({ to: chain.accounts[0], value: 1n }), base],
  ['an empty call to another', () => ({ to: stranger }), base + recipient],
  ['a payment', () => chain.pay(), 21_000],
  ['a payment to a new account', () => chain.pay({ to: stranger }), base + recipient + value + newAccount],
  ['the floor for 1,000 bytes of calldata', () => ({ to: stranger, data: `0x${'00'.repeat(1000)}` }), 15_000 + 64_000],
  // PUSH3 32768, PUSH0, RETURN: calldata, a word of creation code, the opcodes, memory, hashing the code, and storing it.
  [
    'a contract of 32 kB',
    () => ({ data: '0x620080005ff3' }),
    base + creation + newAccount + (4 * 16 + 2 * 4) + 2 + 5 + (3 * 1024 + 2048) + 6 * 1024 + 32_768 * perStateByte,
  ],
])("%s costs the EIPs' figure, in the own EVM and in the node", async ([, build, figure]) => {
  const results = await ranByBoth(build(), 59_000_000n)
  expect(results.map(({ gasUsed }) => Number(gasUsed))).toEqual([figure, figure])
})

test('a new slot costs 97,920', async () => {
  const [toHolder, toStranger] = [await ranByBoth(chain.transfer()), await ranByBoth(chain.transfer({ to: stranger }))]
  // The stranger's address has 17 zero bytes, each 12 gas cheaper in calldata.
  expect(toStranger.map(({ gasUsed }, at) => gasUsed - toHolder[at].gasUsed + 17n * 12n)).toEqual([97_920n, 97_920n])
})

test('state gas that another frame gives back can be spent again, which the library alone gets wrong', async () => {
  const [own, library] = await ranByBoth(callOf(gasNeeds, 'fillAndClearInTwoFrames', []))
  expect(own.gasUsed).toBe(library.gasUsed)
  expect(BigInt(library.returnData) - BigInt(own.returnData)).toBe(97_920n)
})

test('a contract that is made, paid and destroyed leaves the same gas and logs in both', async () => {
  const [own, library] = await ranByBoth(callOf(hazards, 'payBySelfDestruct', [stranger], 5n))
  expect(own.logs.map(({ address }) => address.toLowerCase())).toEqual(Array(3).fill(`0x${'f'.repeat(39)}e`))
  expect(own).toMatchObject({
    gasUsed: library.gasUsed,
    logs: library.logs.map(({ topics, data }) => ({ topics, data })),
  })
})

/** The built wallet on a node of its own, with a policy that insists on proofs. */
async function staged() {
  const node = await newNode()
  const rpc = await startProxy(node.url)
  onTestFinished(() => rpc.stop())
  const wallet = await taughtWallet(chain, { contracts: [gasNeeds], rpcUrls: [rpc.publicUrl] })
  await wallet.owner('policy.tighten', { policy: { version: 1, sites: { require_proofs: true } } })
  const reviewOf = async ({ id }) => (await wallet.all('reviews', id))[0]

  async function approved(outcome) {
    const card = await wallet.cardOf(outcome)
    expect(linesOf(card).join('\n')).toContain('on proven state')
    await wallet.approve(card)
    await eventually(async () => (await reviewOf(card)).delivery?.transactions[0].progress).toMatch(/accepted|mined/)
    return card
  }

  /** The limit and the gas used of each transaction, once all are mined within the card's bounds. */
  async function reconciled(card) {
    await eventually(() => reviewOf(card)).toMatchObject({ state: 'reconciled', reconciliation: { verdict: 'within' } })
    expect([wallet.machine.errors, rpc.callsTo('eth_estimateGas')]).toEqual([[], []])
    const all = (await reviewOf(card)).delivery.transactions.map(({ hash }) => node.minedAs(hash))
    return all.map(({ tx, receipt }) => ({ limit: tx.gasLimit, used: receipt.gasUsed }))
  }

  /** Sends from account 1, behind the wallet's back. */
  async function sendAsPayee({ to, data, value = 0n }) {
    const fees = { maxFeePerGas: parseGwei('2'), maxPriorityFeePerGas: 0n, gas: 500_000n }
    const signer = mnemonicToAccount(phrase, { addressIndex: 1 })
    await node.sendRaw(
      await signer.signTransaction({ chainId: chain.id, nonce: 0, to, data, value: BigInt(value), ...fees }),
    )
  }

  const send = async (transaction) => reconciled(await approved(wallet.dapp.send(transaction)))
  return { node, rpc, wallet, dapp: wallet.dapp, approved, reconciled, send, sendAsPayee }
}

test('a payment gets its exact cost as its limit, and no token from its log', async () => {
  const { send, wallet, rpc } = await staged()
  expect(await send(chain.pay())).toEqual([{ limit: 21_000n, used: 21_000n }])
  expect(await send({ ...chain.pay({ to: stranger }), gas: 21_000n })).toEqual([{ limit: 204_600n, used: 204_600n }])
  expect(await wallet.journal()).not.toMatch(/f{39}e/i)
  expect(JSON.stringify(rpc.calls)).not.toMatch(/f{39}e/i)
})

test('an RPC that leaves the transfer logs out of its simulation is no conflict', async () => {
  const { rpc, wallet, dapp } = await staged()
  rpc.rewrite('eth_simulateV1', ([{ calls }]) => [{ calls: calls.map((call) => ({ ...call, logs: [] })) }])
  expect(linesOf(await wallet.look(dapp.send(chain.pay()))).join('\n')).toContain('this wallet and 1 RPC')
})

test('Cancel takes 12,000 gas', async () => {
  const { node, wallet, dapp, approved, reconciled } = await staged()
  node.automine = false
  const { id } = await approved(dapp.send(chain.pay()))
  await wallet.owner('activity.cancel', { id })
  const cancellation = await approved(new Promise(() => undefined))
  await node.mine()
  expect(await reconciled(cancellation)).toEqual([{ limit: 12_000n, used: 12_000n }])
})

test.for([
  ['with', () => undefined],
  ['without', (rpc) => rpc.fail('eth_simulateV1', noSuchMethod)],
])('an approval and a swap into ETH are mined, %s an RPC that simulates', async ([, setUp]) => {
  const { rpc, dapp, approved, reconciled } = await staged()
  setUp(rpc)
  const { router, usdc: token, weth } = chain.addresses
  const args = [usdc(1000), ether(0.41), [token, weth], chain.accounts[0], maxUint256]
  const calls = [chain.approve(), chain.call(router, chain.abis.router, 'swapExactTokensForETH', args)]
  const [, swap] = await reconciled(await approved(dapp.submit(await dapp.prepare(calls))))
  // The router's WETH balance is a slot that it fills and clears.
  expect(swap.limit).toBeGreaterThan(swap.used + 2n * 97_920n)
})

test('a transfer is mined although its payee has emptied its balance since it was signed', async () => {
  const { node, dapp, approved, reconciled, sendAsPayee } = await staged()
  node.automine = false
  await sendAsPayee(chain.transfer({ to: stranger, amount: usdc(100_000) }))
  const [{ gasUsed: simulated }] = await node.simulate('latest', { calls: [chain.transfer()] })
  const transfer = await approved(dapp.send(chain.transfer()))
  await node.mine()
  expect((await reconciled(transfer))[0].used).toBe(simulated + 97_920n)
})

test.for([1n, 6n])('a call that hides %s new slots from its gas used still has one to spare', async (slots) => {
  const [{ limit, used }] = await (await staged()).send(callOf(gasNeeds, 'fillAndClear', [slots]))
  expect(used).toBeLessThan(97_920n)
  expect(limit).toBeGreaterThan(used + (slots + 1n) * 97_920n)
})

test('a swap is within its bounds although its payee spends more ETH in the same block', async () => {
  const { node, dapp, approved, reconciled, sendAsPayee } = await staged()
  const args = [ether(1.24), [chain.addresses.usdc, chain.addresses.weth], chain.accounts[1], maxUint256]
  const swap = chain.call(chain.addresses.router, chain.abis.router, 'swapExactTokensForETH', [usdc(3000), ...args])
  await reconciled(await approved(dapp.send(chain.approve({ amount: usdc(3000) }))))
  node.automine = false
  const card = await approved(dapp.send(swap))
  await sendAsPayee(chain.pay({ to: stranger, amount: ether(50) }))
  await node.mine()
  expect(await reconciled(card)).toHaveLength(1)
})

test('a contract of 20 kB is deployed, with a limit above 2^24', async () => {
  const { node, wallet, send } = await staged()
  const [from, data] = [chain.accounts[0], codeOfSize(20_480)]
  const creation = creationIn({ bytecode: data }, [], 'Large.json')
  await wallet.owner('decoders.add', {
    decoders: [{ kind: 'abi', name: 'Large.json', functions: [], contracts: [], creation }],
    group: '',
  })
  const [{ limit, used }] = await send({ from, data })
  expect(used).toBeGreaterThan(20_480n * 1530n)
  expect(limit).toBeLessThan((used * 3n) / 2n)
  const measure = concat(['0x73', getContractAddress({ from, nonce: 0n }), '0x3b5f5260205ff3'])
  const [{ returnData }] = await node.simulate('latest', { calls: [{ data: measure }] })
  expect(Number(returnData)).toBe(20_480)
})
