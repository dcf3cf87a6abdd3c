import { parseGwei, toHex } from 'viem'
import { refused, secondsFromNow } from '../support/actions.js'
import { countersign } from '../support/command.js'
import { ether, expect, test, usdc } from '../support/index.js'
import { entriesOf, resigned } from '../support/journal.js'
import { field, openPopup, press } from '../support/popup.js'
import { badgeOf, hashOfProposal, proposing } from '../support/proposals.js'
import { checkScreen } from '../support/screens.js'
import { openSettings } from '../support/settings.js'

const verify = (text) => countersign(['verify', '-'], text)

test('proposals on two chains wait through a lock and a restart, and are bound when opened', async ({
  wallet,
  dapp: before,
  chain,
  rpc,
  openChain,
  openDapp,
  owner,
}) => {
  test.slow()
  const other = await openChain({ chainId: 1337 })
  await owner('chains.replace', {
    chains: [
      { id: chain.id, name: 'Anvil', rpcUrls: [rpc.url] },
      { id: other.id, name: 'Second', rpcUrls: [other.url] },
    ],
  })
  await wallet.lock()
  const { draft, propose } = proposing(before)
  const swap = await draft([chain.approve(), await chain.swap()], { intent_id: 'swap', quote_id: 'q-1' })
  const payment = await draft(chain.pay())
  expect(await propose(swap, { instruction: 'Buy some ether' })).toBe(hashOfProposal(swap))
  await propose(payment)
  await before.request('wallet_switchEthereumChain', [{ chainId: toHex(other.id) }])
  const elsewhere = await draft(other.transfer())
  await propose(elsewhere)
  await before.request('wallet_switchEthereumChain', [{ chainId: toHex(chain.id) }])
  await expect.poll(() => badgeOf(wallet)).toEqual({ text: '3', notifications: ['inbox'] })
  expect(wallet.context.pages().filter((page) => page.url().includes('review.html'))).toEqual([])

  await wallet.restart()
  const dapp = await openDapp({ origin: before.origin })
  const { becomes } = proposing(dapp)
  await expect.poll(() => badgeOf(wallet)).toMatchObject({ text: '3' })
  expect(await dapp.status(hashOfProposal(swap))).toEqual({ state: 'queued', transaction_hashes: [] })
  const popup = await openPopup(wallet)
  const entry = (proposal) => popup.locator(`[data-proposal="${hashOfProposal(proposal)}"]`)
  await checkScreen(popup, 'popup-inbox-line')
  await press(popup, '3 proposals in your inbox')
  await expect(entry(swap)).toContainText(/Allow spending, then swap.*Anvil.*1,000 USDC/)
  await checkScreen(popup, 'popup-inbox')

  await test.step('an outage or a spike in fees leaves it in the inbox', async () => {
    rpc.down()
    await press(entry(swap), 'Review')
    const outage = await wallet.nextReview({ kind: 'refusal' })
    expect(outage.card.reason).toBe('SIMULATION_UNAVAILABLE')
    await expect(outage.page.getByText('The proposal is still in your inbox')).toBeVisible()
    rpc.up()
    await chain.rpc('anvil_setNextBlockBaseFeePerGas', [toHex(parseGwei('5000'))])
    await chain.mine()
    await press(entry(swap), 'Review')
    await expect(entry(swap)).toContainText(/It did not go through last time\. The fees now come to [\d.]+ ETH/)
    await (await wallet.nextReview({ kind: 'refusal' })).reject()
    await becomes(swap, { state: 'queued' })
    await entry(elsewhere).scrollIntoViewIfNeeded()
    await checkScreen(popup, 'popup-inbox-notes')
  })

  await test.step('each is bound in its turn, with its own calls and bounds, and fees cut to max_fee', async () => {
    // Twice this base fee, which the wallet would offer, is more than the swap's max_fee pays for.
    await chain.rpc('anvil_setNextBlockBaseFeePerGas', [toHex(parseGwei('25'))])
    await chain.mine()
    await press(popup, 'Review 2, one after another')
    const first = await wallet.nextReview()
    expect(first.card.rows).toContainEqual({ label: 'Instruction', value: 'Buy some ether' })
    await expect(first.page.getByRole('button', { name: /Edit|Lower/ })).toHaveCount(0)
    const id = await first.page.locator('[data-card]').getAttribute('data-id')
    await expect(owner('review.edit', { id, allowance: { call: 0, amount: '5' } })).rejects.toThrow('cannot be edited')
    await becomes(swap, { state: 'in_review', review_hash: first.card.reviewHash })
    await first.approve()
    await (await wallet.nextReview()).approve()
    await becomes(swap, { state: 'reconciled', transaction_hashes: [expect.any(String), expect.any(String)] })
    await becomes(payment, { state: 'reconciled' })
    const { transaction_hashes } = await dapp.status(hashOfProposal(swap))
    const sent = await Promise.all(transaction_hashes.map((hash) => chain.publicClient.getTransaction({ hash })))
    expect(sent.map(({ input }) => input)).toEqual(swap.calls.map(({ calldata }) => calldata))
    const fees = sent.reduce((total, { gas, maxFeePerGas }) => total + gas * maxFeePerGas, 0n)
    expect(BigInt(swap.max_fee) - fees).toBeGreaterThanOrEqual(0n)
    expect(BigInt(swap.max_fee) - fees).toBeLessThan(1_000_000n)
  })

  await test.step('what was signed is not signed again', async () => {
    const again = proposing(dapp)
    expect(await again.propose(swap)).toBe(hashOfProposal(swap))
    await expect(again.propose({ ...payment, intent_id: 'swap' })).rejects.toMatchObject(
      refused('INTENT_ALREADY_SIGNED'),
    )
    await expect(dapp.request('countersign_cancel', [hashOfProposal(swap)])).rejects.toMatchObject({ code: -32602 })
  })

  await expect(entry(elsewhere)).toContainText('Reviewing this switches it back to Second')
  await press(entry(elsewhere), 'Review')
  await (await wallet.nextReview()).approve()
  await becomes(elsewhere, { state: 'reconciled' })
  expect(await other.balanceOf(other.addresses.usdc, other.accounts[1])).toBe(usdc(100_100))
  await expect(popup.getByRole('heading', { name: 'Nothing is waiting' })).toBeVisible()
  await expect.poll(() => badgeOf(wallet)).toEqual({ text: '', notifications: [] })

  await test.step('verify holds each action to its proposal', async () => {
    const journal = await wallet.journal()
    expect(verify(journal)).toMatchObject({ status: 0, stdout: expect.stringContaining('Proposals: 3') })
    // Every hash agrees with the forged proposal, so only its action can give it away.
    async function forged(change) {
      const proposal = { ...swap, ...change }
      const entries = entriesOf(journal.replaceAll(hashOfProposal(swap), hashOfProposal(proposal)))
      return verify(
        await resigned(entries.map((each) => (each.proposal?.intent_id === 'swap' ? { ...each, proposal } : each))),
      ).stderr
    }
    expect(await forged({ max_fee: '1' })).toContain(
      "not within its proposal: its fees can exceed the proposal's max_fee",
    )
    expect(await forged({ receive_min: [] })).toContain('not within its proposal: its calls or bounds')
    expect(await forged({ deadline: 1 })).toContain('not within its proposal: it outlasts')
    const without = entriesOf(journal).filter(({ kind }) => kind !== 'proposal')
    expect(verify(await resigned(without)).stderr).toContain('names a proposal that the journal does not hold')

    const page = await openSettings(wallet.context, '#journal')
    await press(page, /Proposal: Allow spending, then swap/)
    await expect(page.getByRole('heading', { name: 'You opened it' })).toHaveCount(3)
    await checkScreen(page, 'journal-proposal')
  })
})

