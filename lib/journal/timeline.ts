import type { Address, Hex } from 'viem'
import type { Action, Bounds } from '../action/action.ts'
import type { Asset } from '../action/asset.ts'
import type { Json } from '../action/json.ts'
import type { Step } from '../action/simulation.ts'
import type { Card, Row, Value } from '../card/model.ts'
import { foreign, formatAmount, formatTime, plainText, text } from '../card/values.ts'
import { type Headline, headlineOf } from './headlines.ts'
import { sentenceOf } from './topics.ts'
import { askedIn, type BlockSeen, type DecoderUsed, type Written } from './written.ts'

/** How amounts and addresses are written: by the owner's names on the page, and bare in a spreadsheet. */
export type Naming = { amount(asset: Asset, amount: bigint): Value; address(address: Address): Value }

/** One entry, in plain words. `facts` are always shown, and `details` on request. */
export type Moment = Headline & {
  seq: number
  at: string
  sentence?: string
  facts: Row[]
  details: Row[]
  card?: Card
  /** The review that took this one's place. */
  successor?: string
}

const row = (label: string, value: Value | undefined): Row[] => (value ? [{ label, value }] : [])
const hex = (value: Hex | undefined): Value | undefined => value && { type: 'hex', hex: value }
const words = (value: string | undefined) => (value ? text(value) : undefined)
const quoted = (value: string | undefined) => (value ? foreign(value) : undefined)
const block = (seen: Json<BlockSeen> | undefined) => seen && text(`${formatAmount(seen.number)} (${seen.hash})`)

/** Sentences are journalled for programs, in base units. */
const inUnits = (naming: Naming, sentence: string) =>
  sentence.replace(/\b(\d{1,78}) of (native|erc20:0x[0-9a-f]{40})\b/g, (_, amount: string, asset: Asset) =>
    plainText(naming.amount(asset, BigInt(amount))),
  )

function decoderRows(decoders: DecoderUsed[] = [], label = 'Read by'): Row[] {
  return decoders.flatMap(({ source, method, children }) => [
    { label, value: text(method ? `${source}: ${method}` : source) },
    ...decoderRows(children, 'Inner call read by'),
  ])
}

function effectRows(naming: Naming, steps: Json<Step>[], [lost, gained, granted]: [string, string, string]): Row[] {
  const remarks = (how: string, party: Address) => [
    { text: `${how} ${plainText(naming.address(party))}`, tone: 'plain' as const },
  ]
  return steps.flatMap(({ movements, grants }) => [
    ...movements
      .toSorted((a, b) => Math.sign(Number(a.change)) - Math.sign(Number(b.change)))
      .map(({ asset, holder, change }) => ({
        label: change.startsWith('-') ? lost : gained,
        value: naming.amount(asset, BigInt(change.replace('-', ''))),
        remarks: remarks(change.startsWith('-') ? 'from' : 'to', holder),
      })),
    ...grants.map(({ asset, spender, amount }) => ({
      label: granted,
      value: naming.amount(asset, BigInt(amount)),
      remarks: remarks('for', spender),
    })),
  ])
}

function boundRows(naming: Naming, action: Json<Bounds> | undefined): Row[] {
  const rows = (label: string, bounds: { asset: Asset; amount: string }[] = []) =>
    bounds.map(({ asset, amount }) => ({ label, value: naming.amount(asset, BigInt(amount)) }))
  return [
    ...rows('Most to send', action?.send_max),
    ...rows('Least to receive', action?.receive_min),
    ...rows('Most to allow', action?.grant_max),
  ]
}

function requestRows(naming: Naming, entry: Written): Row[] {
  const { subject, notes, account, chain_id, proposal } = entry
  return [
    ...row('Chain id', words(chain_id?.toString())),
    ...row('Account', account && naming.address(account)),
    ...(chain_id
      ? [...row('Intent', words(entry.intent_id)), ...row('Wallet version', text(entry.wallet_version))]
      : []),
    ...(askedIn(entry)?.calls ?? []).flatMap(({ target, value }) => [
      ...row('Calls', naming.address(target)),
      ...row('With', value === '0' ? undefined : naming.amount('native', BigInt(value))),
    ]),
    ...boundRows(naming, proposal),
    ...row('Most in fees', proposal && naming.amount('native', BigInt(proposal.max_fee))),
    ...row('Deadline', proposal && text(formatTime(proposal.deadline))),
    ...row('Proposal hash', hex(subject?.proposal?.hash ?? (entry.summary && entry.proposal_hash))),
    ...row('Instruction (not verified)', quoted(notes?.instruction)),
    ...row('Explanation (not verified)', quoted(notes?.explanation)),
    ...(notes?.evidence ?? []).map(({ source, version, retrieved_at, content_hash }) => ({
      label: 'Evidence (not verified)',
      value: foreign(`${source}\nversion ${version}, retrieved ${retrieved_at}\n${content_hash}`),
    })),
  ]
}

