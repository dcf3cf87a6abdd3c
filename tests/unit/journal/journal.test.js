import Papa from 'papaparse'
import { afterEach, expect, test, vi } from 'vitest'
import { countersign } from '../../support/command.js'
import { newWallet, startWorker } from '../keys/support.js'

const site = 'https://app.example'
const account = '0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266'

afterEach(() => vi.useRealTimers())

/** The modules of the worker that was started last. */
async function add(entries) {
  const { append } = await import('../../../lib/storage/journal/journal.ts')
  const { write } = await import('../../../lib/storage/database.ts')
  await write(async (writer) => {
    for (const entry of entries) await append(writer, entry)
  })
}

const sites = (count) =>
  Array.from({ length: count }, (_, index) => ({ event: 'site_accounts', requester: `https://site-${index}.example` }))

test('an export verifies although entries are added between its pages, and its key outlives the worker', async () => {
  const wallet = await newWallet()
  await add(sites(510))
  const first = await wallet.send('journal.export', {})
  await add(sites(3))
  const [second] = await Promise.all([wallet.send('journal.export', { after: first.next }), add(sites(2))])
  const lines = [...first.lines, ...second.lines, second.checkpoint]
  expect(lines.length).toBeGreaterThan(513)
  const { fingerprint } = await (await startWorker()).send('journal.key')
  expect(countersign(['verify', '-', '--fingerprint', fingerprint], lines.join('\n'))).toMatchObject({ status: 0 })
})

test('an entry in an aborted transaction fails once, and leaves no failure unhandled', async () => {
  await newWallet()
  const { append } = await import('../../../lib/storage/journal/journal.ts')
  const { write } = await import('../../../lib/storage/database.ts')
  const unhandled = vi.fn()
  process.once('unhandledRejection', unhandled)
  const writing = write((writer) => {
    writer.abort()
    return append(writer, { event: 'declined', review: 'any' })
  })
  await expect(writing).rejects.toMatchObject({ name: 'InvalidStateError' })
  await new Promise(setImmediate)
  process.off('unhandledRejection', unhandled)
  expect(unhandled).not.toHaveBeenCalled()
})

test('an empty journal has a checkpoint, and exports that race share one key, which cannot be read', async () => {
  const wallet = await newWallet()
  const pages = await Promise.all([wallet.send('journal.export', {}), wallet.send('journal.export', {})])
  const [one, other] = pages.map(({ checkpoint }) => JSON.parse(checkpoint).public_key)
  expect(one).toBe(other)
  expect(countersign(['verify', '-'], pages[0].checkpoint).stdout).toContain('Entries: 0')
  const { privateKey } = (await wallet.dump()).checkpointKey[1]
  await expect(crypto.subtle.exportKey('pkcs8', privateKey)).rejects.toThrow('not extractable')
})

test.each([
  ['a missing file', ['no-such-file'], '', 2, 'Cannot read no-such-file'],
  ['no file', [], '', 2, 'FILE is missing'],
  ['a short fingerprint', ['-', '--fingerprint', 'abcd'], '', 2, '32 hex digits'],
  ['UTF-16', ['-'], Buffer.from('\uFEFF{}', 'utf16le'), 2, 'UTF-16'],
  ['an empty file', ['-'], '', 1, 'line 1: the checkpoint is missing'],
  ['bytes that are not text', ['-'], Buffer.from([10, 0xc3, 0x28]), 1, 'line 2: it is malformed'],
  ['a line without end', ['-'], Buffer.alloc(33 * 2 ** 20, 'a'), 1, 'line 1: it is longer than 32 MiB'],
])('verify refuses %s', (_, args, input, status, cause) => {
  expect(countersign(['verify', ...args], input)).toEqual({
    status,
    stdout: '',
    stderr: expect.stringContaining(cause),
  })
})

