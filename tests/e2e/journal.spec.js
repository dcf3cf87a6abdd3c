import Papa from 'papaparse'
import { maxUint256, parseTransaction, stringify, toHex } from 'viem'
import { mnemonicToAccount } from 'viem/accounts'
import { refused } from '../support/actions.js'
import { approving, typedData } from '../support/approving.js'
import { countersign } from '../support/command.js'
import { expect, test, usdc } from '../support/index.js'
import { entriesOf, rechained, resigned } from '../support/journal.js'
import { lieAbout } from '../support/lies.js'
import { checkScreen } from '../support/screens.js'
import { downloaded, field, openSettings, press } from '../support/settings.js'

const verify = (text, ...flags) => countersign(['verify', '-', ...flags], text)
const becomes = (dapp, { review_hash }, status) => expect.poll(() => dapp.status(review_hash)).toMatchObject(status)
const evidence = [{ source: 'https://quotes.example/7', version: '3', retrieved_at: 'noon', content_hash: '0xfeed' }]
const formula = '=HYPERLINK("https://evil.example")\n@SUM(1);+1'

async function approved({ wallet, dapp }, calls, notes) {
  const bound = await dapp.prepare(calls)
  const outcome = dapp.submit({ ...bound, ...notes })
  const review = await wallet.nextReview()
  await review.approve()
  return { ...bound, card: review.card, outcome }
}

