import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createClient, openBuilder } from 'countersign/sdk'
import { toHex } from 'viem'
import { shown } from '../support/approving.js'
import { expect, test, toCall, usdc } from '../support/index.js'
import { entriesOf } from '../support/journal.js'
import { checkScreen } from '../support/screens.js'
import { expectDone, openSettings, press, row } from '../support/settings.js'

const context = { method: 'countersign_getContext' }
const sending = (transaction) => ({ method: 'eth_sendTransaction', params: [transaction] })
const modeOf = (path) => (statSync(path).mode & 0o777).toString(8)

test('agents are paired, get only what they were granted, and are revoked', async ({
  wallet,
  bridge,
  chain,
  rpc,
  owner,
}) => {
  const [account, alice] = chain.accounts
  const anvil = { id: chain.id, name: 'Anvil', rpcUrls: [rpc.url] }
  // Nothing is ever asked of these.
  const others = Object.entries({ 1: 'Ethereum', 8453: 'Base' }).map(([id, name]) => ({ ...anvil, id: +id, name }))
  await owner('chains.replace', { chains: [anvil, ...others] })
  await wallet.addAddress({ chain_id: chain.id, address: alice, name: 'Alice' })
  const { address: savings } = await owner('accounts.derive', { index: 7 })

  await test.step('the host is installed after the browser started, and the owner compares a code', async () => {
    await bridge.install(wallet)
    const pairing = bridge.start(['pair', 'treasury'])
    const review = await wallet.nextReview()
    expect(review.card).toMatchObject({ kind: 'pair', warnings: [] })
    expect(await pairing.firstLine).toBe(`Code: ${shown(review.card, 'Code')}`)
    for (const name of ['Base', 'Uniswap V3 Router']) await review.page.getByLabel(name, { exact: true }).check()
    await checkScreen(review.page, 'pair')
    await review.approve()
    expect(await pairing.ended).toMatchObject({ status: 0, stdout: expect.stringContaining('agent:treasury') })

    const sockets = join(bridge.home, 'sockets')
    const paths = [sockets, join(sockets, readdirSync(sockets)[0]), join(bridge.home, 'agents/treasury.json')]
    expect(paths.map(modeOf)).toEqual(['700', '600', '600'])
  })

  const treasury = await bridge.connect('treasury')
  const intern = await bridge.pair(wallet, 'intern')

  await test.step('it reads its context while the wallet is locked', async () => {
    await wallet.lock()
    const { directory, ...rest } = await treasury.request(context)
    expect(rest).toMatchObject({ requester: 'agent:treasury', account, accounts: [account], locked: true })
    expect(rest.chains.map(({ name }) => name)).toEqual(['Anvil', 'Base'])
    expect(directory).toContainEqual({ address: alice, name: 'Alice', kind: 'book' })
    expect(JSON.stringify(directory)).not.toContain(savings)
    const onBase = (await treasury.request({ ...context, params: [{ chain_id: 8453 }] })).directory
    expect(onBase.filter(({ kind }) => kind === 'book')).toEqual([
      { address: '0x2626664c2603336E57B271c5C0b26F421741e481', name: 'Uniswap V3 Router', kind: 'book' },
    ])
    expect(onBase).toContainEqual(expect.objectContaining({ kind: 'token', symbol: 'USDC', decimals: 6 }))
    await wallet.unlock()
  })

  await test.step('a request of 1 MiB, twice that when escaped, gets past the limit of a native message', async () => {
    const asked = intern.request({ method: 'eth_chainId', params: [`${'"'.repeat(500_000)}😀\uffff\ud800`] })
    expect(await asked).toBe(toHex(chain.id))
  })

  await test.step('an unpaired or misnamed agent gets nothing, and a paired one no owner message', async () => {
    await expect(bridge.connect('stranger')).rejects.toMatchObject({ code: 4100 })
    const file = (name) => join(bridge.home, `agents/${name}.json`)
    const internsOwn = await bridge.connect('intern')
    copyFileSync(file('intern'), file('stranger'))
    copyFileSync(file('treasury'), file('intern'))
    for (const name of ['stranger', 'intern']) {
      await expect((await bridge.connect(name)).request(context)).rejects.toMatchObject({ code: 4100 })
    }
    copyFileSync(file('stranger'), file('intern'))
    for (const method of ['review.approve', 'prompt.accept', 'accounts.reveal', 'agents.list', 'vault.status']) {
      await expect(internsOwn.request({ method, params: {} })).rejects.toMatchObject({ code: 4200 })
    }
    const bound = await treasury.request({ method: 'countersign_prepare', params: [{ calls: [toCall(chain.pay())] }] })
    await expect(intern.request({ method: 'countersign_submit', params: [bound] })).rejects.toMatchObject({
      data: { reason: 'REQUESTER_MISMATCH' },
    })
  })

  await test.step('two agents wait at once; one is revoked in Settings, and the other is mined', async () => {
    const client = createClient(intern)
    const builder = await openBuilder(client)
    await client.propose(await builder.buildProposal({ type: 'wrap', amount: 1n }, { intent_id: 'left-waiting' }))
    const revoked = intern.request(sending(chain.transfer({ amount: usdc(1) })))
    await wallet.nextReview()
    const paid = treasury.request(sending(chain.transfer({ amount: usdc(25) })))
    const page = await openSettings(wallet.context, '#agents')
    await expect(row(page, 'treasury')).toContainText('Anvil, Base')
    await checkScreen(page, 'settings-agents')
    await press(page, 'Revoke: intern')
    await press(page.getByRole('dialog'), 'Revoke')
    await expectDone(page, 'intern was revoked')
    await expect(revoked).rejects.toMatchObject({ data: { reason: 'CANCELLED' } })
    expect(await owner('inbox.list')).toEqual([])
    await expect(intern.request({ method: 'eth_accounts' })).rejects.toMatchObject({ code: 4100 })

    const review = await wallet.nextReview()
    expect(shown(review.card, 'Send')).toContain('25 USDC')
    await review.approve()
    expect([await paid]).toEqual(await chain.sent())

    await press(page, 'Edit: treasury')
    await page.getByLabel('Base', { exact: true }).uncheck()
    await checkScreen(page, 'settings-agent-edit')
    await press(page, 'Save')
    await expectDone(page, 'was saved')
    expect((await treasury.request(context)).chains).toEqual([{ id: chain.id, name: 'Anvil' }])
  })

  const { status, stdout } = await bridge.run(['doctor', '--profile', wallet.profileDir])
  expect(stdout).toMatch(/^problem +agent:intern: .*revoked/m)
  expect(stdout).toMatch(new RegExp(`^ok +agent:treasury: paired for ${account} on Anvil`, 'm'))
  expect(status).toBe(1)

  const journal = await wallet.journal()
  const events = entriesOf(journal).flatMap(({ event }) => (event.startsWith('agent_') ? event : []))
  expect(events).toEqual(['agent_paired', 'agent_paired', 'agent_revoked', 'agent_access_changed'])
  writeFileSync(join(bridge.user, 'journal.jsonl'), journal)
  expect(await bridge.run(['verify', join(bridge.user, 'journal.jsonl')])).toMatchObject({ status: 0 })
  expect(journal).not.toContain(JSON.parse(readFileSync(join(bridge.home, 'agents/treasury.json'))).credential)
})

