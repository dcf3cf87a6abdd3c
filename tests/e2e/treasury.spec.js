import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { delimiter, join, resolve } from 'node:path'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { createClient, openBuilder } from 'countersign/sdk'
import { deployGuard } from 'countersign/testing'
import { encodeFunctionData, erc20Abi, getAddress, keccak256, parseUnits, toHex } from 'viem'
import { openDesk } from '../support/authenticator.js'
import { countersign } from '../support/command.js'
import { test as base, expect, usdc } from '../support/index.js'
import { connectMcp, mcpCommand } from '../support/mcp.js'
import { expectPaymentsMatchChain, exportPayments } from '../support/payments.js'
import { openPopup, press } from '../support/popup.js'
import { checkScreen } from '../support/screens.js'

const invoices = Array.from({ length: 20 }, (_, at) => ({
  supplier: `Supplier ${at + 1}`,
  address: getAddress(keccak256(toHex(at)).slice(0, 42)),
  amount: `${120 + 37 * at}.${500_001 + at}`,
  number: `INV-${1001 + at}`,
}))
const owed = invoices.map(({ amount }) => parseUnits(amount, 6))
const lines = invoices.map(({ supplier, amount, number }) => ({
  ...{ type: 'transfer', token: 'USDC', to: supplier, amount, reference: number },
}))
const intents = lines.map((line, at) => ({ ...line, amount: owed[at] }))

const test = base.extend({
  /** The agent `treasury`, with the suppliers in the address book. */
  async agent({ pairAgent, owner, chain }, use) {
    const entries = invoices.map(({ supplier: name, address }) => ({ chain_id: chain.id, address, name }))
    await owner('book.add', { entries })
    await use(await pairAgent('treasury'))
  },
  async mcp({ agent, bridge }, use) {
    const { client, call } = await connectMcp(new StdioClientTransport(mcpCommand(bridge, agent.name)))
    await use(call)
    await client.close()
  },
})

/** Saves the manual's program as a user would, and gives a function that starts it. */
function installExample(bridge) {
  const manual = readFileSync('docs/agents.md', 'utf8').split("## A day's invoices")[1]
  const [bin, [node, main]] = [join(bridge.user, 'path'), bridge.command]
  mkdirSync(bin)
  writeFileSync(join(bin, 'countersign'), `#!/bin/sh\nexec '${node}' '${main}' "$@"\n`, { mode: 0o755 })
  writeFileSync(join(bridge.user, 'invoices.mjs'), /```js\n(.*?)```/s.exec(manual)[1])
  writeFileSync(join(bridge.user, 'invoices.json'), JSON.stringify(invoices))
  symlinkSync(resolve('node_modules'), join(bridge.user, 'node_modules'))
  const command = ['sh', '-c', `cd && exec '${node}' invoices.mjs 2027-03-01`]
  return () => bridge.launch(command, { PATH: bin + delimiter + process.env.PATH })
}

const printed = (program, text) =>
  expect.poll(() => program.output, { timeout: 60_000 }).toEqual({ stdout: text, stderr: '' })
const both = (first, second = first) => `invoices-2027-03-01 ${first}\nsavings-2027-03-01 ${second}\n`

