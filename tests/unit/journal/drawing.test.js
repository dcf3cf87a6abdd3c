import { readdirSync, readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { maxUint256 } from 'viem'
import { describe, expect, onTestFinished, test } from 'vitest'
import { outcomes } from '../../../lib/core/action/refusal.ts'
import { events, states } from '../../../lib/storage/journal/headlines.ts'
import { fromText, load } from '../../released/support.js'
import { newProfile, password } from '../../support/hosted.js'
import { newWallet } from '../keys/support.js'

const { forPrograms, journalCsv, journalRows, journalTexts } = await import('../../support/journal-page.js')

const account = '0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266'
const bob = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8'
const token = '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48'
const usdc = `erc20:${token.toLowerCase()}`
const hash = `0x${'ab'.repeat(32)}`
const requester = 'https://app.example'
const calldata = `0xa9059cbb${bob.slice(2).padStart(64, '0')}${(125_000_000).toString(16).padStart(64, '0')}`
const draft = { calls: [{ target: token, value: '0', calldata }] }
const bounds = { send_max: [{ asset: usdc, amount: '125000000' }], receive_min: [], grant_max: [] }
const proposal = { ...draft, ...bounds, max_fee: '1000000000000000', deadline: 1_900_000_000 }
const step = { movements: [{ asset: usdc, holder: account, change: '-125000000' }], grants: [] }
const scope = { requester, chain_id: 1, account }
const breach = `125000000 of ${usdc} leaves the account, but send_max is 100000000 of ${usdc}`
const breachInWords = '125 USDC leaves the account, but the most to'
const refusal = { reason: 'POLICY_DENIED', rule: 'max_slippage_bps', message: breach }
const receipt = { status: true, blockNumber: 1234, fee: '21000000000000' }
const answers = [{ label: 'RPC 1', value: 'Accepted.' }]
const policy = { version: 1, sites: { limits: [{ chain_id: 1, asset: usdc, per_day: '500000000' }] } }
const passkeys = { passkeys: [{ name: 'Desk key' }], under_passkey: [account] }

/** Each kind of entry that follows a request, with its fields, and what it must say. */
const ofRequests = [
  [{ state: 'received', ...scope, subject: { kind: 'action', draft } }, `Asked to send 125 USDC Recipient ${bob}`],
  [{ state: 'bound', action: proposal, review_hash: hash }, hash],
  [{ state: 'simulated', simulation: { steps: [step] } }, 'Would send 125 USDC'],
  [{ state: 'allowed', policy_version: '7-abc' }, 'Policy version 7-abc'],
  [
    { state: 'in_review', diff: { changes: [{ label: 'Payee', after: { type: 'text', text: 'Bob' } }] } },
    'nothing → Bob',
  ],
  [{ state: 'approved', approver: 'owner' }, 'Approver You'],
  [{ state: 'signed', approvals: [{ approver: bob }] }, `Approved by ${bob}`],
  [{ state: 'submitted', from: 'signed' }, 'Offered to the network'],
  [{ state: 'confirmed' }, 'Confirmed'],
  [{ state: 'reconciled', verdict: 'outside', difference: breach, actual: { steps: [step] } }, breachInWords],
  [{ state: 'failed', reason: 'REVERTED', message: 'It reverted.' }, 'It reverted.'],
  [{ state: 'rejected' }, 'You rejected it'],
  [{ state: 'blocked', ...refusal }, 'Rule Most slippage'],
  [{ state: 'expired', reason: 'STATE_CHANGED', message: breach }, breachInWords],
  [{ state: 'queued', ...scope, proposal }, 'Most in fees 0.001 ETH'],
  [{ state: 'awaiting_approvers', demands: [{ threshold: 1, addresses: [bob, account] }] }, 'Approvals needed 1 of 2'],
  [{ state: 'applied' }, 'Applied'],
  [{ event: 'partly_reconciled', verdict: 'unclear', difference: breach }, breachInWords],
  [
    { event: 'handed_over', signer: 'qr', path: "m/44'/60'/0'/0/3" },
    "Key On a QR signer Derivation path m/44'/60'/0'/0/3",
  ],
  [{ event: 'stored', transaction_hashes: [hash] }, hash],
  [{ event: 'released', signature_hash: hash }, hash],
  [{ event: 'withheld', message: 'It expired.' }, 'It expired.'],
  [{ event: 'sending', call: 1 }, '(call 2)'],
  [{ event: 'sent', call: 0, transaction_hash: hash, answers }, hash],
  [{ event: 'send_rejected', answers: [{ label: 'RPC 1', value: 'Too cheap.' }] }, 'RPC 1 Too cheap.'],
  [{ event: 'mined', receipt }, 'Fee paid 0.000021 ETH'],
  [{ event: 'measured', effects: step }, 'Sent 125 USDC'],
  [{ event: 'reorged' }, 'Its block was removed'],
  [{ event: 'outbid', by: 'another' }, 'A replacement was signed'],
  [{ event: 'halted' }, 'the clock was set back'],
  [{ event: 'abandoned' }, 'No longer'],
  [{ event: 'unfollowed' }, 'No longer followed'],
  [{ event: 'followed_again' }, 'Followed again'],
  [{ event: 'displacing', displaces: { nonce: 7, hash } }, `Its nonce 7 Replaces ${hash}`],
  [{ event: 'rebound', successor: 'another' }, 'Bound again'],
  [{ event: 'declined' }, 'not to review it again'],
  [{ event: 'withdrawn', ...refusal }, breachInWords],
  [{ event: 'approval_added', approver: bob }, `Approver ${bob}`],
  [{ event: 'opened', successor: 'another' }, 'You opened it'],
]

/** Each kind of entry that stands alone. A kind is listed twice if an earlier release wrote it with fewer fields. */
const alone = [
  [{ event: 'prepare_refused', ...scope, draft, ...refusal }, 'Asked to send 125 USDC'],
  [{ event: 'propose_refused', ...scope, proposal, ...refusal }, 'Most to send 125 USDC'],
  [{ event: 'reported', requester, claimed_reason: 'No route', notes: {} }, 'No route'],
  [{ event: 'flood_cut_off', requester, limit: 'waiting', message: 'Too many wait.' }, 'Too many wait.'],
  [{ event: 'site_accounts', requester, accounts: [account] }, `Can see Main ${account}`],
  [{ event: 'site_accounts', requester, accounts: [] }, 'Can see No account'],
  [{ event: 'chains_changed', chain_ids: [8453, 77] }, 'Chain Base Chain Chain 77'],
  [{ event: 'chains_changed', chain_ids: [77], chains: [{ id: 77, name: 'Mine', change: 'removed' }] }, 'Removed Mine'],
  [{ event: 'policy_set', policy }, 'Spending USDC on Ethereum No limit → 500 USDC a day'],
  [{ event: 'book_added', entries: [{ chain_id: 1, address: bob, name: 'Bob' }] }, `Bob ${bob} on Ethereum`],
  [{ event: 'book_added', entries: [{ chain_id: 1, address: bob, name: 'Rob', was: 'Bob' }] }, 'was Bob'],
  [{ event: 'book_widened', entries: [{ chain_id: 1, address: bob, name: 'Bob' }] }, `Bob ${bob}`],
  [{ event: 'book_removed', entries: [{ chain_id: 1, address: bob }] }, `Address ${bob}`],
  [{ event: 'book_removed', entries: [{ chain_id: 1, address: bob, name: 'Bob' }] }, `Bob ${bob}`],
  [{ event: 'taught', lessons: [{ id: hash, kind: 'abi', name: 'Vault.json' }] }, 'Decoder Vault.json'],
  [{ event: 'forgotten', ids: [hash] }, 'Decoders 1'],
  [{ event: 'forgotten', ids: [hash], lessons: [{ id: hash, name: 'Vault.json' }] }, 'Decoder Vault.json'],
  [{ event: 'guard_on', chain_id: 1, account }, `Chain Ethereum 1 Account Main ${account}`],
  [{ event: 'guard_off', chain_id: 10, account }, 'Guard turned off'],
  [{ event: 'account_added', account }, `Account Main ${account}`],
  [{ event: 'account_added', account: bob, signer: 'ledger' }, `Account ${bob} Key On a Ledger`],
  [{ event: 'account_added', account: bob, signer: 'watch' }, `Account ${bob} Key Watch-only`],
  [{ event: 'account_removed', account: bob }, `Account ${bob}`],
  [{ event: 'agent_paired', requester: 'agent:pay', accounts: [account], chain_ids: [1] }, 'Chain Ethereum'],
  [{ event: 'agent_access_changed', requester: 'agent:pay', accounts: [account], chain_ids: [10] }, 'Chain Optimism'],
  [{ event: 'agent_paused', requester: 'agent:pay' }, 'Agent paused'],
  [{ event: 'agent_resumed', requester: 'agent:pay' }, 'Agent resumed'],
  [{ event: 'payee_requested', payee: { chain_id: 1, address: bob, name: 'Bob' } }, 'Name (not verified) Bob'],
  [{ event: 'payee_rejected', payee: { chain_id: 1, address: bob, name: 'Bob' } }, `Address ${bob}`],
  [{ event: 'payee_request_ended', payee: { chain_id: 1, address: bob, name: 'Bob' } }, `Address ${bob}`],
  [{ event: 'payee_accepted', entries: [{ chain_id: 1, address: bob, name: 'Bob' }] }, `Bob ${bob}`],
  [{ event: 'agent_revoked', requester: 'agent:pay' }, 'Agent revoked'],
  [{ event: 'passkeys_changed', ...passkeys }, 'Passkey Desk key Under passkey Main'],
  [{ event: 'look_ups_set', look_ups: { allowed: true, server: 'https://sourcify.dev' } }, 'Look-ups On Server https'],
  [{ event: 'password_changed' }, 'Password changed'],
  [{ event: 'journal_archived', through: 1234, through_hash: hash }, 'Entries up to 1,234'],
  [{ event: 'backup_created' }, 'Backup created'],
  [{ event: 'backup_restored', created_at: '2026-01-31T10:00:00.000Z', policy, ...passkeys }, 'made 2026-01-31 10:00'],
  [{ event: 'settings_reset' }, 'Damaged settings were reset'],
  [{ event: 'secret_revealed', account, kind: 'key' }, 'Shown Its private key'],
  [{ event: 'record_set_aside', record: 'tokens', key: 'damaged tokens 1' }, 'Setting The tokens that you added'],
  [{ event: 'clock_set_back', by_ms: 3_600_000 }, 'By 60 min'],
]

async function walletWith(entries) {
  const wallet = await newWallet()
  const { append } = await import('../../../lib/storage/journal/journal.ts')
  const { write } = await import('../../../lib/storage/database.ts')
  await write(async (writer) => {
    for (const entry of entries) await append(writer, entry)
  })
  return wallet
}

const inReview = (entry) => ({ event: 'transition', review: 'one', kind: 'action', requester, ...entry })
const kindOf = ({ state, event }) => state ?? event
const bare = (text) => text.replace(/[:()]/g, '').replace(/\s+/g, ' ')

/** The events that the source names: as an entry's `event`, or as the event argument of a function that journals. */
function eventsInSource() {
  const files = readdirSync('lib', { recursive: true }).filter((file) => /^(?!inpage|sdk|cli).*\.ts$/.test(file))
  const source = files.map((file) => readFileSync(`lib/${file}`, 'utf8')).join('\n')
  const named = [...source.matchAll(/\bevent: '(\w+)'/g)].map(([, event]) => event)
  for (const [, name, before] of source.matchAll(/function (\w+)(?:<[^(]*>)?\(([^){]*?)\bevent: string/g)) {
    for (const call of source.matchAll(new RegExp(`(?<!function )\\b${name}\\(`, 'g'))) {
      let text = source.slice(call.index + call[0].length, call.index + 1000)
      for (let depth = 0; depth < 9; depth++) text = text.replace(/\([^()]*\)|\{[^{}]*\}|\[[^[\]]*\]/g, '')
      const argument = text.split(')')[0].split(',')[before.split(',').length - 1]
      expect(argument, `${name} must be given its event in a literal`).toMatch(/'\w+'|^\s*event$/)
      named.push(...[...argument.matchAll(/(?<!=== )'(\w+)'/g)].map(([, event]) => event))
    }
  }
  return named.filter((event) => !['transition', 'checkpoint', 'continuation'].includes(event))
}

test('every kind of entry that the wallet writes has a title, and a sample here', () => {
  const titled = [...Object.keys(events), 'partly_reconciled']
  const written = eventsInSource()
  expect(written).toEqual(
    expect.arrayContaining(['book_removed', 'rebound', 'opened', 'agent_paired', 'propose_refused']),
  )
  expect(written.filter((event) => !titled.includes(event))).toEqual([])
  const sampled = [...ofRequests, ...alone].map(([entry]) => kindOf(entry))
  expect(new Set(sampled)).toEqual(new Set([...titled, ...Object.keys(states), 'reconciled']))
})

test('every kind of entry is drawn in the list, the timeline and the CSV, in words for a person', async () => {
  const samples = [...ofRequests.map(([entry, says]) => [inReview(entry), says]), ...alone]
  const { send } = await walletWith(samples.map(([entry]) => entry))
  const [rows, csv] = [await journalRows(send), await journalCsv(send)]
  const items = rows.reverse().flatMap(({ timeline }) => timeline)
  expect([rows.length, items.length, csv.length]).toEqual([alone.length + 1, samples.length, samples.length])
  for (const [index, [entry, says]] of samples.entries()) {
    expect.soft(bare(items[index].text), kindOf(entry)).toContain(bare(says))
    expect.soft(bare(`${csv[index].summary} ${csv[index].details}`), kindOf(entry)).toContain(bare(says))
  }
  for (const { text, timeline } of rows.slice(1)) expect(text).toContain(timeline[0].title)
  expect((await journalTexts(send)).filter((text) => forPrograms.test(text))).toEqual([])
})

test('a review that ended after a handover says that the device may have signed it', async () => {
  const handover = { event: 'handed_over', signer: 'ledger', path: "m/44'/60'/0'/0/0" }
  const endings = [{ state: 'expired' }, { state: 'rejected' }, { state: 'blocked' }, { event: 'withheld' }]
  const reviews = [...endings.map((ending) => [handover, ending]), [handover, { state: 'signed' }], [endings[0]]]
  const entries = reviews.flatMap((each, index) => each.map((entry) => inReview({ ...entry, review: `r${index}` })))
  const { send } = await walletWith(entries)
  const lastItems = (await journalRows(send)).reverse().map(({ timeline }) => timeline.at(-1))
  const caveat = 'It had this request, and may have signed it.'
  expect(lastItems.map(({ text }) => text.includes(caveat))).toEqual([true, true, true, true, false, false])
  expect([lastItems[0].title, lastItems[5].title]).toEqual([
    'Ended, and no signature was used',
    'Ended without a signature',
  ])
  expect((await journalCsv(send)).filter(({ details }) => details.includes(caveat))).toHaveLength(endings.length)
})

test('the sentences of refusals are drawn without base units, asset ids or field names', async () => {
  const sentences = {
    [`This lets ${bob} take any amount of ${usdc}.`]: `This lets ${bob} take any amount of USDC.`,
    [`The calldata pays native to ${bob}, but receive_min does not list that`]: `pays ETH to ${bob}, but the`,
    [`grant_max is 1000000 of ${usdc}, but the calldata grants ${maxUint256} of ${usdc}`]:
      ' is 1 USDC, but the calldata grants Unlimited USDC',
    'slippage_bps is 5, but the bounds allow 150': 'The stated slippage is 0.05%, but the bounds allow 1.50%',
    'The fees now come to 2000000000000000 of native, and max_fee is 1000000000000000 of native.':
      'fee limit is 0.001 ETH.',
    [`1 of erc721:${bob.toLowerCase()}/7 leaves the account`]: `1 Punks #7 (unlisted token ${bob}) leaves`,
  }
  const [stored, tokens] = [Object.keys(sentences), { [bob]: { standard: 'erc721', symbol: 'Punks', hasCode: true } }]
  const refusals = Object.keys(outcomes).map((reason, index) => {
    return { event: 'prepare_refused', ...scope, draft, tokens, reason, message: stored[index % stored.length] }
  })
  const { send } = await walletWith(refusals)
  for (const [index, { timeline }] of (await journalRows(send)).reverse().entries())
    expect(timeline[0].sentence).toContain(sentences[refusals[index].message])
  expect((await journalTexts(send)).filter((text) => forPrograms.test(text))).toEqual([])
})

test('a damaged entry is named, and the entries around it are still drawn', async () => {
  const [received, bound] = ofRequests.map(([entry]) => inReview(entry))
  const wallet = await walletWith([
    received,
    bound,
    inReview({ event: 'mined', receipt: {} }),
    inReview({ event: 'reorged' }),
  ])
  await wallet.put('journal', { ...(await wallet.dump()).journal[2], line: '{"cut' })
  const titles = ['Request received', 'This entry cannot be shown', 'This entry cannot be shown', events.reorged[0]]
  expect((await journalRows(wallet.send))[0].timeline.map(({ title }) => title)).toEqual(titles)
  expect((await journalCsv(wallet.send)).map(({ summary }) => summary.split(':')[0])).toEqual(titles)
})

test('a policy is compared with the one before it, whether that was saved or restored', async () => {
  const policyOf = (max_slippage_bps) => ({ version: 1, sites: { max_slippage_bps } })
  const { send } = await walletWith([
    { event: 'backup_restored', policy: policyOf(200) },
    { event: 'password_changed' },
    { event: 'policy_set', policy: policyOf(300) },
    { event: 'policy_set', policy: policyOf(300) },
  ])
  expect((await journalRows(send)).map(({ timeline }) => bare(timeline[0].text))).toEqual([
    expect.stringContaining('No rule changed its effect.'),
    expect.stringContaining('Most slippage 2% → 3% looser'),
    expect.stringContaining('Password changed'),
    expect.stringContaining('Most slippage 10% → 2%'),
  ])
})

const released = readdirSync('tests/released', { recursive: true }).filter((file) =>
  /^(?!chains).*\.json\.gz$/.test(file),
)

describe.each(released)('the journal in %s', (file) => {
  test('is drawn whole, in words for a person', async () => {
    const { database, writtenAt } = fromText(gunzipSync(readFileSync(`tests/released/${file}`)))
    const wallet = newProfile({ database: await load(database), offsetMs: writtenAt - Date.now() })
    onTestFinished(wallet.close)
    wallet.machine.onFetch = () => Promise.reject(new TypeError('The node is gone.'))
    await wallet.owner('vault.unlock', { password })
    const texts = await journalTexts(wallet.owner)
    expect(texts.length).toBeGreaterThan(50)
    expect(texts.filter((text) => forPrograms.test(text))).toEqual([])
  })
})
