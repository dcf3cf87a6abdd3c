import { type Address, type Hex, isAddress } from 'viem'
import type { Action, Bounds } from '../../core/action/action.ts'
import type { Asset } from '../../core/action/asset.ts'
import { signerPlaces } from '../../core/action/device.ts'
import type { Json } from '../../core/action/json.ts'
import type { Step } from '../../core/action/simulation.ts'
import { isOpen, isSigned, type State } from '../../core/action/states.ts'
import { unfoldedChanges } from '../../core/card/folded-terms.ts'
import { foldedRows } from '../../core/card/lists.ts'
import type { Card, Change, Row, Value } from '../../core/card/model.ts'
import { foreign, formatAmount, formatTime, plainText, text } from '../../core/card/values.ts'
import { ruleTitles } from '../../core/policy/wording.ts'
import { type BlockSeen, type DecoderUsed, type JournalEntry, requestedCallsIn } from './entry.ts'
import { sentenceOf } from './groups.ts'
import { type Headline, headlineOf, humanise } from './headlines.ts'
import type { Naming } from './naming.ts'
import { settingsRows } from './settings-rows.ts'

/** One journal entry as the timeline shows it. `facts` are always visible, and `details` are folded away. */
export type TimelineItem = Headline & {
  seq: number
  at: string
  sentence?: string
  facts: Row[]
  details: Row[]
  card?: Card
  /** The id of the review that replaced this entry's review. */
  successor?: string
}

const row = (label: string, value: Value | undefined): Row[] => (value ? [{ label, value }] : [])
const hex = (value: Hex | undefined): Value | undefined => value && { type: 'hex', hex: value }
const words = (value: string | undefined) => (value ? text(value) : undefined)
const quoted = (value: string | undefined) => (value ? foreign(value) : undefined)
const block = (seen: Json<BlockSeen> | undefined) => seen && text(`${formatAmount(seen.number)} (${seen.hash})`)

const ruleNames: Record<string, string> = { ...ruleTitles, service: 'Policy service' }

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

