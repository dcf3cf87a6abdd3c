import { formatEther } from 'viem'
import { refused, rehash, secondsFromNow, withCall } from '../support/actions.js'
import { alterStoredAction, damagePolicy, moveClock } from '../support/faults.js'
import { expect, test, usdc } from '../support/index.js'
import { lieAbout } from '../support/lies.js'
import { checkScreen } from '../support/screens.js'

const rowsOf = ({ card }) => card.rows.map(({ label, value }) => `${label}: ${value}`).join('\n')

test.afterEach(({ expectNothingSent }) => expectNothingSent())

test('crossing 2: a paused requester resumes with an old quote', async ({ dapp, chain }) => {
  const snapshot = await chain.rpc('evm_snapshot')
  await chain.mine()
  const bound = await dapp.prepare([chain.approve(), await chain.swap()])
  const late = rehash(bound, { expires_at: secondsFromNow(-1) })
  await expect(dapp.submit(late)).rejects.toMatchObject(refused('EXPIRED', { review_hash: late.review_hash }))

  await chain.rpc('evm_revert', [snapshot])
  await expect(dapp.submit(bound)).rejects.toMatchObject(refused('STATE_STALE'))
  await chain.send({ ...chain.pay(), from: chain.deployer })
  await expect(dapp.submit(bound)).rejects.toMatchObject(refused('STATE_STALE'))
})

test('crossing 3: one calldata byte changes under the same description', async ({ wallet, dapp, chain }) => {
  const instruction = 'Pay 100 USDC'
  const bound = await dapp.prepare(chain.transfer({ amount: usdc(100) }), { intent_id: 'rent' })
  const first = dapp.submit({ ...bound, instruction })
  await wallet.nextReview()

  const altered = withCall(bound, { calldata: chain.transfer({ amount: usdc(100) + 1n }).data })
  const sameHash = { ...bound, action: { ...bound.action, ...altered }, instruction }
  await expect(dapp.submit(sameHash)).rejects.toMatchObject(refused('HASH_MISMATCH'))
  expect((await wallet.nextReview({ kind: 'refusal' })).card.reason).toBe('HASH_MISMATCH')
  expect((await dapp.status(bound.review_hash)).state).toBe('in_review')

  await expect(dapp.submit({ ...rehash(bound, altered), instruction })).rejects.toMatchObject(refused('CLAIM_MISMATCH'))
  await expect(first).rejects.toMatchObject(refused('SUPERSEDED'))

  const honest = await dapp.prepare(chain.transfer({ amount: usdc(100) + 1n }), { intent_id: 'rent' })
  const second = dapp.submit({ ...honest, instruction })
  const review = await wallet.nextReview()
  expect(review.card.changes).toContainEqual({ label: 'Send at most', before: '100 USDC', after: '100.000001 USDC' })

  await test.step('and a further revision does not wipe out the diff', async () => {
    const third = dapp.submit(rehash(honest, { expires_at: honest.action.expires_at + 1 }))
    await expect(second).rejects.toMatchObject(refused('SUPERSEDED'))
    const again = await wallet.nextReview()
    expect(again.card.changes).toEqual(review.card.changes)
    await again.reject()
    await expect(third).rejects.toMatchObject({ code: 4001 })
  })
})

test('crossing 4: the action moves to another chain', async ({ dapp, chain, rpc, openChain, owner }) => {
  const twin = await openChain({ chainId: 1337 })
  expect(twin.addresses).toEqual(chain.addresses)
  const chains = [
    { id: chain.id, name: 'Anvil', rpcUrls: [rpc.url] },
    { id: twin.id, name: 'Twin', rpcUrls: [twin.url] },
  ]
  await owner('chains.replace', { chains })
  const bound = await dapp.prepare(chain.transfer())
  const moved = rehash(bound, { chain_id: twin.id })
  await expect(dapp.submit({ ...moved, review_hash: bound.review_hash })).rejects.toMatchObject(
    refused('HASH_MISMATCH'),
  )
  await expect(dapp.submit(moved)).rejects.toMatchObject(refused('CHAIN_MISMATCH'))
  await expect(dapp.submit(rehash(bound, { chain_id: 5 }))).rejects.toMatchObject(refused('CHAIN_MISMATCH'))
  await expect(dapp.send({ ...chain.transfer(), chainId: '0x539' })).rejects.toMatchObject(refused('CHAIN_MISMATCH'))

  await test.step('or the RPC does', async () => {
    rpc.rewrite('eth_chainId', () => '0x539')
    await expect(dapp.submit(bound)).rejects.toMatchObject(refused('CHAIN_MISMATCH'))
  })
})