test('a proposal is refused, revised, cancelled, rejected or left to expire @slow', async ({
  wallet,
  dapp,
  chain,
  owner,
  openDapp,
  expectNothingSent,
}) => {
  test.slow()
  const { draft, propose, becomes } = proposing(dapp)
  const base = await draft(chain.transfer(), { intent_id: 'rent' })
  const hashes = async () => (await owner('inbox.list')).map(({ hash }) => hash)

  await test.step('the trial gives the reason of the first check that fails', async () => {
    const [receipt] = base.receive_min
    for (const [change, error] of [
      [
        { deadline: secondsFromNow(7 * 24 * 3600 + 60) },
        { code: -32602, message: expect.stringContaining('seven days') },
      ],
      [{ nonce: 0 }, { code: -32602 }],
      [{ account: chain.accounts[3] }, { code: 4100 }],
      [{ requester: 'https://other.example' }, refused('REQUESTER_MISMATCH')],
      [{ chain_id: 1 }, refused('CHAIN_MISMATCH')],
      [{ deadline: secondsFromNow(-1) }, refused('EXPIRED')],
      [{ calls: [{ ...base.calls[0], calldata: '0xdeadbeef' }] }, refused('OPAQUE_PAYLOAD')],
      [{ max_fee: '1' }, refused('SIMULATION_FAILED')],
      [{ receive_min: [{ ...receipt, recipient: chain.accounts[2] }] }, refused('CLAIM_MISMATCH')],
    ]) {
      await expect(propose({ ...base, ...change })).rejects.toMatchObject(error)
    }
    expect(await hashes()).toEqual([])
  })

  await test.step('a revision takes the place of an open card, and shows what changed', async () => {
    await Promise.all([propose(base), propose(base)])
    expect(await hashes()).toEqual([hashOfProposal(base)])
    await expect((await openDapp()).status(hashOfProposal(base))).rejects.toMatchObject({ code: -32602 })
    await wallet.openProposal()
    await wallet.nextReview()
    const revised = await draft(chain.transfer({ amount: usdc(900) }), { intent_id: 'rent' })
    await propose(revised)
    await becomes(base, { state: 'expired', reason: 'SUPERSEDED' })
    await wallet.openProposal(hashOfProposal(revised))
    const review = await wallet.nextReview()
    expect(review.card.changes).toContainEqual(expect.objectContaining({ before: '100 USDC', after: '900 USDC' }))
    await review.reject()
    await becomes(revised, { state: 'rejected' })
  })

  await test.step('a stale card is bound again, and cancelling that action ends its proposal', async () => {
    await propose(base)
    await wallet.openProposal()
    const stale = await wallet.nextReview()
    await wallet.setPolicy({ version: 1, sites: { max_slippage_bps: 30 } })
    await becomes(base, { state: 'queued' })
    await stale.again()
    const { reviewHash } = (await wallet.nextReview()).card
    await becomes(base, { state: 'in_review', review_hash: reviewHash })
    await dapp.request('countersign_cancel', [reviewHash])
    await becomes(base, { state: 'expired', reason: 'CANCELLED' })
  })

  await test.step('a swap whose price has moved past its minimum is blocked when it is opened', async () => {
    const swap = await draft([chain.approve(), await chain.swap({ slippageBps: 10 })])
    await propose(swap)
    await chain.send({ ...(await chain.swap({ amountIn: usdc(50_000) })), from: chain.deployer, gas: toHex(1e6) })
    await wallet.openProposal()
    await becomes(swap, { state: 'blocked', reason: 'SIMULATION_FAILED' })
    expect(await hashes()).toEqual([])
  })

  await test.step('an action under its intent, a cancellation and the deadline each end it', async () => {
    await propose(base)
    const bound = await dapp.prepare(chain.pay(), { intent_id: 'rent' })
    const outcome = dapp.submit(bound)
    await wallet.nextReview()
    await becomes(base, { state: 'expired', reason: 'SUPERSEDED' })
    await propose(base)
    await expect(outcome).rejects.toMatchObject(refused('SUPERSEDED'))
    expect(await dapp.request('countersign_cancel', [hashOfProposal(base)])).toBeNull()
    await becomes(base, { state: 'expired', reason: 'CANCELLED' })
    const brief = { ...base, deadline: secondsFromNow(6) }
    await propose(brief)
    await wallet.stopWorker()
    await becomes(brief, { state: 'expired', reason: 'EXPIRED' })
  })

  await test.step('a denied payee is added from the refusal, with the password', async () => {
    await wallet.setPolicy({ version: 1, sites: { known_addresses_only: true } })
    const stranger = chain.accounts[7]
    const denied = refused('POLICY_DENIED', { rule: 'known_addresses_only' })
    const gift = await draft(chain.pay({ to: stranger, amount: ether(2) }))
    await expect(propose(await draft(chain.approve({ spender: stranger })))).rejects.toMatchObject(denied)
    const { page } = await wallet.nextReview({ kind: 'refusal' })
    await expect(page.getByText(/The spender 0x/)).toBeVisible()
    await expect(page.getByRole('button', { name: /to your book/ })).toHaveCount(0)

    await expect(propose(gift)).rejects.toMatchObject(denied)
    await press(page, 'Add the address to your book…')
    await field(page, 'Name').fill('Landlord')
    await field(page, 'Your password').fill('not the password')
    await press(page, 'Add the address')
    await expect(page.getByRole('alert')).toHaveText('That password is wrong.')
    await checkScreen(page, 'refusal-add-payee')
    await field(page, 'Your password').fill(wallet.password)
    await press(page, 'Add the address')
    await expect(page.getByText('The address is in your book')).toBeVisible()
    await propose(gift)

    const popup = await openPopup(wallet)
    await press(popup, '1 proposal in your inbox')
    await expect(popup.getByRole('listitem')).toContainText('Landlord')
    await press(popup, 'Reject')
    await becomes(gift, { state: 'rejected' })
    await propose(gift)
    await dapp.request('wallet_revokePermissions', [{ eth_accounts: {} }])
    await expect.poll(hashes).toEqual([])
  })

  const journal = await wallet.journal()
  expect(verify(journal)).toMatchObject({ status: 0 })
  const entries = entriesOf(journal)
  const at = entries.findIndex(({ kind, state }) => kind === 'action' && state === 'rejected')
  const reopened = entries.toSpliced(
    at + 1,
    0,
    entries.findLast(({ event }, index) => event === 'opened' && index < at),
  )
  expect(verify(await resigned(reopened)).stderr).toContain('its proposal had already been signed, or had ended')
  await expectNothingSent()
})