function requestRows(naming: Naming, entry: JournalEntry): Row[] {
  const { subject, notes, account, chain_id, proposal } = entry
  return [
    ...row('Chain', chain_id ? text(`${naming.chain(chain_id)} (${chain_id})`) : undefined),
    ...row('Account', account && naming.address(account)),
    ...(chain_id
      ? [...row('Intent', words(entry.intent_id)), ...row('Wallet version', text(entry.wallet_version))]
      : []),
    ...(requestedCallsIn(entry)?.calls ?? []).flatMap(({ target, value }) => [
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

function approverOf(naming: Naming, { approver, proofs }: JournalEntry): Value | undefined {
  if (approver === 'owner') return text(proofs?.length ? 'You, with a passkey' : 'You')
  return approver && isAddress(approver) ? naming.address(approver) : words(approver)
}

function changeRow({ label, before, after }: Change): Row {
  const shown = (value: Value | undefined) => (value ? plainText(value) : 'nothing')
  return { label: `Changed: ${label}`, value: foreign(`${shown(before)} → ${shown(after)}`) }
}

function factsOf(naming: Naming, entry: JournalEntry, action: Json<Action> | undefined): Row[] {
  const { receipt, verdict, diff, account } = entry
  return [
    ...row('Reason', words(entry.reason)),
    ...row('Rule', words(entry.rule && (ruleNames[entry.rule] ?? humanise(entry.rule)))),
    ...row('It says (not verified)', quoted(entry.claimed_reason)),
    ...(entry.summary?.rows ?? []),
    ...(entry.details ?? []).map(({ label, value }) => ({ label, value: foreign(naming.sentence(value)) })),
    ...foldedRows(unfoldedChanges(diff?.changes ?? []).map(changeRow)),
    ...row('Approver', approverOf(naming, entry)),
    ...(entry.approvals ?? []).flatMap(({ approver }) => row('Approved by', naming.address(approver))),
    ...(entry.demands ?? []).flatMap(({ threshold, addresses }) =>
      row('Approvals needed', text(`${threshold} of ${addresses.length}`)),
    ),
    ...row('Transaction', entry.event === 'sent' ? hex(entry.transaction_hash) : undefined),
    ...row('Its nonce', words(entry.displaces?.nonce.toString())),
    ...row('Replaces', hex(entry.displaces?.hash)),
    ...row('Block', receipt && text(formatAmount(receipt.blockNumber))),
    ...row('Fee paid', receipt && naming.amount('native', BigInt(receipt.fee))),
    ...(verdict && verdict !== 'within' ? boundRows(naming, action) : []),
    ...effectRows(naming, entry.actual?.steps ?? [], ['Sent', 'Received', 'Allowed']),
    ...row('Account', account && !entry.chain_id ? naming.address(account) : undefined),
    ...row('Key', words(entry.signer && signerPlaces[entry.signer])),
    ...row('Derivation path', words(entry.path)),
    ...settingsRows(naming, entry),
  ]
}

function detailsOf(naming: Naming, entry: JournalEntry): Row[] {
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
    ...(entry.witnesses ?? []).map(({ witness, said }) => ({ label: witness, value: foreign(naming.sentence(said)) })),
    ...(entry.answers ?? []).map(({ label, value }) => ({ label, value: foreign(value) })),
    ...(entry.transaction_hashes ?? []).flatMap((hash) => row('Transaction', hex(hash))),
    ...row('Hash of the signature', hex(entry.signature_hash)),
  ]
}

/** `action` is that of the entry's review, if known. `isSeveral` is set if it was signed as several transactions. */
function timelineItemOf(naming: Naming, entry: JournalEntry, isSeveral: boolean, action?: Json<Action>): TimelineItem {
  const { seq, at, call, card } = entry
  const { title, tone } = headlineOf(entry)
  const sentence = sentenceOf(entry)
  const isBatchCall = call !== undefined && (call > 0 || isSeveral)
  return {
    seq,
    at,
    title: isBatchCall ? `${title} (call ${call + 1})` : title,
    tone,
    sentence: sentence && naming.sentence(sentence),
    facts: factsOf(naming, entry, action),
    details: detailsOf(naming, entry),
    card,
    successor: entry.successor ?? entry.by,
  }
}

const endsUnsigned = ({ event, state }: JournalEntry) =>
  event === 'withheld' || (event === 'transition' && !isOpen(state as State) && !isSigned(state as State))

/** The wallet cannot know what a device did with a request, so such an ending does not say that nothing was signed. */
function afterHandover(item: TimelineItem, { state }: JournalEntry): TimelineItem {
  const caveat = text('It had this request, and may have signed it. This wallet sent and gave out no signature.')
  const title = state === 'expired' ? 'Ended, and no signature was used' : item.title
  return { ...item, title, facts: [...item.facts, ...row('Your device', caveat)] }
}

export function unreadableItem({ seq, at }: JournalEntry): TimelineItem {
  const sentence = `It may be damaged. Export the journal to read it as entry ${seq}.`
  return { seq, at, title: 'This entry cannot be shown', tone: 'caution', sentence, facts: [], details: [] }
}

/** `opening` is what the first entry does not say in itself: what a request asked for, or how a policy changed. */
export function timelineOf(naming: Naming, entries: JournalEntry[], opening: Row[] = []): TimelineItem[] {
  const action = entries.find((entry) => entry.action)?.action
  const isSeveral = entries.some(({ transaction_hashes }) => (transaction_hashes?.length ?? 0) > 1)
  const wasHandedOver = entries.some(({ event }) => event === 'handed_over')
  return entries.map((entry, index) => {
    try {
      const item = timelineItemOf(naming, entry, isSeveral, action)
      if (!entry.event) return unreadableItem(entry)
      if (wasHandedOver && endsUnsigned(entry)) return afterHandover(item, entry)
      return index === 0 ? { ...item, facts: [...opening, ...item.facts] } : item
    } catch {
      return unreadableItem(entry)
    }
  })
}
