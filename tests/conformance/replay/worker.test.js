import { readFileSync, writeFileSync } from 'node:fs'
import { afterAll, expect, onTestFinished, test, vi } from 'vitest'
import { hostedWallet } from '../../support/hosted.js'
import { actionOf, findBreaches } from './bounds.js'
import { startReplayChain } from './chain.js'
import { tightenLimits } from './limits.js'
import { isSelected, readTraffic } from './traffic.js'
import { cardVerdict, isCrash, refusalVerdict, summaryTable } from './verdicts.js'

// Asks the built worker, in Node, for each real transaction. Each has a new chain and a new wallet.
//
//   COUNTERSIGN_REPLAY_OUT=file        writes every verdict to the file
//   COUNTERSIGN_REPLAY_BASELINE=file   fails where a verdict differs from that file's
//   COUNTERSIGN_REPLAY_ONLY=id,id      replays each BLOCK/INDEX, hash or block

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

async function replay({ request }, { chain, wallet }) {
  const sent = wallet.dapp.send(request)
  const { card, error } = await Promise.race([
    wallet.nextCard().then((card) => ({ card })),
    sent.then(
      () => expect.unreachable('The wallet signed without a card.'),
      (error) => ({ error }),
    ),
  ])
  if (error) return refusalVerdict(error)

  await wallet.approve(card)
  const hash = await sent
  const status = await wallet.until(async () => {
    const status = await wallet.dapp.status(card.reviewHash)
    return ['reconciled', 'failed'].includes(status.state) && status
  })
  const action = actionOf(await wallet.journal(), card.reviewHash)
  expect.soft(status, "the wallet's reconciliation").toEqual({ state: 'reconciled', transaction_hashes: [hash] })
  expect.soft(await findBreaches(chain.client, hash, request, action), 'the mined result').toEqual([])
  const { faults, trials } = await tightenLimits(chain.client, hash, request, card, action)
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

test.runIf(baseline)('the baseline holds the same transactions', () => {
  const ids = Object.keys(baseline).filter((id) => isSelected({ id, hash: baseline[id].hash }))
  expect(ids).toEqual(transactions.map(({ id }) => id))
})

afterAll(() => {
  process.stdout.write(`\n${summaryTable(transactions.length, Object.values(verdicts), limitTrials)}\n\n`)
  if (outFile) writeFileSync(outFile, `${JSON.stringify(verdicts, null, 2)}\n`)
})
