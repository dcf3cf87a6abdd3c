import { readFileSync, writeFileSync } from 'node:fs'
import { getAddress } from 'viem'
import { afterAll, expect, onTestFinished, test, vi } from 'vitest'
import { hostedWallet } from '../../support/hosted.js'
import { actionOf, findBreaches } from './bounds.js'
import { startReplayChain, withGuard } from './chain.js'
import { extraGasOf, guardedTable, refusesCode, sampleOf } from './guarded.js'
import { tightenLimits } from './limits.js'
import { account, isSelected, readTraffic } from './traffic.js'
import { cardVerdict, isCrash, refusalVerdict, summaryTable } from './verdicts.js'

// Asks the built worker, in Node, for each real transaction. Each has a new chain and a new wallet.
//
//   COUNTERSIGN_REPLAY_OUT=file        writes every verdict to the file
//   COUNTERSIGN_REPLAY_BASELINE=file   fails where a verdict differs from that file's
//   COUNTERSIGN_REPLAY_ONLY=id,id      replays each BLOCK/INDEX, hash or block
//   COUNTERSIGN_REPLAY_GUARDED=all     replays all of them under the guard, and not only the refused and a sample

const { COUNTERSIGN_REPLAY_OUT: outFile, COUNTERSIGN_REPLAY_BASELINE: baselineFile } = process.env
const baseline = baselineFile && JSON.parse(readFileSync(baselineFile, 'utf8'))
const transactions = readTraffic().filter(isSelected)
const verdicts = {}
const limitTrials = []
if (transactions.length === 0) throw new Error('No transaction of the corpus is selected.')

const hangMs = 30_000
/** `hostedWallet` needs an entry, and no transaction names this address. */
const addressBook = [{ chain_id: 1, address: '0xa0Ee7A142d267C1f36714E4a8F75612F20a79720', name: 'Unused' }]

async function openWallet(transaction) {
  const chain = await startReplayChain(transaction)
  onTestFinished(() => chain.stop())
  // The worker reads this process's clock, which runs on from the block's time.
  vi.useFakeTimers({ toFake: ['Date'], now: transaction.header.timestamp * 1000, shouldAdvanceTime: true })
  onTestFinished(() => vi.useRealTimers())
  const wallet = await hostedWallet({ ...chain, addressBook })
  onTestFinished(() => wallet.close())
  return { chain, wallet }
}

/** Gives the request's card, or else the error that refused it. */
async function ask({ request }, { wallet }) {
  const sent = wallet.dapp.send(request)
  return Promise.race([
    wallet.nextCard().then((card) => ({ card, sent })),
    sent.then(
      () => expect.unreachable('The wallet signed without a card.'),
      (error) => ({ error }),
    ),
  ])
}

async function carryOut({ request }, { chain, wallet }, { card, sent }) {
  await wallet.approve(card)
  const hash = await sent
  const status = await wallet.until(async () => {
    const status = await wallet.dapp.status(card.reviewHash)
    return ['reconciled', 'failed'].includes(status.state) && status
  })
  const action = actionOf(await wallet.journal(), card.reviewHash)
  expect.soft(status, "the wallet's reconciliation").toEqual({ state: 'reconciled', transaction_hashes: [hash] })
  expect.soft(await findBreaches(chain.client, hash, request, action), 'the mined result').toEqual([])
  return { hash, action, status }
}

async function replay(transaction, opened) {
  const { card, sent, error } = await ask(transaction, opened)
  if (error) return refusalVerdict(error)
  const { hash, action, status } = await carryOut(transaction, opened, { card, sent })
  const { faults, trials } = await tightenLimits(opened.chain.client, hash, transaction.request, card, action)
  expect.soft(faults, 'the limits that the contract should enforce').toEqual([])
  limitTrials.push(...trials)
  return cardVerdict(card, action, status)
}

for (const transaction of transactions) {
  const { id, hash } = transaction
  test(`${id} ${hash}`, { timeout: hangMs }, async () => {
    const opened = await openWallet(transaction)
    const verdict = await replay(transaction, opened)
    verdicts[id] = JSON.parse(JSON.stringify({ hash, ...verdict }))

    // The worker logs every unexpected error, even one that it turns into an ordinary refusal.
    expect(opened.wallet.machine.errors, 'errors in the worker').toEqual([])
    expect(isCrash(verdict), verdict.refusal?.message).toBe(false)
    if (baseline) expect(verdicts[id], `the verdict in ${baselineFile}`).toEqual(baseline[id])
  })
}

async function replayGuarded(transaction) {
  const opened = await openWallet(await withGuard(transaction))
  await opened.wallet.put('records', { version: 1, guarded: [{ chainId: 1, account: getAddress(account) }] }, 'guards')
  const { card, sent, error } = await ask(transaction, opened)
  const { hash } = card ? await carryOut(transaction, opened, { card, sent }) : {}
  expect(opened.wallet.machine.errors, 'errors in the worker').toEqual([])
  if (error)
    return { ...refusalVerdict(error), refusesCode: await refusesCode(opened.chain.client, transaction.request) }
  return { title: card.title, extraGas: await extraGasOf(opened.chain.client, hash, transaction.request) }
}

const sample = process.env.COUNTERSIGN_REPLAY_GUARDED === 'all' ? transactions : sampleOf(transactions)
const underGuard = []

/** The unguarded tests have not run if only the guarded ones were chosen, with `-t guarded`. */
async function isRefusedUnguarded(transaction) {
  const verdict = verdicts[transaction.id] ?? baseline?.[transaction.id]
  return Boolean(verdict ? verdict.refusal : (await ask(transaction, await openWallet(transaction))).error)
}

for (const transaction of transactions) {
  test(`guarded ${transaction.id} ${transaction.hash}`, { timeout: 2 * hangMs }, async ({ skip }) => {
    const wasRefused = await isRefusedUnguarded(transaction)
    if (!wasRefused && !sample.includes(transaction)) skip()
    const verdict = await replayGuarded(transaction)
    underGuard.push({ id: transaction.id, wasRefused, ...verdict })
    expect(isCrash(verdict), verdict.refusal?.message).toBe(false)
    if (!wasRefused && !verdict.refusesCode)
      expect(verdict.refusal, 'the refusal of a call that has a card without the guard').toBeUndefined()
  })
}

test.runIf(baseline)('the baseline holds the same transactions', () => {
  const ids = Object.keys(baseline).filter((id) => isSelected({ id, hash: baseline[id].hash }))
  expect(ids).toEqual(transactions.map(({ id }) => id))
})

afterAll(() => {
  const ran = Object.values(verdicts)
  if (ran.length > 0) process.stdout.write(`\n${summaryTable(transactions.length, ran, limitTrials)}\n\n`)
  if (underGuard.length > 0) process.stdout.write(`\n${guardedTable(underGuard)}\n\n`)
  if (outFile) writeFileSync(outFile, `${JSON.stringify(verdicts, null, 2)}\n`)
})