test('one request outlives the worker, the browser and its client, and is sent once @slow', async ({
  wallet,
  bridge,
  pairAgent,
  chain,
}) => {
  await wallet.addAddress({ chain_id: chain.id, address: chain.accounts[1], name: 'Alice' })
  const agent = await pairAgent()

  await test.step('with no page open, a stopped worker comes back by itself', async () => {
    await wallet.stopWorker()
    expect(await agent.request({ method: 'eth_chainId' })).toBe(toHex(chain.id))
  })

  const first = await test.step('a send that the wallet bound is joined, not asked twice', async () => {
    const outcome = agent.request(sending(chain.pay()))
    const { card } = await wallet.nextReview()
    await wallet.stopWorker()
    await agent.request(context)
    await wallet.restart()
    const review = await wallet.nextReview()
    expect(review.card.reviewHash).toBe(card.reviewHash)
    await review.approve()
    return outcome
  })

  await test.step('a client that is killed finds its review again by the hash', async () => {
    await chain.receipt(first)
    const bound = await agent.request({ method: 'countersign_prepare', params: [{ calls: [toCall(chain.pay())] }] })
    const submission = { id: 1, method: 'countersign_submit', params: [bound] }
    const client = bridge.start(['rpc', '--agent', agent.name])
    const lost = fetch(await client.firstLine, { method: 'POST', body: JSON.stringify(submission) }).catch(() => 'lost')
    const review = await wallet.nextReview()
    await client.stop('SIGKILL')
    expect(await lost).toBe('lost')

    const outcome = (await bridge.connect(agent.name)).request(submission)
    await review.approve()
    expect([first, ...(await outcome).transaction_hashes]).toEqual(await chain.sent())
  })

  const received = entriesOf(await wallet.journal()).filter(
    ({ event, state }) => event === 'transition' && state === 'received',
  )
  expect(received).toHaveLength(2)
  expect(readdirSync(join(bridge.home, 'sockets'))).toHaveLength(1)
})
