import { toHex, zeroHash } from 'viem'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { hashOfSteps, refused, rehash, secondsFromNow, withCall } from '../support/actions.js'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { hostedWallet } from '../support/hosted.js'
import { forgeries } from '../support/lies.js'
import { startProxy } from '../support/proxy.js'
import { softPasskey } from '../support/soft-passkey.js'

// One fault for each check, arranged so that no other check can stand in for it. mutate.js relies on that.

let chain
beforeAll(async () => {
  chain = await startChain()
  await chain.send(chain.approve({ amount: usdc(50_000) }))
})
afterAll(() => chain.stop())

async function start(rules) {
  const rpc = await startProxy(chain.url)
  const wallet = await hostedWallet(chain, [rpc.url])
  onTestFinished(() => Promise.all([wallet.close(), rpc.stop()]))
  if (rules) await wallet.owner('policy.tighten', { policy: { version: 1, sites: rules } })
  /** Changes a stored row without the worker's knowing, so that nothing but the check in question can notice. */
  async function alter(store, change, key) {
    const [row] = await wallet.all(store, key)
    await wallet.put(store, change(row), store === 'records' ? key : undefined)
  }
  return { wallet, rpc, alter, dapp: wallet.dapp }
}

const silence = ({ rpc }) =>
  rpc.fail(({ method, params }) => /simulateV1|getProof/.test(method) || params[1]?.blockHash)
const damagePolicy = ({ alter }) => alter('records', () => 'damaged', 'policy')
const swap = () => chain.swap({ deadline: 2n ** 40n })

describe('before the card', () => {
  const changed = (changes) => (_, bound) => rehash(bound, changes)
  test.for([
    [1, 'HASH_MISMATCH', (_, bound) => ({ ...bound, review_hash: zeroHash })],
    [2, 'REQUESTER_MISMATCH', changed({ requester: 'owner' })],
    [3, 'CHAIN_MISMATCH', ({ rpc }) => void rpc.rewrite('eth_chainId', () => '0x1')],
    [
      4,
      'INTENT_ALREADY_SIGNED',
      async ({ wallet, dapp }, bound) => {
        const earlier = dapp.submit(await dapp.prepare(chain.pay(), { intent_id: bound.action.intent_id }))
        await Promise.all([wallet.approve(await wallet.nextCard()), earlier])
      },
    ],
    [5, 'EXPIRED', changed({ expires_at: secondsFromNow(0), policy_version: 'other' })],
    [
      6,
      'POLICY_UNAVAILABLE',
      (stage, bound) => damagePolicy(stage).then(() => rehash(bound, { policy_version: 'other' })),
    ],
    [7, 'POLICY_CHANGED', changed({ policy_version: 'other', state_block_hash: zeroHash })],
    [8, 'STATE_STALE', changed({ state_block_hash: zeroHash, nonce: 999 })],
    [9, 'NONCE_CHANGED', changed({ nonce: 999 })],
    [10, 'OPAQUE_PAYLOAD', (_, bound) => rehash(bound, withCall(bound, { calldata: '0xdeadbeef' }))],
    [11, 'SIMULATION_UNAVAILABLE', ({ rpc }) => void rpc.fail('eth_simulateV1')],
    [12, 'PROVIDER_CONFLICT', ({ rpc }) => void forgeries.simulation(rpc, chain)],
    [13, 'SIMULATION_FAILED', (_, bound) => rehash(bound, withCall(bound, { gas_limit: 30_000 }))],
    [14, 'CLAIM_MISMATCH', changed({ send_max: [] })],
    [15, 'SIMULATION_MISMATCH', changed({ simulation_hash: zeroHash })],
    [16, 'POLICY_DENIED', changed({ expires_at: secondsFromNow(7200) })],
  ])('check %i gives %s', async ([, reason, stage]) => {
    const setting = await start({ min_witnesses: 2 })
    const bound = await setting.dapp.prepare(await swap())
    const outcome = setting.dapp.submit((await stage(setting, bound)) ?? bound)
    await expect(Promise.race([outcome, setting.wallet.nextCard()])).rejects.toMatchObject(refused(reason))
  })
})