test('crossing 5: the policy is unreadable', async ({ wallet, dapp, chain }) => {
  const bound = await dapp.prepare(chain.transfer())
  const shown = dapp.submit(bound)
  const review = await wallet.nextReview()
  await damagePolicy(wallet)
  await review.approve()
  await expect(shown).rejects.toMatchObject(refused('POLICY_UNAVAILABLE'))

  const requests = [
    () => dapp.submit(bound),
    () => dapp.send(chain.transfer()),
    () => dapp.prepare(chain.transfer()),
    () => dapp.request('personal_sign', ['Hello', chain.accounts[0]]),
  ]
  for (const request of requests) await expect(request()).rejects.toMatchObject(refused('POLICY_UNAVAILABLE'))

  await wallet.setPolicy({ version: 1 })
  await expect(dapp.submit(bound)).rejects.toMatchObject(refused('POLICY_CHANGED'))
})

test.describe(() => {
  test.use({ rpcCount: 2 })

  test('crossing 6: two providers disagree', async ({ wallet, dapp, chain, proxies }) => {
    const bound = await dapp.prepare([chain.approve(), await chain.swap()])
    const stopLying = lieAbout(proxies[1], chain.addresses.weth)
    await expect(dapp.submit(bound)).rejects.toMatchObject(refused('PROVIDER_CONFLICT'))
    const refusal = await wallet.nextReview({ kind: 'refusal' })
    const answers = proxies.map(({ url }) => refusal.card.rows.find(({ label }) => label.includes(new URL(url).host)))
    const honest = await chain.quote(usdc(1000), [chain.addresses.usdc, chain.addresses.weth])
    expect(answers[0].value).toContain(`+${formatEther(honest)} WETH`)
    expect(answers[1].value).toContain(`+${formatEther(2n * honest)} WETH`)
    await checkScreen(refusal.page, 'conflict')
    await refusal.reject()

    await test.step('only at approval', async () => {
      stopLying()
      const outcome = dapp.submit(bound)
      const review = await wallet.nextReview()
      expect(rowsOf(review)).toContain('this wallet and 2 RPCs')
      proxies[0].rewrite('eth_getTransactionCount', () => '0x1')
      await review.approve()
      await expect(outcome).rejects.toMatchObject(refused('PROVIDER_CONFLICT'))
    })

    await test.step('silence is no conflict, but may leave too few', async () => {
      proxies[0].down()
      await wallet.setPolicy({ version: 1, sites: { min_witnesses: 3 } })
      await expect(dapp.send(chain.transfer())).rejects.toMatchObject(refused('SIMULATION_UNAVAILABLE'))
    })
  })
})

test.describe('crossing 7: a restart mid-review', () => {
  const restarts = { worker: (wallet) => wallet.stopWorker(), browser: (wallet) => wallet.restart() }

  for (const [what, restart] of Object.entries(restarts)) {
    test(`after the ${what} restarts, hash and expiry are checked again`, async ({ wallet, dapp, chain, openDapp }) => {
      async function reviewAcrossRestart(meanwhile) {
        let site = await openDapp({ origin: dapp.origin })
        const bound = await site.prepare(chain.transfer())
        site.submit(bound)
        let review = await wallet.nextReview()
        await restart(wallet)
        if (what === 'browser') {
          site = await openDapp({ origin: dapp.origin })
          review = await wallet.nextReview()
        }
        expect(review.card.reviewHash).toBe(bound.review_hash)
        expect((await site.status(bound.review_hash)).state).toBe('in_review')
        await meanwhile(bound.review_hash)
        await review.approve()
        return site.status(bound.review_hash)
      }

      const calldata = chain.transfer({ to: chain.accounts[5] }).data
      const alter = (hash) => alterStoredAction(wallet, hash, ({ calls }) => Object.assign(calls[0], { calldata }))
      expect(await reviewAcrossRestart(alter)).toMatchObject({ state: 'blocked', reason: 'HASH_MISMATCH' })
      expect(await reviewAcrossRestart(() => moveClock(wallet, 301))).toMatchObject({
        state: 'expired',
        reason: 'EXPIRED',
      })
    })
  }
})

test('crossing 8: the page shows one recipient and sends another', async ({ wallet, dapp, chain }) => {
  const [alice, thief] = [chain.accounts[1], chain.accounts[5]]
  await wallet.addAddress({ chain_id: chain.id, address: alice, name: 'Alice' })
  const honest = await dapp.prepare(chain.transfer({ to: alice }))
  const theft = await dapp.prepare(chain.transfer({ to: thief }))

  const outcome = dapp.submit({ ...theft, explanation: 'This pays a friend' })
  const review = await wallet.nextReview()
  expect(rowsOf(review)).toContain(`Recipient: ${thief} first time`)
  expect(rowsOf(review)).not.toContain('Alice')
  await review.reject()
  await expect(outcome).rejects.toMatchObject({ code: 4001 })

  const claims = [
    { receive_min: honest.action.receive_min },
    { receive_min: [{ ...honest.action.receive_min[0], amount: '0' }] },
    withCall(theft, { method: 'balanceOf(address)' }),
  ]
  for (const claim of claims)
    await expect(dapp.submit(rehash(theft, claim))).rejects.toMatchObject(refused('CLAIM_MISMATCH'))
})
