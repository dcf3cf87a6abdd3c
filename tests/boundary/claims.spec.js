import { zeroHash } from 'viem'
import { refused, rehash, secondsFromNow, withCall } from '../support/actions.js'
import { ether, expect, test, usdc } from '../support/index.js'

test.afterEach(({ expectNothingSent }) => expectNothingSent())

const readsState = ({ method, params }) => /simulateV1|getProof/.test(method) || params[1]?.blockHash
const lessBy = (amount, [bound]) => [{ ...bound, amount: String(BigInt(bound.amount) - amount) }]

test('omitted, understated and overstated bounds are refused', async ({ dapp, chain }) => {
  const swap = await dapp.prepare([chain.approve(), await chain.swap()])
  const payment = await dapp.prepare(chain.pay())
  const { send_max, receive_min, grant_max } = swap.action
  const noMinimum = withCall(swap, { calldata: (await chain.swap({ amountOutMin: 0n })).data }, 1)
  const cases = [
    [swap, { send_max: [] }, 'send_max does not list it'],
    [swap, { receive_min: [] }, 'receive_min does not list'],
    [swap, { grant_max: [] }, 'grant_max does not list it'],
    [swap, { send_max: lessBy(1n, send_max) }, 'but send_max is'],
    [swap, { grant_max: lessBy(1n, grant_max) }, 'but grant_max is'],
    [swap, { receive_min: lessBy(-1n, receive_min) }, 'the calldata holds only to'],
    [swap, noMinimum, 'the calldata holds only to 0'],
    [swap, { slippage_bps: swap.action.slippage_bps - 1 }, 'slippage_bps is'],
    [payment, { send_max: [] }, 'send_max does not list it'],
    [payment, { receive_min: [] }, 'receive_min does not list'],
  ]
  for (const [bound, changes, cause] of cases) {
    const refusal = { ...refused('CLAIM_MISMATCH'), message: expect.stringContaining(cause) }
    await expect(dapp.submit(rehash(bound, changes)), cause).rejects.toMatchObject(refusal)
  }
})

test('of several faults, the first check to fail gives the reason', async ({ wallet, dapp, chain, rpc }) => {
  await wallet.setPolicy({ version: 1, sites: { known_addresses_only: true } })
  const bound = await dapp.prepare(chain.transfer({ to: chain.accounts[5] }))
  await expect(dapp.submit(bound)).rejects.toMatchObject(refused('POLICY_DENIED'))

  // Each fault is added to all those before it.
  const faults = [
    ['SIMULATION_MISMATCH', { simulation_hash: zeroHash }],
    ['CLAIM_MISMATCH', { send_max: [] }],
    ['SIMULATION_FAILED', { max_fee_per_gas: '1', max_priority_fee_per_gas: '1' }],
    ['SIMULATION_UNAVAILABLE', {}, () => rpc.fail(readsState)],
    ['OPAQUE_PAYLOAD', withCall(bound, { calldata: '0xdeadbeef' })],
    ['NONCE_CHANGED', { nonce: 1 }],
    ['STATE_STALE', { state_block_hash: zeroHash }],
    ['POLICY_CHANGED', { policy_version: 'other' }],
    ['EXPIRED', { expires_at: secondsFromNow(0) }],
    ['CHAIN_MISMATCH', { chain_id: 1 }],
    ['REQUESTER_MISMATCH', { requester: 'owner' }],
  ]
  let faulty = bound
  for (const [reason, changes, inject] of faults) {
    inject?.()
    faulty = rehash(faulty, changes)
    await expect(dapp.submit(faulty)).rejects.toMatchObject(refused(reason))
    expect(await dapp.status(faulty.review_hash)).toMatchObject({ reason })
  }
  await expect(dapp.submit({ ...faulty, review_hash: zeroHash })).rejects.toMatchObject(refused('HASH_MISMATCH'))
})

test('what would fail, or cannot be read, is refused with its cause', async ({ dapp, chain }) => {
  const [from] = chain.accounts
  const failing = (cause) => ({ ...refused('SIMULATION_FAILED'), message: expect.stringContaining(cause) })
  const calls = [chain.approve(), await chain.swap({ amountOutMin: ether(100) }), chain.pay()]
  await expect(dapp.prepare(calls)).rejects.toMatchObject(failing('Call 2 of 3 reverts'))
  await expect(dapp.send(chain.transfer({ amount: usdc(1e9) }))).rejects.toMatchObject(failing('reverts'))
  await expect(dapp.send(chain.pay({ amount: ether(10_000) }))).rejects.toMatchObject(failing('cannot pay'))
  const bound = await dapp.prepare(chain.transfer())
  const short = rehash(bound, withCall(bound, { gas_limit: 25_000 }))
  await expect(dapp.submit(short)).rejects.toMatchObject(failing('limit of 25000'))

  const opaque = [
    ['eth_sendTransaction', [{ from, to: chain.addresses.router, data: '0xdeadbeef' }]],
    ['eth_sendTransaction', [{ ...chain.pay(), authorizationList: [{ address: from }] }]],
    ['eth_sendTransaction', [{ ...chain.pay(), blobVersionedHashes: [zeroHash] }]],
    ['eth_signTransaction', [chain.pay()]],
    ['eth_sign', [from, zeroHash]],
    ['personal_sign', [zeroHash, from]],
    ['eth_signTypedData', [[{ type: 'string', name: 'Note', value: 'Hello' }], from]],
  ]
  for (const request of opaque) await expect(dapp.request(...request)).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))
})