/** Shows the card of a swap, and gives what a fault needs. */
async function reviewing(rules, prepare) {
  const stage = await start({ min_witnesses: 2, ...rules })
  const { wallet, dapp, alter } = stage
  await prepare?.(stage)
  const bound = await dapp.prepare(await swap())
  const outcome = dapp.submit(bound)
  const card = await wallet.nextCard()
  const [review] = await wallet.all('reviews', card.id)
  const rival = { ...review, id: 'rival', hash: zeroHash, requests: [], state: 'submitted', signedAt: 1 }
  const faults = {
    action: () =>
      alter(
        'reviews',
        (row) => ({ ...row, subject: { ...row.subject, action: { ...row.subject.action, quote_id: 'other' } } }),
        card.id,
      ),
    hash: () => alter('reviews', (row) => ({ ...row, hash: zeroHash }), card.id),
    connection: () => alter('sites', (site) => ({ ...site, accounts: [] })),
    async chain() {
      const other = { id: 1, name: 'Other', rpcUrls: ['http://127.0.0.1:1'] }
      await alter(
        'records',
        (record) => ({ ...record, chains: [...record.chains, { ...record.chains[0], ...other }] }),
        'chains',
      )
      await alter('sites', (site) => ({ ...site, chainId: 1 }))
    },
    intent: () => wallet.put('reviews', { ...rival, duty: undefined }),
    clock: () => Object.assign(wallet.machine, { offsetMs: 301_000 }),
    version: () => alter('records', (record) => ({ ...record, all: { count: 99, tag: 'other' } }), 'revisions'),
    pending: () =>
      wallet.put('reviews', {
        ...rival,
        intentId: 'other',
        duty: 'track',
        delivery: { holdsNonce: true, transactions: [] },
      }),
    spending() {
      const spending = [{ asset: 'native', amount: ether(1) }]
      return wallet.put('spending', {
        review: 'rival',
        requester: dapp.origin,
        at: Date.now(),
        chainId: chain.id,
        spending,
      })
    },
  }
  return { ...stage, card, outcome, faults }
}

const dailyLimits = () => ({
  limits: [
    { chain_id: chain.id, asset: 'native', per_day: String(ether(1)) },
    { chain_id: chain.id, asset: `erc20:${chain.addresses.usdc.toLowerCase()}`, per_day: String(ether(1)) },
  ],
})

async function movePrice() {
  const purchase = await chain.swap({ amountIn: usdc(20_000), deadline: 2n ** 40n })
  for (const call of [chain.approve({ amount: usdc(20_000) }), purchase])
    await chain.send({ ...call, from: chain.accounts[1] })
}