function factsOf(naming: Naming, entry: Written, action: Json<Action> | undefined): Row[] {
  const { receipt, verdict, diff, account } = entry
  const shown = (value: Value | undefined) => (value ? plainText(value) : 'nothing')
  return [
    ...row('Reason', words(entry.reason && [entry.reason, entry.rule].filter(Boolean).join(', rule '))),
    ...row('It says (not verified)', quoted(entry.claimed_reason)),
    ...(entry.summary?.rows ?? []),
    ...(entry.details ?? []).map(({ label, value }) => ({ label, value: foreign(inUnits(naming, value)) })),
    ...(diff?.changes ?? []).flatMap(({ label, before, after }) =>
      row(`Changed: ${label}`, foreign(`${shown(before)} → ${shown(after)}`)),
    ),
    ...row(
      'Approver',
      words(entry.approver === 'owner' ? (entry.proofs?.length ? 'You, with a passkey' : 'You') : entry.approver),
    ),
    ...(entry.approvals ?? []).flatMap(({ approver }) => row('Approved by', naming.address(approver))),
    ...(entry.passkeys ?? []).flatMap(({ name }) => row('Passkey', foreign(name))),
    ...(entry.under_passkey ?? []).flatMap((each) => row('Under passkey', naming.address(each))),
    ...row('Transaction', entry.event === 'sent' ? hex(entry.transaction_hash) : undefined),
    ...row('Block', receipt && text(formatAmount(receipt.blockNumber))),
    ...row('Fee paid', receipt && naming.amount('native', BigInt(receipt.fee))),
    ...(verdict && verdict !== 'within' ? boundRows(naming, action) : []),
    ...effectRows(naming, entry.actual?.steps ?? [], ['Sent', 'Received', 'Allowed']),
    ...row('Account', account && !entry.chain_id ? naming.address(account) : undefined),
    ...(entry.accounts ?? []).flatMap((each) => row('Can see', naming.address(each))),
    ...row('Can see', entry.accounts?.length === 0 ? text('No account') : undefined),
    ...row('Chain ids', words(entry.chain_ids?.join(', '))),
    ...(entry.entries ?? [])
      .slice(0, 20)
      .map(({ name, address }): Row => ({ label: name, value: { type: 'address', address } })),
    ...row('In all', entry.entries?.[20] && text(`${formatAmount(entry.entries.length)} addresses`)),
  ]
}

function detailsOf(naming: Naming, entry: Written): Row[] {
  const { state, effects } = entry
  return [
    ...requestRows(naming, entry),
    ...row(
      'Review hash',
      hex(state === 'bound' || state === 'received' ? entry.review_hash : entry.binding?.review_hash),
    ),
    ...row('Policy version', words(entry.policy_version)),
    ...row('Pinned block', block(entry.block)),
    ...row('Latest block', block(entry.head)),
    ...decoderRows(entry.decoders),
    ...effectRows(naming, entry.simulation?.steps ?? [], ['Would send', 'Would receive', 'Would allow']),
    ...effectRows(naming, effects ? [effects] : [], ['Sent', 'Received', 'Allowed']),
    ...(entry.witnesses ?? []).map(({ witness, said }) => ({ label: witness, value: foreign(inUnits(naming, said)) })),
    ...(entry.answers ?? []).map(({ label, value }) => ({ label, value: foreign(value) })),
    ...(entry.transaction_hashes ?? []).flatMap((hash) => row('Transaction', hex(hash))),
    ...row('Hash of the signature', hex(entry.signature_hash)),
  ]
}

/** `action` is the review's, if it is known. */
export function momentOf(naming: Naming, entry: Written, action?: Json<Action>): Moment {
  const { seq, at, call, card } = entry
  const { title, tone } = headlineOf(entry)
  const sentence = sentenceOf(entry)
  const isOfBatch = call !== undefined && (call > 0 || (action?.calls.length ?? 1) > 1)
  return {
    seq,
    at,
    title: isOfBatch ? `${title} (call ${call + 1})` : title,
    tone,
    sentence: sentence && inUnits(naming, sentence),
    facts: factsOf(naming, entry, action),
    details: detailsOf(naming, entry),
    card,
    successor: entry.successor ?? entry.by,
  }
}

export function timelineOf(naming: Naming, entries: Written[]): Moment[] {
  const action = entries.find((entry) => entry.action)?.action
  return entries.map((entry) => momentOf(naming, entry, action))
}