for (const isGuarded of [true, false]) {
  test(`the manual's invoice run takes two cards ${isGuarded ? 'with' : 'without'} the guard, and outlives its client`, async ({
    agent,
    wallet,
    owner,
    bridge,
    chain,
  }) => {
    test.setTimeout(300_000)
    const vault = await chain.deploy('Vault', [chain.addresses.dai])
    await owner('book.add', { entries: [{ chain_id: chain.id, address: vault.address, name: 'DAI Vault' }] })
    if (isGuarded) {
      await deployGuard(chain.url)
      await wallet.guard()
    }
    const [fromBlock, sentBefore] = [await chain.publicClient.getBlockNumber(), await chain.sent()]
    const run = installExample(bridge)
    await wallet.lock()

    await test.step('it proposes to the locked wallet, and is killed', async () => {
      const first = run()
      await printed(first, both('proposed: queued'))
      await first.stop('SIGKILL')
      expect(await chain.sent()).toEqual(sentBefore)
    })
    const second = run()
    await printed(second, both('found: queued'))

    await wallet.unlock()
    const popup = await openPopup(wallet)
    await press(popup, '2 proposals in your inbox')
    await expect(popup.getByRole('listitem', { name: 'Totals' })).toContainText('14,440.00021 USDC')
    await expect(popup.locator('[data-proposal]').first()).toContainText(
      /From.*Supplier 1.*INV-1001.*120\.500001 USDC.*invoices-2027-03-01.*The invoices that are due today/,
    )
    if (isGuarded) await checkScreen(popup, 'inbox-invoices')
    await press(popup, 'Review all 2, one after another')

    const payments = await wallet.nextReview()
    const warnings = isGuarded ? [] : [expect.stringContaining('20 separate transactions')]
    expect(payments.card).toMatchObject({ title: 'Send 20 payments', warnings })
    const references = invoices.map(({ number }) => `Ref. ${number}`)
    await expect(payments.page.locator('[data-reference]')).toHaveText(references.toReversed())
    if (isGuarded) await checkScreen(payments.page, 'card-invoices')
    await payments.approve()
    await second.stop('SIGKILL')
    const savings = await wallet.nextReview({ timeout: 120_000 })
    if (isGuarded) await checkScreen(savings.page, 'card-savings')
    await savings.approve()

    const last = await run().ended
    expect(last).toMatchObject({ status: 0, stderr: '' })
    expect(last.stdout.replace(/found: \w+/g, 'found')).toBe(both('found') + both('ended: reconciled'))
    expect(await chain.sent()).toHaveLength(sentBefore.length + (isGuarded ? 2 : 24))
    expect(await Promise.all(invoices.map(({ address }) => chain.balanceOf(chain.addresses.usdc, address)))).toEqual(
      owed,
    )
    expect(await chain.balanceOf(vault.address)).toBeGreaterThan(parseUnits('4900', 18))

    const rows = await exportPayments(wallet.context)
    await expectPaymentsMatchChain(chain, rows, { fromBlock })
    expect(rows.filter(({ intent_id }) => intent_id === 'invoices-2027-03-01')).toMatchObject(
      invoices.map(({ supplier, address, number }, at) => ({
        ...{ requester: agent.requester, reference: number, payee: address, payee_name: supplier },
        base_units: `${owed[at]}`,
      })),
    )
    expect(countersign(['verify', '-'], await wallet.journal())).toMatchObject({ status: 0 })
  })
}

test('a client with no memory is told what it has paid, under any spelling, and the card warns of a repeat', async ({
  mcp,
  wallet,
  chain,
}) => {
  const [line] = lines
  const pay = (intent_id, fields) => mcp('propose_transfer', { ...line, type: undefined, intent_id, ...fields })
  const { proposal_hash } = await pay('inv-1', { reference: undefined })
  expect(await pay('inv-1', { reference: undefined })).toMatchObject({ proposal_hash, already_proposed: true })
  await wallet.openProposal(proposal_hash)
  await (await wallet.nextReview()).approve()
  await mcp('wait_for_status', { proposal_hash, timeout_seconds: 45 })
  const [transaction_hash] = await chain.sent()

  expect((await mcp('list_proposals', { intent_id: 'INV 1' })).proposals).toMatchObject([
    { intent_id: 'inv-1', carried_out: 'yes', payments: [{ payee_name: 'Supplier 1', paid: 'yes', transaction_hash }] },
  ])
  expect(await pay('inv-1')).toMatchObject({ refused: { reason: 'INTENT_ALREADY_SIGNED' } })
  const repeat = await pay('INV-1', { reference: undefined })
  expect(repeat).toMatchObject({
    duplicates: [{ same: 'intent_id', of: { intent_id: 'inv-1', paid: 'yes', transaction_hash } }],
    next_step: expect.stringContaining('cancel_proposal'),
  })
  await pay('other', { ...lines[1], type: undefined })

  const popup = await openPopup(wallet)
  await press(popup, '2 proposals in your inbox')
  const warning = /Possible duplicate\. "INV-1" looks like "inv-1", which was paid to Supplier 1/
  await expect(popup.locator('[data-warning]')).toHaveText([warning])
  await checkScreen(popup, 'inbox-duplicate')
  await press(popup, 'Review all 2, one after another')
  const { card, page } = await wallet.nextReview()
  expect(JSON.stringify(card.warnings)).toContain('Possible duplicate')
  await checkScreen(page, 'card-duplicate')

  await Promise.all([page.waitForEvent('close'), press(page, 'Pause')])
  expect((await mcp('list_proposals', { state: 'waiting' })).proposals).toMatchObject([
    { intent_id: 'other', state: 'queued' },
    { intent_id: 'INV-1', state: 'queued' },
  ])
  await expect(popup.getByRole('button', { name: 'Review', exact: true })).toHaveCount(2)
  await expect(popup.getByText('did not go through')).toHaveCount(0)
  expect(await chain.sent()).toEqual([transaction_hash])
})

