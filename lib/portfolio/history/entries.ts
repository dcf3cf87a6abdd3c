import { type Address, type Hex, zeroAddress } from 'viem'
import type { Chain } from '../../chain/rpc/chain.ts'
import { contractOf, isFungible } from '../../core/action/asset.ts'
import { sum } from '../../core/action/simulation.ts'
import type { Row } from '../../core/card/model.ts'
import {
  addressValue,
  amountValue,
  type DisplayContext,
  formatAmount,
  plainText,
  text,
} from '../../core/card/values.ts'
import type { TokenFacts } from '../../core/decode/reading.ts'
import type { ActivityItem, Party } from '../activity.ts'
import { resemblances } from '../activity-labels.ts'
import { distinct, groupBy } from '../groups.ts'
import { type Judge, judgeOf, loadKnowledge } from './dust.ts'
import { type History, histories, type Transfer } from './store.ts'

// The transfers of a history as entries of Activity, one for each transaction.

/** An entry is drawn only if it is on the page that was asked for, or if a search needs its words. */
export type Entry = {
  id: string
  signedAt: number
  hash: Hex
  isDust: boolean
  /** Activity has the review's row for it, so it only adds to that. */
  isSignedHere: boolean
  item(): ActivityItem
  words(): string
}

const maxFlows = 12

/** A block's time in seconds, drawn between the nearest blocks whose times are known. */
function estimatedTime({ head, base, oldest, transfers }: History, block: number): number {
  const timed = transfers.flatMap(({ block: number, time }) => (time ? { number, timestamp: time } : []))
  const points = [...timed, ...[head, base, oldest].flatMap((mark) => mark ?? [])].sort((a, b) => a.number - b.number)
  const [before, after] = [points.findLast((each) => each.number <= block), points.find((each) => each.number > block)]
  if (!before || !after) return (before ?? after)?.timestamp ?? 0
  const share = (block - before.number) / (after.number - before.number)
  return Math.round(before.timestamp + share * (after.timestamp - before.timestamp))
}

function titleOf(transfers: Transfer[]): string {
  const has = (wanted: Transfer['flow']) => transfers.some(({ flow }) => flow === wanted)
  if (has('in') && has('out')) return 'Sent and received'
  const what = transfers.some(({ asset }) => isFungible(asset)) ? '' : transfers.length > 1 ? ' NFTs' : ' an NFT'
  return `${has('in') ? 'Received' : 'Sent'}${what}`
}

type Context = { chain: Chain; display: DisplayContext; judge: Judge }

function draw({ chain, display, judge }: Context, main: Transfer, transfers: Transfer[]) {
  const dust = judge.dustOf(main)
  // Dust can name a friend as easily as a thief, so no name is lent to it.
  const named = (address: Address) => (dust ? { type: 'address' as const, address } : addressValue(display, address))
  const dealings = transfers.filter(({ party }) => party !== zeroAddress)
  const parties = distinct(dealings, ({ party, flow }) => party + flow)
  const first = parties.find(({ party }) => judge.isLookalike(party)) ?? parties[0]
  const party: Party | undefined = first && {
    relation: new Set(parties.map(({ flow }) => flow)).size > 1 ? 'with' : first.flow === 'in' ? 'from' : 'to',
    address: first.party,
    name: named(first.party).name,
    others: new Set(parties.map((each) => each.party)).size - 1,
    resembles: judge.resemblanceOf(first.party),
  }
  function partyRow({ flow, party: address }: Transfer): Row {
    const kind = judge.resemblanceOf(address)
    const remarks = kind ? [{ text: 'resembles another address', tone: resemblances[kind].tone }] : []
    return { label: flow === 'in' ? 'From' : 'To', value: named(address), remarks }
  }
  // A swap that is split between pools pays in several parts.
  const totals = [...groupBy(transfers, ({ flow, asset }) => flow + asset).values()]
  const flows = totals.slice(0, maxFlows).map((parts): Row => {
    const { flow, asset } = parts[0] ?? main
    const value = amountValue(display, asset, sum(parts.map(({ amount }) => amount)))
    return { label: dust ? 'Logged' : flow === 'in' ? 'Received' : 'Sent', value, flow }
  })
  const more = totals.length - flows.length
  const rows: Row[] = [
    ...(more > 0 ? [{ label: 'And', value: text(`${formatAmount(more)} more`) }] : []),
    ...parties.slice(0, maxFlows).map(partyRow),
    { label: 'Block', value: text(formatAmount(main.block)) },
    { label: 'Transaction', value: { type: 'hex', hex: main.transaction } },
  ]
  const where = { chainId: chain.id, chain: chain.name, hash: main.transaction }
  return { ...where, title: titleOf(transfers), asset: main.asset, dust, party, flows, rows }
}

/** What logs show of the account on one chain. It asks no RPC. */
export async function loggedEntries(chain: Chain, account: Address): Promise<Entry[]> {
  const scope = { chainId: chain.id, account }
  const history = await histories.get(scope)
  if (!history?.transfers.length) return []
  const known = await loadKnowledge(scope)
  const judge = judgeOf(history, known)
  const tokens = new Map(
    Object.entries(history.tokens).map(([contract, facts]): [Address, TokenFacts] => {
      return [contract as Address, { standard: 'unchecked', hasCode: true, ...facts }]
    }),
  )
  const context = { chain, judge, display: { currency: chain.currency, directory: known.directory, tokens } }
  const groups = groupBy(history.transfers, (each) => `${each.transaction} ${!judge.dustOf(each)}`)

  return [...groups].flatMap(([key, group]): Entry[] => {
    const transfers = group.toSorted((a, b) => Number(a.flow === 'in') - Number(b.flow === 'in'))
    const [main] = transfers
    if (!main) return []
    // Entries of one time are ordered by their ids.
    const id = [chain.id, main.block, main.index].map((each) => `${each}`.padStart(12, '0')).join(' ') + key
    const signedAt = (main.time ?? estimatedTime(history, main.block)) * 1000
    const fixed = { kind: 'transfer', status: 'logged', isReplaceable: false, isCancellable: false } as const
    const item = () => ({ ...fixed, id, signedAt, isTimeEstimated: !main.time, ...draw(context, main, transfers) })
    function words() {
      const each = transfers.flatMap(({ asset, amount, party, flow }) => {
        const contract = contractOf(asset)
        const values = [amountValue(context.display, asset, amount), addressValue(known, party)]
        // A token's name finds it, though the list shows only its symbol. The name's punctuation should not.
        const name = contract && known.directory.get(contract)?.name?.replace(/[()]/g, '')
        const kind = judge.resemblanceOf(party)
        return [
          ...values.map(plainText),
          flow === 'in' ? 'from' : 'to',
          contract,
          name,
          kind && resemblances[kind].text,
        ]
      })
      return [titleOf(transfers), chain.name, main?.transaction, ...each].join(' ')
    }
    const { transaction: hash, isSignedHere = false } = main
    return [{ id, signedAt, hash, isSignedHere, isDust: !!judge.dustOf(main), item, words }]
  })
}
