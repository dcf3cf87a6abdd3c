import { json } from 'node:stream/consumers'
import { parseGwei, toHex } from 'viem'
import { refused, rehash, struct, withCall } from '../support/actions.js'
import { moveClock } from '../support/faults.js'
import { ether, expect, test, usdc } from '../support/index.js'
import { hasOpa, startOpa } from '../support/opa.js'
import { serve } from '../support/server.js'

const denied = (rule, cause = '') => ({
  ...refused('POLICY_DENIED', { rule }),
  message: expect.stringContaining(cause),
})

async function approved(wallet, outcome) {
  await (await wallet.nextReview()).approve()
  return outcome
}

function permit(chain, site, value) {
  const [owner] = chain.accounts
  return site.request('eth_signTypedData_v4', [
    owner,
    {
      domain: { name: 'USD Coin', version: '1', chainId: chain.id, verifyingContract: chain.addresses.usdc },
      types: { Permit: struct('address owner,address spender,uint256 value,uint256 nonce,uint256 deadline') },
      primaryType: 'Permit',
      message: { owner, spender: chain.addresses.router, value: String(value), nonce: 0, deadline: 2 ** 40 },
    },
  ])
}

const limitsOn = (chain, native = { per_day: String(ether(1)) }) => [
  { chain_id: chain.id, asset: 'native', ...native },
  {
    chain_id: chain.id,
    asset: `erc20:${chain.addresses.usdc}`,
    per_action: String(usdc(600)),
    per_day: String(usdc(1000)),
  },
]

test('crossing 1, by hand: a swap through another router is denied', async ({
  wallet,
  dapp,
  chain,
  expectNothingSent,
}) => {
  await wallet.setPolicy({ version: 1, sites: { known_addresses_only: true } })
  const { factory, weth } = chain.addresses
  const { address: router } = await chain.deploy('UniswapV2Router02', [factory, weth])
  const honest = await dapp.prepare(await chain.swapEth())
  const outcome = dapp.submit(rehash(honest, withCall(honest, { target: router })))
  await expect(outcome).rejects.toMatchObject(denied('known_addresses_only', router))
  await expectNothingSent()
})

test('limits count transfers, grants, permits and fees at signing, through a restart, for a day', async ({
  wallet,
  dapp,
  chain,
  openDapp,
}) => {
  await wallet.setPolicy({ version: 1, sites: { limits: limitsOn(chain) } })
  const transfer = (amount) => chain.transfer({ amount: usdc(amount) })
  const submit = async (site, calls) => site.submit(await site.prepare(calls))
  await expect(dapp.send(transfer(601))).rejects.toMatchObject(denied('limits', 'at once'))
  await expect(submit(dapp, [transfer(400), transfer(201)])).rejects.toMatchObject(denied('limits', 'at once'))
  await expect(dapp.send(chain.approve({ amount: usdc(601) }))).rejects.toMatchObject(denied('limits', 'at once'))
  await expect(permit(chain, dapp, usdc(601))).rejects.toMatchObject(denied('limits', 'at once'))
  await expect(dapp.send(chain.transfer({ token: chain.addresses.dai }))).rejects.toMatchObject(
    denied('limits', 'do not list'),
  )
  await expect(dapp.send(chain.pay({ amount: ether(1) }))).rejects.toMatchObject(denied('limits', 'fees included'))

  const unsigned = dapp.send(transfer(600))
  await (await wallet.nextReview()).reject()
  await expect(unsigned).rejects.toMatchObject({ code: 4001 })
  await approved(wallet, dapp.send(transfer(500)))

  await test.step('two that each fit cannot both be signed', async () => {
    const [first, second] = [permit(chain, dapp, usdc(300)), permit(chain, dapp, usdc(301))]
    const review = await wallet.nextReview()
    await expect(review.page.getByText('1 of 2')).toBeVisible()
    await review.approve()
    await first
    await expect(approved(wallet, second)).rejects.toMatchObject(denied('limits', `after ${usdc(800)}`))
  })

  await wallet.restart()
  const site = await openDapp({ origin: dapp.origin })
  await expect(site.send(transfer(201))).rejects.toMatchObject(denied('limits', 'a day'))
  await approved(wallet, (await openDapp()).send(transfer(201)))
  await moveClock(wallet, 24 * 3600)
  await wallet.unlock()
  await approved(wallet, site.send(transfer(600)))
  expect(await chain.sent()).toHaveLength(3)
})