test('a batch passes no poisoned line, limit, passkey or approvers, and the same list and pin give the same bytes', async ({
  agent,
  mcp,
  wallet,
  owner,
  chain,
  expectNothingSent,
}) => {
  test.setTimeout(180_000)
  const client = createClient(agent)
  const builder = await openBuilder(client)
  const build = (from, intent_id) => from.buildProposal(intents, { intent_id })
  const built = await build(builder, 'run')
  const batch = (intent_id, list = lines) => mcp('propose_batch', { intent_id, intents: list })
  const real = invoices[12].address
  const lookAlike = getAddress(`${real.slice(0, 8)}${'0'.repeat(28)}${real.slice(-6)}`.toLowerCase())

  await test.step('the same bytes, after the chain has moved', async () => {
    await chain.mine(2)
    expect(JSON.stringify(await build(await openBuilder(client, { pin: builder.pin }), 'run'))).toBe(
      JSON.stringify(built),
    )
  })

  await test.step('a poisoned line, at the builder and at the wallet', async () => {
    expect(await batch('poisoned', lines.with(12, { ...lines[12], to: lookAlike }))).toMatchObject({
      refused: { reason: 'UNKNOWN_ADDRESS', by: 'builder', line: 13 },
      detail: { untrusted_text: expect.stringContaining('INV-1013') },
    })
    const { calls, receive_min } = built.proposal
    const calldata = encodeFunctionData({ abi: erc20Abi, functionName: 'transfer', args: [lookAlike, owed[12]] })
    const hidden = { ...built.proposal, calls: calls.with(12, { ...calls[12], calldata }) }
    const bounds = receive_min.map((bound) => (bound.recipient === real ? { ...bound, recipient: lookAlike } : bound))
    await expect(client.propose({ proposal: hidden })).rejects.toMatchObject({
      by: 'wallet',
      reason: 'CLAIM_MISMATCH',
    })
    await expect(client.propose({ proposal: { ...hidden, receive_min: bounds } })).rejects.toMatchObject({
      ...{ by: 'wallet', rule: 'known_addresses_only' },
      message: expect.stringContaining(lookAlike),
    })
    expect((await client.listProposals()).proposals).toEqual([])
  })

  // Each payment is below 1,000 USDC, and together they are above 9,000.
  const at = { chain_id: chain.id, asset: `erc20:${chain.addresses.usdc}` }
  const above = [{ ...at, amount: `${usdc(1000)}` }]
  const setRules = (agents) => owner('policy.set', { policy: { version: 1, agents } })
  const fees = { chain_id: chain.id, asset: 'native', per_day: `${10n ** 19n}` }

  await test.step('a limit', async () => {
    for (const period of ['per_action', 'per_day']) {
      await setRules({ limits: [fees, { ...at, [period]: `${usdc(1000)}` }] })
      expect(await batch(period)).toMatchObject({ refused: { by: 'wallet', reason: 'POLICY_DENIED', rule: 'limits' } })
    }
  })

  await test.step('a passkey above an amount', async () => {
    await setRules({ require_passkey: { above } })
    expect(await batch('passkey')).toMatchObject({ refused: { by: 'wallet', rule: 'require_passkey' } })
    expect(await batch('small', lines.slice(0, 2))).toMatchObject({ state: 'queued' })
  })

  await test.step('approvers above an amount', async () => {
    await setRules({ approvers: { addresses: [chain.accounts[7]], threshold: 1, above } })
    expect(await batch('approvers')).toMatchObject({ state: 'awaiting_approvers' })
    const [small, large] = await owner('inbox.list')
    expect(small.quorum).toBeUndefined()
    await expect(owner('inbox.open', { ids: [large.id] })).rejects.toThrow('still waiting for approvers')
  })

  await test.step('an account under a passkey', async () => {
    const desk = await openDesk(wallet)
    await desk.plug()
    await desk.enrol()
    await wallet.openProposal()
    const { card } = await wallet.nextReview()
    expect(card.title).toBe('Send 2 payments')
    await expect(owner('review.approve', { review_hash: card.reviewHash, proofs: [] })).rejects.toThrow(/passkey/)
  })

  await expectNothingSent()
})