test('the page, the export and its verification', async ({ wallet, dapp, chain, rpc }) => {
  test.slow()
  const swap = await approved({ wallet, dapp }, [chain.approve(), await chain.swap()], {
    evidence,
    instruction: formula,
  })
  await becomes(dapp, swap, { state: 'reconciled' })
  const order = typedData(
    { name: 'Shop', chainId: chain.id },
    { Order: 'uint256 price,int8[] steps' },
    { price: maxUint256, steps: [-1, 2] },
  )
  const { result: signature } = await approving({ wallet, dapp, chain }).signTyped(order)
  const payment = await dapp.prepare(chain.pay())
  await expect(dapp.submit({ ...payment, review_hash: swap.review_hash })).rejects.toMatchObject(
    refused('HASH_MISMATCH'),
  )
  await expect(dapp.prepare(chain.transfer({ amount: usdc(10 ** 9) }))).rejects.toMatchObject(
    refused('SIMULATION_FAILED'),
  )

  const page = await openSettings(wallet.context, '#journal')
  const groups = page.getByRole('list', { name: 'Newest first' }).getByRole('button')
  await test.step('search and timelines', async () => {
    await expect(groups.nth(3)).toContainText(/Allow spending, then swap.*1,000 USDC.*Confirmed/)
    await expect(groups.nth(2)).toContainText('Signed')
    await expect(groups.nth(1)).toContainText(/HASH_MISMATCH.*Blocked/)
    await checkScreen(page, 'journal')
    await field(page, 'Search').fill('no such thing')
    await expect(page.getByRole('heading', { name: 'Nothing matches' })).toBeVisible()
    await checkScreen(page, 'journal-nothing')
    await field(page, 'Search').fill(` ${(await swap.outcome).transaction_hashes[1].toUpperCase()} 1000 usdc`)
    await expect(groups).toHaveCount(1)
    await checkScreen(page, 'journal-search')
    await groups.press('Enter')
    await expect(page.getByRole('heading', { level: 1 })).toBeFocused()
    await expect(page.locator('.timeline-item').last()).toContainText(
      /within the bounds.*Sent1,000 USDC.*Received[\d.]+ WETH/,
    )
    await page.setViewportSize({ width: 1040, height: 1700 })
    await checkScreen(page, 'journal-timeline')
    for (const fold of (await page.locator('summary').all()).slice(0, 5)) await fold.click()
    await expect(page.locator('.timeline-item').first()).toContainText('https://quotes.example/7')
    await checkScreen(page, 'journal-timeline-open')
    await press(page, 'Back to the journal')
    await expect(groups).toHaveCount(1)
  })

  const { name, text } = await downloaded(page, () => press(page, 'Export journal'))
  const fingerprint = await page.locator('.fingerprint').textContent()
  const entries = entriesOf(text)
  const inState = (wanted) => entries.find(({ state }) => state === wanted)

  await test.step('the export has the whole trace', async () => {
    expect(name).toMatch(/^countersign-journal-[\d-]{10}\.jsonl$/)
    const { action, review_hash } = swap
    const wallet_version = countersign(['--version']).stdout.trim()
    const witnesses = [
      { witness: expect.stringContaining('RPC 1'), kind: 'answered' },
      { witness: "Countersign's own EVM", kind: 'answered', proven: true },
    ]
    expect(inState('received')).toMatchObject({
      requester: dapp.origin,
      review_hash,
      wallet_version,
      subject: { action },
      notes: { evidence },
    })
    const decoders = action.calls.map(({ method }) => ({
      method,
      source: expect.stringContaining('Built-in'),
      children: [],
    }))
    expect(inState('simulated')).toMatchObject({ block: { hash: action.state_block_hash }, decoders, witnesses })
    expect(inState('allowed')).toMatchObject({ policy_version: action.policy_version })
    expect(inState('in_review').card).toMatchObject({ title: swap.card.title, reviewHash: review_hash })
    expect(inState('approved')).toMatchObject({ approver: 'owner' })
    const raws = rpc.callsTo('eth_sendRawTransaction').map(({ params }) => params[0])
    expect(entries.filter(({ event }) => event === 'sent')).toMatchObject(
      raws.map((raw) => ({ raw, answers: [{ value: 'Accepted.' }] })),
    )
    expect(entries.find(({ event }) => event === 'prepare_refused')).toMatchObject({
      reason: 'SIMULATION_FAILED',
      policy_version: action.policy_version,
      head: { number: payment.action.state_block },
      decoders: [{ method: 'transfer(address,uint256)' }],
      witnesses: Array(2).fill({ said: expect.stringContaining('reverts') }),
    })
    expect(text).not.toContain(signature.slice(2, 66))

    const csv = await downloaded(page, () => press(page, 'Export CSV'))
    const { data } = Papa.parse(csv.text, { header: true, skipEmptyLines: true })
    expect(data.map(({ event }) => event)).toEqual(entries.slice(0, -1).map(({ event }) => event))
    expect(data.find(({ state }) => state === 'received').details).toContain("\n'@SUM(1);'+1")
  })

  await test.step('it verifies, however it was saved', async () => {
    const counts = 'Reviews: 3\nTransactions signed as approved: 2\nMessages signed: 1'
    expect(verify(text)).toMatchObject({ status: 0, stdout: expect.stringContaining(counts) })
    const saved = verify(`\uFEFF${text.replaceAll('\n', '\r\n')}\r\n`, '--fingerprint', fingerprint.toUpperCase())
    expect(saved).toMatchObject({ status: 0, stdout: expect.stringContaining(`Key fingerprint: ${fingerprint}`) })
    expect(verify(await resigned(entries), '--fingerprint', fingerprint)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('another key'),
    })
  })

  await test.step('each forgery fails at its first bad line', async () => {
    const lines = text.trimEnd().split('\n')
    const at = (wanted) => entries.findIndex(({ state, event }) => state === wanted || event === wanted)
    const [approval, last] = [at('approved'), lines.length - 1]
    const changed = (wanted, change) => entries.with(at(wanted), { ...entries[at(wanted)], ...change })
    const swapped = (list, index) => list.with(index, list[index + 1]).with(index + 1, list[index])
    const { r: _r, s: _s, v: _v, yParity: _y, ...sent } = parseTransaction(entries[at('sent')].raw)
    const signer = (addressIndex) => mnemonicToAccount(`${'test '.repeat(11)}junk`, { addressIndex })
    const message = entries.findIndex(({ kind }) => kind === 'message')
    const otherOrder = JSON.parse(JSON.stringify(entries[message]).replace(String(maxUint256), '1'))
    const forgeries = [
      [lines.with(approval, lines[approval].replace('owner', 'other')).join('\n'), approval, 'it was edited'],
      [lines.toSpliced(approval, 1).join('\n'), approval, 'removed'],
      [swapped(lines, approval).join('\n'), approval, 'moved'],
      [text.slice(0, -20), last, 'cut off'],
      [lines.slice(0, -1).join('\n'), last, 'the checkpoint is missing'],
      [text + lines[0], last + 1, 'after the checkpoint'],
      [rechained(changed('approved', { approver: 'other' })), last, 'signature is false'],
      [rechained(entries.toSpliced(last - 1, 1)), last - 1, 'signature is false'],
      [rechained(swapped(entries, 0)), last, 'signature is false'],
      [await resigned(entries.toSpliced(approval, 1)), approval, 'cannot go from "approved" to "signed"'],
      [await resigned(changed('bound', { action: { ...swap.action, nonce: 9 } })), at('bound'), 'review hash is false'],
      [await resigned(changed('blocked', { reason: 'POLICY_DENIED' })), at('blocked'), 'not blocked as HASH_MISMATCH'],
      [
        await resigned(changed('simulated', { simulation: { steps: [] } })),
        at('simulated'),
        'simulation is not the one',
      ],
      [
        await resigned(changed('sent', { raw: await signer(0).signTransaction({ ...sent, value: 1n }) })),
        at('sent'),
        'not the one that was approved',
      ],
      [
        await resigned(changed('sent', { raw: await signer(1).signTransaction(sent) })),
        at('sent'),
        `signed by ${chain.accounts[1]}`,
      ],
      [await resigned(entries.with(message, otherOrder)), message + 1, 'digest is not that of the message'],
    ]
    for (const [forged, index, cause] of forgeries) {
      const stderr = expect.stringMatching(`^countersign: line ${index + 1}: .*${cause}`)
      expect.soft(verify(forged), cause).toEqual({ status: 1, stdout: '', stderr })
    }
  })
})

