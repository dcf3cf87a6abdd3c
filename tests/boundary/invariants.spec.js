import { maxUint256, zeroHash } from 'viem'
import { refused, rehash, secondsFromNow } from '../support/actions.js'
import { breakJournal, inContentScript, moveClock } from '../support/faults.js'
import { expect, test, usdc } from '../support/index.js'

test.afterEach(({ expectNothingSent }) => expectNothingSent())

test('invariant 1: no page or content script can approve, read the vault or reach an owner message', async ({
  wallet,
  dapp,
  chain,
}) => {
  const bound = await dapp.prepare(chain.transfer())
  const outcome = dapp.submit(bound)
  const review = await wallet.nextReview()
  const { password, extensionId } = wallet
  const messages = [
    { type: 'review.approve', params: { review_hash: bound.review_hash, proofs: [] } },
    { type: 'vault.unlock', params: { password } },
    { type: 'policy.set', params: { policy: { version: 1 } }, password },
    ...['accounts.list', 'journal.export', 'queue.view', 'vault.status'].map((type) => ({ type, params: {} })),
  ]

  await test.step('from the page', async () => {
    for (const { type, params } of messages)
      await expect(dapp.request(type, [params])).rejects.toMatchObject({ code: 4200 })
    const reach = await dapp.page.evaluate(
      async (id) => ({
        runtime: typeof globalThis.chrome?.runtime?.sendMessage,
        page: await fetch(`chrome-extension://${id}/review.html`).then(
          ({ status }) => status,
          () => 'refused',
        ),
        databases: await indexedDB.databases(),
      }),
      extensionId,
    )
    expect(reach).toEqual({ runtime: 'undefined', page: 'refused', databases: [] })
  })

  await test.step("from the content script's context", async () => {
    const run = (work, input) => inContentScript(dapp.page, `(${work})(${JSON.stringify(input)})`)
    for (const message of messages) {
      expect(await run((sent) => chrome.runtime.sendMessage(sent), message)).toMatchObject({ error: { code: 4100 } })
    }
    const listenAsOwner = () =>
      new Promise((resolve) =>
        chrome.runtime.connect({ name: 'owner' }).onDisconnect.addListener(() => resolve('closed')),
      )
    expect(await run(listenAsOwner)).toBe('closed')

    const overRequesterPort = ([forged, plain]) =>
      new Promise((resolve) => {
        const port = chrome.runtime.connect({ name: 'requester' })
        port.onMessage.addListener(resolve)
        port.postMessage(forged)
        port.postMessage(plain)
      })
    const asOther = { key: '0'.repeat(32), json: '{"method":"eth_accounts"}', origin: 'https://bank.example' }
    const approval = { key: '1'.repeat(32), json: JSON.stringify({ method: 'review.approve', ...messages[0] }) }
    const reply = await run(overRequesterPort, [asOther, approval])
    expect([reply.key, JSON.parse(reply.json).error.code]).toEqual([approval.key, 4200])

    const rummage = async () => ({
      local: await chrome.storage.local.get(null),
      sync: await chrome.storage.sync.get(null),
      session: await chrome.storage.session.get(null).catch(() => 'refused'),
      databases: await indexedDB.databases(),
    })
    expect(await run(rummage)).toEqual({ local: {}, sync: {}, session: 'refused', databases: [] })
  })

  expect((await dapp.status(bound.review_hash)).state).toBe('in_review')
  expect(await wallet.journal()).not.toMatch(/test test|ac0974bec39a17e3|countersign testing/)
  await review.reject()
  await expect(outcome).rejects.toMatchObject({ code: 4001 })
})

test('invariant 4: what is approved is one exact hash', async ({ wallet, dapp, chain, owner, openDapp }) => {
  const approve = (review_hash, extra) => owner('review.approve', { review_hash, proofs: [], ...extra })
  const first = await dapp.prepare(chain.transfer({ amount: usdc(1) }), { intent_id: 'tip' })
  const superseded = dapp.submit(first)
  await wallet.nextReview()
  const second = await dapp.prepare(chain.transfer({ amount: usdc(2) }), { intent_id: 'tip' })
  dapp.submit(second)
  await wallet.nextReview()
  await expect(superseded).rejects.toMatchObject(refused('SUPERSEDED'))
  const unseen = await dapp.prepare(chain.transfer({ amount: usdc(3) }))
  dapp.submit(unseen)
  await expect.poll(() => dapp.status(unseen.review_hash).catch(() => ({}))).toMatchObject({ state: 'allowed' })

  for (const hash of [first.review_hash, unseen.review_hash, zeroHash]) {
    await expect(approve(hash)).rejects.toThrow('not the one under review')
  }
  await expect(approve(second.review_hash, { action: first.action })).rejects.toThrow('unknown key "action"')

  await test.step("another site cannot use, see or cancel a requester's hash", async () => {
    const other = await openDapp()
    await expect(other.status(second.review_hash)).rejects.toMatchObject({ code: -32602 })
    await expect(other.request('countersign_cancel', [second.review_hash])).rejects.toMatchObject({ code: -32602 })
    await expect(other.submit(second)).rejects.toMatchObject(refused('REQUESTER_MISMATCH'))
  })
  expect((await dapp.status(second.review_hash)).state).toBe('in_review')
})

