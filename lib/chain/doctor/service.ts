import { formatGwei, numberToHex, serializeTransaction, zeroAddress, zeroHash } from 'viem'
import { z } from '../../core/action/zod.ts'
import { marketAt, suggestedTips } from '../rpc/fees.ts'
import { limitsOf } from '../rpc/health.ts'
import { askAll, type Network, valuesOf } from '../rpc/network.ts'
import { receiptOf, transactionStatus } from '../rpc/receipts.ts'
import {
  describeFailure,
  isMissingMethod,
  isProviderFault,
  isThrottled,
  isTransient,
  type Reply,
} from '../rpc/reply.ts'
import { about, type Finding, fromRefusal } from './finding.ts'
import { pinHead, type SampleTransaction } from './sample.ts'

// Trials of what one RPC's operator allows: fees, receipts, sending, and how much may be asked at once.

const anything = z.unknown()

export async function tryFees(network: Network): Promise<Finding> {
  const head = await pinHead(network)
  try {
    const [{ price, baseFee }, histories] = await Promise.all([marketAt(network, head), suggestedTips(network)])
    const gwei = (amount: bigint) => `${formatGwei(amount)} gwei`
    const text =
      baseFee === undefined
        ? `Gas costs ${gwei(price)}, and there is no base fee.`
        : `The base fee is ${gwei(baseFee)}, and the normal tip ${gwei(price - baseFee)}.`
    const lacksHistory = baseFee !== undefined && histories.length > 0 && !valuesOf(histories).some(Boolean)
    return about('Fees').ok(
      lacksHistory ? `${text} It has no fee history, so that is its own suggestion.` : text,
      'fees',
    )
  } catch (error) {
    return fromRefusal('Fees', error, 'Another RPC must give the price of gas.')
  }
}

export async function tryReceipts(network: Network, [mined]: SampleTransaction[]): Promise<Finding> {
  const { ok, note } = about('Receipts')
  const advice = 'Another RPC must serve receipts, or the wallet cannot tell that a transaction was mined.'
  try {
    const receipt = await receiptOf(network, mined?.hash ?? zeroHash, { mustExist: mined !== undefined })
    if (!mined) return ok('It answers when asked for one. Its newest blocks had no transaction to try.', 'receipts')
    if (!receipt) return note('It had none for a mined transaction.', advice)
    const filter = { blockHash: receipt.blockHash, address: [zeroAddress] }
    const [[logs], place] = await Promise.all([
      askAll(network, 'eth_getLogs', [filter], z.array(anything)),
      transactionStatus(network, mined.hash),
    ])
    const served = ok("It gave a mined transaction's.", 'receipts')
    if (place === 'unanswered') {
      const lack = 'Another RPC must serve eth_getTransactionByHash, or the wallet cannot tell that one was dropped.'
      return { ...served, ...note("It gave a mined transaction's, but not the transaction itself.", lack) }
    }
    if (!logs || logs.status === 'ok') return served
    const text = `It gave a mined transaction's, but not that block's logs: ${describeFailure(logs)}.`
    return { ...served, ...note(text, 'Another RPC must serve eth_getLogs, to compare what was mined with the card.') }
  } catch (error) {
    return fromRefusal('Receipts', error, advice)
  }
}

const isRefusal = (reply: Reply) => reply.status === 'silent' && reply.cause === 'refused'

const isForbidden = (reply: Reply) =>
  isRefusal(reply) ||
  isMissingMethod(reply) ||
  isProviderFault(reply) ||
  (reply.status === 'error' && /whitelist|allowlist|forbidden|disabled|read.?only/i.test(reply.message))

/** The transaction has no signature, so it cannot be mined. A node that takes transactions says that it cannot read it. */
export async function trySending(network: Network): Promise<Finding> {
  const { ok, note } = about('Sending')
  const unsigned = serializeTransaction({ type: 'eip1559', chainId: network.chain.id, gas: 0n })
  const [reply] = await askAll(network, 'eth_sendRawTransaction', [unsigned], anything)
  const allowed = ok('It has the method. No real transaction was tried.', 'sending')
  if (!reply || reply.status === 'ok') return allowed
  // A gateway may turn down such a transaction in any way, so only its words show that it takes none.
  if ((reply.status === 'silent' && !isRefusal(reply)) || isThrottled(reply) || isTransient(reply)) {
    return { ...allowed, ...note(`It is not known whether it takes transactions: ${describeFailure(reply)}.`) }
  }
  return isForbidden(reply)
    ? note(`It takes no transactions: ${describeFailure(reply)}.`, 'Another RPC must.')
    : allowed
}

export async function tryAccessLists(network: Network): Promise<Finding> {
  const { ok, note } = about('Access lists')
  const schema = z.object({ accessList: z.array(anything) })
  const lists = valuesOf(await askAll(network, 'eth_createAccessList', [{ to: zeroAddress }, 'latest'], schema))
  if (lists.length > 0) return ok('It lists the state that a call reads.')
  return note('It gave none.', 'Without another RPC that does, a card takes a few more round trips.')
}

/** About the calls that a swap's card makes, in bursts of the largest batch that public RPCs take. */
const bursts = 2
const burstSize = 10

/** The RPC layer learns an RPC's limits by meeting them, so this makes it meet them and reports what it learnt. */
export async function tryLimits(network: Network, url: string): Promise<Finding> {
  const { ok, note } = about('Limits')
  const startedAt = performance.now()
  let answered = 0
  for (let burst = 0; burst < bursts; burst++) {
    const accounts = Array.from({ length: burstSize }, (_, at) => numberToHex(burst * burstSize + at, { size: 20 }))
    const asked = accounts.map((account) => askAll(network, 'eth_getBalance', [account, 'latest'], anything))
    answered += (await Promise.all(asked)).flatMap(valuesOf).length
  }
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1)
  const { batchSize = burstSize, callsPerSecond, lagBlocks } = limitsOf(url)
  const limits = [
    batchSize < burstSize && (batchSize === 1 ? 'It takes no batches.' : `It takes batches of ${batchSize}.`),
    callsPerSecond && `It throttles, so the wallet slows to ${callsPerSecond} calls a second.`,
    lagBlocks > 0 && `Its backends are up to ${lagBlocks} ${lagBlocks === 1 ? 'block' : 'blocks'} apart.`,
  ].filter(Boolean)
  const timing = `It answered ${answered} of ${bursts * burstSize} calls in ${seconds} s`
  if (limits.length === 0 && answered === bursts * burstSize) return ok(`${timing}, in batches of ${burstSize}.`)
  return note([`${timing}.`, ...limits].join(' '), 'The wallet adapts. An RPC with your own key may draw cards sooner.')
}