test('max_fee holds for the whole action, and a speed-up counts once', async ({ wallet, dapp, chain, owner }) => {
  const max_fee = [{ chain_id: chain.id, amount: String(parseGwei('3') * 21_000n) }]
  await wallet.setPolicy({ version: 1, sites: { max_fee } })
  const dear = { ...chain.pay(), maxFeePerGas: toHex(parseGwei('3') + 1n) }
  await expect(dapp.send(dear)).rejects.toMatchObject(denied('max_fee'))
  await expect(dapp.submit(await dapp.prepare([chain.pay(), chain.pay(), chain.pay()]))).rejects.toMatchObject(
    denied('max_fee'),
  )

  await wallet.setPolicy({ version: 1, sites: { limits: limitsOn(chain) } })
  await chain.setAutomine(false)
  await approved(wallet, dapp.send(chain.transfer({ amount: usdc(600) })))
  for (const _ of ['once', 'twice']) {
    const { review: id } = JSON.parse(
      (await wallet.journal()).split('\n').findLast((line) => line.includes('"event":"sent"')),
    )
    const before = await chain.sent()
    await owner('activity.speedUp', { id })
    await (await wallet.nextReview()).approve()
    await expect.poll(() => chain.sent()).not.toEqual(before)
  }
  await chain.mine()
  expect(await chain.balanceOf(chain.addresses.usdc)).toBe(usdc(99_400))
})

test('crossing 5: Open Policy Agent allows, denies, and is stopped mid-review', async ({ wallet, dapp, chain }) => {
  test.skip(!hasOpa(), 'Open Policy Agent is not on PATH. Install `opa` to run this test.')
  const opa = await startOpa()
  const serveFrom = (path) => wallet.setPolicy({ version: 1, service: { url: `${opa.url}/v1/data/${path}` } })
  await serveFrom('countersign/undefined')
  await expect(dapp.send(chain.pay())).rejects.toMatchObject(refused('POLICY_UNAVAILABLE'))

  await serveFrom('countersign/decision')
  await expect(dapp.send(chain.transfer({ to: chain.accounts[5] }))).rejects.toMatchObject(
    denied('service', 'block list'),
  )
  await expect(dapp.send(chain.pay({ amount: ether(6) }))).rejects.toMatchObject(denied('service', 'second look'))
  const hash = await approved(wallet, dapp.send(chain.pay()))

  const outcome = dapp.send(chain.pay())
  const review = await wallet.nextReview()
  await opa.stop()
  await review.approve()
  await expect(outcome).rejects.toMatchObject(refused('POLICY_UNAVAILABLE'))
  await expect(permit(chain, dapp, 1n)).rejects.toMatchObject(refused('POLICY_UNAVAILABLE'))
  expect(await chain.sent()).toEqual([hash])
})

test('a service that is slow or garbled blocks, and one that allows overrides no rule', async ({
  wallet,
  dapp,
  chain,
  expectNothingSent,
}) => {
  let reply
  let asked
  const service = await serve(async (request, response) => {
    asked = await json(request)
    if (reply) response.writeHead(reply.status ?? 200, reply.headers).end(reply.body)
  })
  const url = `${service.url}/decision?key=hunter2hunter2`
  await wallet.setPolicy({ version: 1, sites: { known_addresses_only: true }, service: { url } })
  const yes = '{"result":{"allow":true}}'
  const faults = [
    [undefined, 'did not answer within 3 s'],
    [{ body: '<html>' }, 'not JSON'],
    [{ body: '{"result":true}' }, 'no decision'],
    [{ body: '{"result":{"allow":"true"}}' }, 'no decision'],
    [{ status: 500, body: yes }, 'HTTP 500'],
    [{ status: 307, headers: { location: '/elsewhere' } }, 'could not be reached'],
  ]
  for (const [fault, cause] of faults) {
    reply = fault
    await expect(dapp.send(chain.transfer())).rejects.toMatchObject({
      ...refused('POLICY_UNAVAILABLE'),
      message: expect.stringContaining(cause),
    })
  }
  reply = { body: yes }
  await expect(dapp.send(chain.transfer())).rejects.toMatchObject(denied('known_addresses_only'))
  expect(asked.input).toMatchObject({
    version: 1,
    kind: 'action',
    requester: dapp.origin,
    decoded: [{ intent: 'Send' }],
  })
  expect(await wallet.journal()).not.toContain('hunter2')
  await service.stop()
  await expectNothingSent()
})
