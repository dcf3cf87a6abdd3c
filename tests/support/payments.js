import assert from 'node:assert/strict'
import Papa from 'papaparse'
import { erc20Abi, formatUnits, getAddress, parseEventLogs } from 'viem'
import { inBookOrder, paymentsCsv } from '../../lib/portfolio/payments-csv.ts'

// The payments export as a bookkeeper gets it, and its comparison with the chain. Both test runners use this file.

function parsePayments(text) {
  const { data, errors } = Papa.parse(text, { header: true, delimiter: ',', skipEmptyLines: true })
  assert.deepEqual(errors, [])
  return data
}

/** Presses "Export payments" in Settings, in the unlocked wallet of this browser context, and parses the file. */
export async function exportPayments(context) {
  const { downloaded, openSettings, press } = await import('./settings.js')
  const page = await openSettings(context, '#payments')
  const { text } = await downloaded(page, () => press(page, 'Export payments'))
  await page.close()
  return parsePayments(text)
}

/** The same file from a hosted wallet. `send` sends an owner's message. */
export async function hostedPayments(send) {
  const rows = []
  let page = {}
  do {
    page = await send('payments.export', { after: page.next })
    rows.push(...page.rows)
  } while (page.next)
  return parsePayments(paymentsCsv(inBookOrder(rows)))
}

const sum = (amounts) => amounts.reduce((total, amount) => total + amount, 0n)
const changeOf = ({ direction, base_units }) => (direction === 'out' ? -BigInt(base_units) : BigInt(base_units))

/** Every transaction that the account sent after `fromBlock`, with its block's time. */
async function sentSince({ publicClient }, account, fromBlock, toBlock) {
  const sent = []
  for (let blockNumber = fromBlock + 1n; blockNumber <= toBlock; blockNumber++) {
    const { transactions, timestamp } = await publicClient.getBlock({ blockNumber, includeTransactions: true })
    for (const { hash } of transactions.filter(({ from }) => getAddress(from) === account)) {
      sent.push({ timestamp, receipt: await publicClient.getTransactionReceipt({ hash }) })
    }
  }
  return sent
}

const transfersOf = ({ logs }, account) =>
  parseEventLogs({ abi: erc20Abi, eventName: 'Transfer', logs })
    .filter(({ address }) => !/^0xf{39}e$/i.test(address))
    .map(({ address, args }) => ({ token: getAddress(address), ...args }))
    .filter(({ from, to, value }) => value > 0n && (from === account) !== (to === account))

function assertTransaction(rows, { receipt, timestamp }, account) {
  const time = new Date(Number(timestamp) * 1000).toISOString().replace('.000', '')
  const status = receipt.status === 'success' ? 'mined' : 'reverted'
  for (const row of rows) assert.deepEqual([row.time, row.block, row.status], [time, `${receipt.blockNumber}`, status])
  const fee = receipt.gasUsed * receipt.effectiveGasPrice + BigInt(receipt.l1Fee ?? 0)
  const fees = rows.filter((row) => row.fee !== '').map((row) => [row.fee, row.fee_base_units])
  assert.deepEqual(fees, [[formatUnits(fee, 18), `${fee}`]], `the fee of ${receipt.transactionHash}`)
  const unmatched = [...rows]
  for (const { token, from, to, value } of transfersOf(receipt, account)) {
    const change = from === account ? -value : value
    const isIt = (row) => row.token === token && changeOf(row) === change && (row.payee === to || BigInt(to) === 0n)
    assert.ok(unmatched.some(isIt), `no row has ${value} of ${token} from ${from} to ${to}`)
    unmatched.splice(unmatched.findIndex(isIt), 1)
  }
}

/**
 * The rows after `fromBlock` are exactly the account's transactions since then, and add up to its change of balance in
 * every asset. Nobody else may have paid the account since.
 */
export async function expectPaymentsMatchChain(chain, allRows, { account = chain.accounts[0], fromBlock }) {
  const { publicClient } = chain
  const [from, to] = [BigInt(fromBlock), await publicClient.getBlockNumber()]
  const rows = allRows.filter((row) => row.account === account && row.block !== '' && BigInt(row.block) > from)
  const sent = await sentSince(chain, account, from, to)
  const hashes = sent.map(({ receipt }) => receipt.transactionHash)
  assert.notEqual(hashes.length, 0, 'the account has sent nothing to compare')
  assert.deepEqual([...new Set(rows.map(({ transaction }) => transaction))], hashes)
  for (const [index, hash] of hashes.entries()) {
    const own = rows.filter(({ transaction }) => transaction === hash)
    assertTransaction(own, sent[index], account)
  }

  const fees = sum(rows.map((row) => BigInt(row.fee_base_units)))
  const known = ['usdc', 'dai', 'weth'].flatMap((name) => chain.addresses?.[name] ?? [])
  for (const token of new Set(['', ...known, ...rows.map((row) => row.token)])) {
    const ask = (functionName, args, blockNumber) =>
      publicClient.readContract({ address: token, abi: erc20Abi, functionName, args, blockNumber })
    const balanceAt = (blockNumber) =>
      token ? ask('balanceOf', [account], blockNumber) : publicClient.getBalance({ address: account, blockNumber })
    const moved = rows.filter((row) => row.token === token && row.direction !== '')
    const booked = sum(moved.map(changeOf)) - (token ? 0n : fees)
    assert.equal(booked, (await balanceAt(to)) - (await balanceAt(from)), `the sum of ${token || 'the native asset'}`)
    const decimals = token ? await ask('decimals') : 18
    for (const { amount, base_units } of moved) assert.equal(amount, formatUnits(BigInt(base_units), decimals))
  }
}