test.describe(() => {
  test.use({ rpcCount: 2 })

  test('refusals are journalled with all that led to them, and with no secret', async ({
    wallet,
    dapp,
    chain,
    proxies,
    owner,
  }) => {
    const keys = ['PathKey0123456789', 'Query/Key+0123456789', 'k3y9z']
    const rpcUrls = [
      `${proxies[0].url}/v3/${keys[0]}`,
      `${proxies[1].url}/?apikey=${encodeURIComponent(keys[1])}&t=${keys[2]}`,
    ]
    await owner('chains.replace', { chains: [{ id: chain.id, name: 'Anvil', rpcUrls }] })
    const everywhere = (method, say) =>
      proxies.map((proxy, index) =>
        proxy.intercept(method, (call) => ({ error: { code: -32000, message: say(index, call) } })),
      )
    const mend = () => proxies.map((proxy) => proxy.clear())
    const lastEntry = async () => entriesOf(await wallet.journal()).at(-2)

    const bound = await dapp.prepare(chain.transfer())
    lieAbout(proxies[1], chain.addresses.usdc)
    await expect(dapp.submit(bound)).rejects.toMatchObject(refused('PROVIDER_CONFLICT'))
    const conflict = await lastEntry()
    expect(conflict).toMatchObject({
      block: { hash: bound.action.state_block_hash },
      decoders: [{ method: 'transfer(address,uint256)' }],
      witnesses: Array(3).fill({ kind: 'answered' }),
      policy_version: bound.action.policy_version,
    })
    expect(conflict.witnesses[0].said).not.toBe(conflict.witnesses[1].said)

    const isOfState = ({ method }) => /^eth_(simulateV1|getProof|call)$/.test(method)
    everywhere(isOfState, (index) => `Bad ${rpcUrls[index]}: ${index ? keys.slice(1) : keys[0].toLowerCase()}`)
    await expect(dapp.send(chain.pay())).rejects.toMatchObject(refused('SIMULATION_UNAVAILABLE'))
    expect((await lastEntry()).witnesses).toMatchObject([
      ...Array(2).fill({ kind: 'unavailable', said: expect.stringContaining('Bad') }),
      { kind: 'unavailable' },
    ])
    mend()

    await expect(dapp.send({ ...chain.pay(), nonce: '0x9' })).rejects.toMatchObject(refused('NONCE_CHANGED'))
    expect((await lastEntry()).binding.action).toMatchObject({ nonce: 9 })

    everywhere('eth_sendRawTransaction', (_, { params: [raw] }) => `${stringify(parseTransaction(raw).r)} in ${raw}`)
    const { outcome } = await approved({ wallet, dapp }, chain.pay())
    await expect(outcome).rejects.toMatchObject({ data: { reason: 'DROPPED' } })
    const { r } = parseTransaction(proxies[0].callsTo('eth_sendRawTransaction')[0].params[0])
    mend()

    await chain.setAutomine(false)
    const batch = await approved({ wallet, dapp }, [chain.transfer(), chain.pay()])
    await batch.outcome
    await chain.rpc('anvil_setBalance', [chain.accounts[0], toHex(10n ** 16n)])
    await chain.mine()
    await becomes(dapp, batch, { state: 'failed', reason: 'PARTIAL' })

    const text = await wallet.journal()
    for (const secret of [...keys, encodeURIComponent(keys[1]), r.slice(2, 34)]) {
      expect(text.toLowerCase().includes(secret.toLowerCase()), secret).toBe(false)
    }
    expect(entriesOf(text).flatMap(({ raw }) => (raw ? parseTransaction(raw).nonce : []))).toEqual([batch.action.nonce])
    expect(verify(text)).toMatchObject({ status: 0 })
  })
})
