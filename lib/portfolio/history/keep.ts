import { contractOf, isFungible } from '../../core/action/asset.ts'
import { distinct, groupBy, inTurns } from '../groups.ts'
import { isVouchedFor, judgeOf, type Knowledge } from './dust.ts'
import { approvalsIn, type MinedLog, transfersIn } from './events.ts'
import type { Reading } from './scan.ts'
import type { Approval, History, Transfer } from './store.ts'

// Adds logs to a history, and keeps it small. What is believed and what is not have separate limits, so that no
// amount of spam can push out a real entry.

export const limits = { transfers: 1000, dust: 200, approvals: 360, claims: 90, nfts: 500 }

/** Of the logs of one look, this many of contracts that are vouched for are decoded, and as many of the others. */
const maxLogs = 3000

export const byContract = ({ asset }: Transfer | Approval) => asset.split(/[:/]/)[1]

const newestFirst = (a: Transfer, b: Transfer) => b.block - a.block || a.index - b.index

const transferKey = ({ transaction, index, asset, flow }: Transfer) => `${transaction} ${index} ${asset} ${flow}`

function thinned(logs: MinedLog[], { directory, added }: Knowledge): { logs: MinedLog[]; isCut: boolean } {
  const vouched = new Set([...directory.keys(), ...added].map((address) => address.toLowerCase()))
  // Anyone can make a true token log transfers of next to nothing, so each size of amount takes its own turns.
  const kindOf = ({ address, topics, data }: MinedLog) => `${address} ${topics[0]} ${data.search(/[^0x]/)}`
  const sorted = logs.toSorted((a, b) => b.blockNumber - a.blockNumber)
  const classes = [...groupBy(sorted, ({ address }) => vouched.has(address.toLowerCase())).values()]
  const kept = classes.flatMap((each) => inTurns(each, kindOf).slice(0, maxLogs))
  return { logs: kept, isCut: kept.length < logs.length }
}

/** `settled` is the newest block that every backend should have. Up to it, a new reading replaces an earlier one. */
export function withReadings(history: History, readings: Reading[], known: Knowledge, settled: number): History {
  const { logs, isCut } = thinned(
    readings.flatMap((reading) => reading.logs),
    known,
  )
  const found = logs.flatMap((log) => transfersIn(log, known.account))
  const blockOf = new Map(found.map(({ transaction, block }) => [transaction, block]))
  const wasReadAgain = ({ block }: Transfer) =>
    block <= settled && readings.some(({ span, contracts }) => !contracts && span[0] <= block && block <= span[1])
  const stands = (old: Transfer) =>
    blockOf.has(old.transaction) ? blockOf.get(old.transaction) === old.block : !wasReadAgain(old)
  const transfers = distinct([...history.transfers.filter(stands), ...found], transferKey).sort(newestFirst)
  const approvals = [...history.approvals, ...logs.flatMap((log) => approvalsIn(log, known.account))]
  return {
    ...history,
    cut: isCut ? [...history.cut, 'logs'] : history.cut,
    transfers,
    approvals: distinct(
      approvals.sort((a, b) => b.block - a.block),
      ({ asset, spender }) => asset + spender,
    ),
  }
}

export function withinLimits(history: History, known: Knowledge): History {
  const { dustOf, isBelieved } = judgeOf(history, known)
  const cut = new Set(history.cut)
  function first<Item>(list: keyof typeof limits, items: Item[]): Item[] {
    if (items.length > limits[list]) cut.add(list)
    return items.slice(0, limits[list])
  }
  function split<Item>(items: Item[], isReal: (item: Item) => boolean): [Item[], Item[]] {
    return [items.filter(isReal), items.filter((item) => !isReal(item))]
  }
  const isReal = (transfer: Transfer) => !dustOf(transfer)
  const [real, dust] = split(history.transfers, isReal)
  // A contract that the account once used may turn to spam, so its logs take turns with the vouched ones as a whole.
  const byVoucher = (each: Transfer | Approval) => isVouchedFor(known, each.asset) || byContract(each)
  const transfers = [...first('transfers', inTurns(real, byVoucher)), ...first('dust', inTurns(dust, byContract))]

  const ranked = history.approvals.toSorted((a, b) => Number(b.isUnlimited) - Number(a.isUnlimited))
  const [granted, claimed] = split(ranked, ({ asset }) => isBelieved(asset))
  const approvals = [
    ...first('approvals', inTurns(granted, byVoucher)),
    ...first('claims', inTurns(claimed, byContract)),
  ]

  const received = history.transfers.filter(({ asset, flow, amount }) => flow === 'in' && amount && !isFungible(asset))
  const distinctNfts = distinct([...received, ...history.nfts].sort(newestFirst), ({ asset }) => asset)
  const nfts = first(
    'nfts',
    split(distinctNfts, isReal).flatMap((each) => inTurns(each, byContract)),
  )

  const contracts = new Set<string | undefined>(transfers.map(({ asset }) => contractOf(asset)))
  return {
    ...history,
    transfers: transfers.sort(newestFirst),
    approvals,
    nfts: nfts.sort(newestFirst),
    tokens: Object.fromEntries(Object.entries(history.tokens).filter(([contract]) => contracts.has(contract))),
    cut: [...cut],
  }
}