describe('at approval', () => {
  // With the witnesses silent, a fault that got past its own check would end in another reason.
  const early = (name) => (stage) => Promise.all([stage.faults[name](), silence(stage)])
  test.for([
    ['the hash', 'HASH_MISMATCH', early('action')],
    ['check 2', 'CANCELLED', early('connection')],
    [
      'another requester',
      'REQUESTER_MISMATCH',
      ({ alter, card }) => alter('reviews', (row) => ({ ...row, requester: 'owner' }), card.id),
    ],
    ['check 3', 'CHAIN_MISMATCH', early('chain')],
    ['an RPC of another chain', 'CHAIN_MISMATCH', ({ rpc }) => rpc.rewrite('eth_chainId', () => '0x1')],
    ['check 4', 'INTENT_ALREADY_SIGNED', early('intent')],
    ['check 5', 'EXPIRED', early('clock')],
    ['check 6', 'POLICY_UNAVAILABLE', (stage) => Promise.all([damagePolicy(stage), stage.faults.version()])],
    ['check 7', 'POLICY_CHANGED', early('version')],
    ['check 8', 'STATE_STALE', (stage) => Promise.all([chain.rpc('anvil_reorg', [1, []]), silence(stage)])],
    ['check 9', 'NONCE_CHANGED', () => chain.send(chain.pay())],
    ['check 11', 'SIMULATION_UNAVAILABLE', ({ rpc }) => rpc.fail('eth_simulateV1')],
    ['check 12', 'PROVIDER_CONFLICT', ({ rpc }) => forgeries.simulation(rpc, chain)],
    [
      'check 15',
      'SIMULATION_MISMATCH',
      ({ alter, card }) => alter('reviews', (row) => ({ ...row, simulation: { steps: [] } }), card.id),
    ],
    [
      'check 16',
      'POLICY_DENIED',
      ({ alter }) =>
        alter(
          'records',
          (record) => ({ ...record, document: { version: 1, sites: { max_slippage_bps: 1 } } }),
          'policy',
        ),
    ],
    [
      'the approvers',
      'POLICY_DENIED',
      ({ alter }) => {
        const sites = { approvers: { addresses: [chain.accounts[3]], threshold: 1 } }
        return alter('records', (record) => ({ ...record, document: { version: 1, sites } }), 'policy')
      },
    ],
    [
      'a rule for a passkey that the wallet lacks',
      'POLICY_DENIED',
      ({ alter }) =>
        alter(
          'records',
          (record) => ({ ...record, document: { version: 1, sites: { require_passkey: true } } }),
          'policy',
        ),
    ],
    [
      'a false claim to replace another',
      'NONCE_CHANGED',
      ({ alter, card }) =>
        alter(
          'reviews',
          (row) => ({ ...row, subject: { ...row.subject, replaces: { cancels: false, maxFee: 0n } } }),
          card.id,
        ),
    ],
    ['a revert', 'STATE_CHANGED', movePrice],
    [
      'the second hasher',
      'HASH_MISMATCH',
      ({ wallet }) => {
        wallet.machine.patch = (script) => script.replace('.eip712Hash(', '.eip712DomainHash(')
        return wallet.stopWorker()
      },
    ],
  ])('%s gives %s', async ([, reason, inject]) => {
    await chain.mine()
    const stage = await reviewing()
    await inject(stage)
    await stage.wallet.approve(stage.card)
    await expect(stage.outcome).rejects.toMatchObject(refused(reason))
  })

  test('an outcome outside the bounds gives STATE_CHANGED', async () => {
    const { wallet, dapp } = await start()
    const tipper = await chain.deploy('Tipper')
    await wallet.owner('decoders.add', {
      decoders: [
        { kind: 'abi', name: 'Tipper', contracts: [], functions: tipper.abi.filter(({ type }) => type === 'function') },
      ],
      group: '',
    })
    await chain.rpc('anvil_setBalance', [tipper.address, toHex(ether(2))])
    await chain.mine()
    const outcome = dapp.submit(await dapp.prepare(chain.call(tipper.address, tipper.abi, 'drain', [])))
    const card = await wallet.nextCard()
    await chain.rpc('anvil_setBalance', [tipper.address, toHex(ether(1))])
    await chain.mine()
    await wallet.approve(card)
    await expect(outcome).rejects.toMatchObject(refused('STATE_CHANGED'))
  })

  test('a lock during the last checks gives CANCELLED', async () => {
    const { wallet, rpc, card, outcome } = await reviewing()
    rpc.intercept('eth_chainId', (_, forward) => wallet.owner('vault.lock').then(() => forward()))
    await wallet.approve(card)
    await expect(outcome).rejects.toMatchObject(refused('CANCELLED'))
  })

  // A script that can write the database can also make the hashes match what it wrote.
  test.for([
    ['simulation', 'STATE_CHANGED', () => ({ simulation_hash: hashOfSteps([]) })],
    [
      'bound',
      'CLAIM_MISMATCH',
      ({ receive_min }) => ({ receive_min: receive_min.map((bound) => ({ ...bound, amount: bound.amount + 1n })) }),
    ],
  ])('a card that needs a passkey is not drawn again from a forged %s', async ([what, reason, forge]) => {
    const { wallet, alter, card, outcome } = await reviewing({}, ({ wallet }) => softPasskey().enrol(wallet))
    function forged(row) {
      const { action, review_hash: hash } = rehash(row.subject, forge(row.subject.action))
      const simulation = what === 'simulation' ? { steps: [] } : row.simulation
      return { ...row, hash, simulation, subject: { ...row.subject, action } }
    }
    await alter('reviews', forged, card.id)
    await wallet.stopWorker()
    await expect(Promise.race([outcome, wallet.nextCard()])).rejects.toMatchObject(refused(reason))
  })

  test('another hash approves nothing', async () => {
    const { wallet, card } = await reviewing()
    await expect(wallet.approve({ reviewHash: zeroHash })).rejects.toMatchObject(refused('APPROVAL_MISMATCH'))
    expect(await wallet.nextCard()).toEqual(card)
  })

  test('settings that the passkey did not confirm give POLICY_UNAVAILABLE', async () => {
    const passkey = softPasskey()
    const { wallet, card, outcome } = await reviewing({}, ({ wallet }) => passkey.enrol(wallet))
    await wallet.put('book', { chain_id: chain.id, address: chain.accounts[5], name: 'Thief' })
    await wallet.approve(card, [passkey.answer(card.reviewHash)])
    await expect(outcome).rejects.toMatchObject(refused('POLICY_UNAVAILABLE'))
  })
})

describe('in the transaction that consumes the approval', () => {
  test.for([
    ['hash', 'APPROVAL_MISMATCH'],
    ['connection', 'CANCELLED'],
    ['chain', 'CHAIN_MISMATCH'],
    ['intent', 'INTENT_ALREADY_SIGNED'],
    ['clock', 'EXPIRED'],
    ['version', 'POLICY_CHANGED'],
    ['pending', 'NONCE_CHANGED'],
    ['spending', 'POLICY_DENIED'],
  ])('a change of %s gives %s', async ([name, reason]) => {
    // The policy's service is the last that is asked, after every other check has been made.
    const service = await startProxy(chain.url)
    onTestFinished(service.stop)
    let inject
    service.guard(async () => {
      await inject?.()
      return { body: { result: { allow: true } } }
    })
    const policy = { version: 1, sites: { min_witnesses: 2, ...dailyLimits() }, service: { url: service.url } }
    const { wallet, card, outcome, faults } = await reviewing({}, ({ wallet }) =>
      wallet.owner('policy.tighten', { policy }),
    )
    inject = faults[name]
    await wallet.approve(card)
    await expect(outcome).rejects.toMatchObject(refused(reason))
  })
})