test('invariant 5: a material change voids the approval', async ({ wallet, dapp, chain, owner, rpc }) => {
  await chain.send(chain.approve({ amount: maxUint256 }))
  await chain.send({ ...chain.approve({ amount: maxUint256 }), from: chain.accounts[1] })
  const byOther = async (amountIn) => chain.send({ ...(await chain.swap({ amountIn })), from: chain.accounts[1] })
  const changes = [
    ['STATE_CHANGED', () => byOther(usdc(50_000))],
    ['STATE_CHANGED', () => chain.rpc('evm_increaseTime', [3600])],
    ['NONCE_CHANGED', () => chain.send(chain.pay())],
    ['POLICY_CHANGED', () => wallet.setPolicy({ version: 1, sites: { max_slippage_bps: 900 } })],
    ['POLICY_CHANGED', () => wallet.addAddress({ chain_id: chain.id, address: chain.accounts[4], name: 'New' })],
    ['CANCELLED', ({ review_hash }) => dapp.request('countersign_cancel', [review_hash])],
    [
      'CANCELLED',
      () =>
        owner('sites.connect', { origin: dapp.origin }).then(() =>
          dapp.request('wallet_revokePermissions', [{ eth_accounts: {} }]),
        ),
    ],
  ]
  for (const [reason, change] of changes) {
    const bound = await dapp.prepare(await chain.swap())
    const outcome = dapp.submit(bound)
    const review = await wallet.nextReview()
    await change(bound)
    await review.approve()
    await expect(outcome).rejects.toMatchObject(refused(reason))
  }

  await test.step('even while the approval is being checked', async () => {
    await owner('sites.connect', { origin: dapp.origin })
    for (const [reason, change] of [
      ['POLICY_CHANGED', () => wallet.setPolicy({ version: 1 })],
      ['EXPIRED', () => moveClock(wallet, 301)],
    ]) {
      const outcome = dapp.submit(await dapp.prepare(await chain.swap()))
      const review = await wallet.nextReview()
      const recheck = rpc.hold('eth_simulateV1')
      const approving = review.approve()
      await recheck.reached
      await change()
      recheck.release()
      await approving
      await expect(outcome).rejects.toMatchObject(refused(reason))
    }
  })
})

test('invariant 6: the signer applies its own rules', async ({ wallet, dapp, chain }) => {
  const stranger = chain.accounts[5]
  const tagged = { ...chain.transfer(), data: `${chain.transfer().data}${'ab'.repeat(33)}` }
  const cases = [
    ['known_addresses_only', true, chain.transfer({ to: stranger })],
    ['known_addresses_only', true, [chain.approve(), await chain.swap({ to: stranger })]],
    ['allow_unlimited_grants', false, chain.approve({ amount: 2n ** 128n })],
    ['max_slippage_bps', 100, [chain.approve(), await chain.swap({ slippageBps: 200 })]],
    ['max_trailing_bytes', 32, tagged],
    ['max_lifetime_seconds', 60, chain.transfer(), () => ({ expires_at: secondsFromNow(120) })],
  ]
  for (const [rule, value, calls, changes] of cases) {
    await wallet.setPolicy({ version: 1, sites: { [rule]: value } })
    const bound = rehash(await dapp.prepare(calls), changes?.())
    await expect(dapp.submit(bound)).rejects.toMatchObject(refused('POLICY_DENIED', { rule }))
  }
  await expect(wallet.setPolicy({ version: 1, sites: { max_slipage_bps: 1 } })).rejects.toThrow('unknown key')
})

test('setting the clock back revives nothing', async ({ wallet, dapp, chain }) => {
  const bound = await dapp.prepare(chain.transfer())
  const [unsubmitted, outcome] = [await dapp.prepare(chain.pay()), dapp.submit(bound)]
  const review = await wallet.nextReview()
  await moveClock(wallet, 3600)
  await review.page
    .locator('body')
    .evaluate(() => chrome.runtime.sendMessage({ type: 'settings.setAutoLock', params: { minutes: 5 } }))
  await expect(outcome).rejects.toMatchObject(refused('EXPIRED'))

  await wallet.stopWorker()
  await expect(dapp.submit(bound)).rejects.toMatchObject(refused('EXPIRED'))
  await expect(dapp.submit(unsubmitted)).rejects.toMatchObject(refused('POLICY_CHANGED'))
})

test('what cannot be journalled is not signed', async ({ wallet, dapp, chain }) => {
  const mend = await breakJournal(wallet)
  await expect(dapp.send(chain.transfer())).rejects.toMatchObject(refused('JOURNAL_UNAVAILABLE'))
  expect((await wallet.nextReview({ kind: 'refusal' })).card.reason).toBe('JOURNAL_UNAVAILABLE')
  await mend()

  for (const entry of ['"state":"signed"', '']) {
    const bound = await dapp.prepare(chain.transfer())
    const outcome = dapp.submit(bound)
    const review = await wallet.nextReview()
    const mend = await breakJournal(wallet, entry)
    await review.approve()
    await expect(outcome).rejects.toMatchObject(refused('JOURNAL_UNAVAILABLE'))
    await mend()
    await wallet.stopWorker()
    expect(await dapp.status(bound.review_hash)).toMatchObject({ state: 'blocked', reason: 'JOURNAL_UNAVAILABLE' })
  }
})