test('the list pages from the newest, and a search needs every word', async () => {
  const wallet = await newWallet()
  await add(sites(450))
  const listed = []
  let before
  do {
    const { groups, next } = await wallet.send('journal.list', { search: '', before })
    listed.push(...groups.map(({ seq }) => seq))
    before = next
  } while (before)
  expect(listed).toEqual(Array.from({ length: 450 }, (_, index) => 450 - index))
  const found = async (search) => (await wallet.send('journal.list', { search })).groups.map((each) => each.requester)
  expect(await found('  SITE-0.example   access ')).toEqual(['https://site-0.example'])
  expect(await found('site-0.example blocked')).toEqual([])
})

test.each([
  ['=1+1', "'=1+1"],
  ['+1', "'+1"],
  ['-1', "'-1"],
  ['@SUM(A1)\nmore', "'@SUM(A1)\nmore"],
  ['  =1', "'  =1"],
  ['＝1', "'＝1"],
  ['\t=1', '\\u{9}=1'],
  ['a;=1', "a;'=1"],
  ['a","=1', 'a",\'"=1'],
  ['a\r\n=1', "a\\u{d}\n'=1"],
  ['\u202Eabc', '\\u{202e}abc'],
  ['a-b, "c"', 'a-b, "c"'],
])('in CSV, %j stays text', async (requester, cell) => {
  const { toCsv } = await import('../../../lib/storage/journal/csv.ts')
  const csv = toCsv([{ entry: { seq: 1, event: 'site_accounts', requester }, item: { facts: [], details: [] } }], true)
  expect(Papa.parse(csv, { header: true, skipEmptyLines: true }).data).toMatchObject([{ entry: '1', requester: cell }])
})

const asker = (requester = site) => ({ requester, intentId: 'one', chainId: 404, account })
const draftOf = (bytes) => ({ calls: [{ target: account, value: 0n, calldata: `0x${'ab'.repeat(bytes)}` }] })

/** The chain is not the site's, so each is refused: with a reason if it was journalled, and else with a code. */
async function prepare(bytes = 0, requester = site) {
  const { prepare } = await import('../../../lib/signing/prepare.ts')
  return prepare(asker(requester), draftOf(bytes)).catch(({ reason, code }) => reason ?? code)
}

const countOf = async (wallet, event) =>
  Object.values((await wallet.dump()).journal).filter(({ line }) => line.includes(`"event":"${event}"`)).length

function passSeconds(seconds) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + seconds * 1000 })
}

test('120 refusals a minute are stored, even if made at once or across a restart, and the cut-off once', async () => {
  await newWallet()
  passSeconds(0)
  await prepare()
  const outcomes = await Promise.all(Array.from({ length: 130 }, () => prepare()))
  expect(outcomes.filter((outcome) => outcome === -32005)).toHaveLength(11)
  const wallet = await startWorker()
  expect([await prepare(), await prepare(0, 'https://other.example')]).toEqual([-32005, 'CHAIN_MISMATCH'])
  expect([await countOf(wallet, 'prepare_refused'), await countOf(wallet, 'flood_cut_off')]).toEqual([121, 1])
  passSeconds(61)
  expect(await prepare()).toBe('CHAIN_MISMATCH')
})

test('requests that are superseded or refused may fill 32 MiB a day', async () => {
  await newWallet()
  const { admit } = await import('../../../lib/signing/intake.ts')
  const subject = { kind: 'action', draft: draftOf(2 ** 19) }
  const revise = () => admit({ ...asker(), callId: crypto.randomUUID(), subject }).catch(({ code }) => code)
  expect(await prepare(2 ** 19)).toBe('CHAIN_MISMATCH')
  // The last is still open, and so is not yet counted.
  for (let count = 0; count < 32; count += 1) expect(await revise()).toBeTypeOf('string')
  expect(await revise()).toBe(-32005)
  const wallet = await startWorker()
  passSeconds(3600)
  expect(await prepare()).toBe(-32005)
  expect(await countOf(wallet, 'flood_cut_off')).toBe(1)
  passSeconds(23 * 3600)
  expect(await prepare()).toBe('CHAIN_MISMATCH')
})
