import type { Address } from 'viem'
import type { Draft } from '../chain/bind/draft.ts'
import { chooseFees } from '../chain/bind/fees.ts'
import type { Block } from '../chain/rpc/blocks.ts'
import { type Chain, familyOf } from '../chain/rpc/chain.ts'
import type { Market } from '../chain/rpc/fees.ts'
import { consensusOf, requireSuccess, type WitnessAnswer } from '../chain/simulate/consensus.ts'
import type { Grant } from '../core/action/action.ts'
import { type Asset, contractOf } from '../core/action/asset.ts'
import { debtCapsOf } from '../core/action/bounds.ts'
import { isDeviceKind } from '../core/action/device.ts'
import { maxFeeUnder } from '../core/action/execution.ts'
import { hashAction, hashMessage } from '../core/action/hash.ts'
import type { Message } from '../core/action/message.ts'
import type { PolicyChange } from '../core/action/proposal.ts'
import { sum } from '../core/action/simulation.ts'
import { actionCard } from '../core/card/action-card.ts'
import { withAdjustments } from '../core/card/adjustments.ts'
import { noteRows } from '../core/card/breakdown.ts'
import { coapprovalCard, looseningCardBody } from '../core/card/coapproval.ts'
import { asWatchOnly, withDevice } from '../core/card/device.ts'
import { recipientsOf } from '../core/card/flows.ts'
import type { GuardShown } from '../core/card/guard.ts'
import { messageCard } from '../core/card/message-card.ts'
import type { Card, FeeLevel } from '../core/card/model.ts'
import type { CardContext } from '../core/card/parties.ts'
import { ofProposal, withSafeguards } from '../core/card/proposal.ts'
import { withReferences } from '../core/card/references.ts'
import { actionTerms, messageTerms } from '../core/card/terms.ts'
import { addressValue } from '../core/card/values.ts'
import { isDeployment } from '../core/decode/deployment.ts'
import { limitsOfKind } from '../core/decode/limits.ts'
import { payloadChainId } from '../core/decode/payload.ts'
import { paymentsIn } from '../core/decode/payments.ts'
import { beneficiariesOf, flatten, type Reading } from '../core/decode/reading.ts'
import type { SafeEffects } from '../core/decode/safe-effects.ts'
import type { ApprovalRequest } from '../core/policy/approval-request.ts'
import { readPolicyFile } from '../core/policy/file.ts'
import { misusedPayees } from '../core/policy/verdict.ts'
import { payloadOf } from '../keys/payload.ts'
import type { CardFields } from '../storage/review.ts'
import { loadKnownAddresses } from '../storage/settings/directory.ts'
import { changesBetween } from '../storage/settings/policy-assets.ts'
import { fetchTokenFacts, type ReviewContext } from './context.ts'
import { countedApprovals, evidenceOf, exposureOf, needsPasskey } from './exposure.ts'
import { type ActionEffects, type Facts, type MessageEffects, unwrap } from './facts.ts'

// Looks up the names that a card needs, and has core/card/ draw it from the facts that passed the checks.

export function assetsIn(readings: Reading[]): Asset[] {
  return readings
    .flatMap(flatten)
    .flatMap(({ fields, limits }) => [
      ...fields.flatMap(({ value }) => ('asset' in value ? [value.asset] : [])),
      ...limits.map(({ asset }) => asset),
    ])
}

/** What the contracts that no bundled list knows say of themselves. */
export function fetchUnlistedTokens(context: ReviewContext, assets: Asset[], spenders: Address[], block?: Block) {
  const contracts = new Set([...assets.flatMap((asset) => contractOf(asset) ?? []), ...spenders])
  const unlisted = [...contracts].filter((contract) => !context.directory.get(contract)?.token)
  return Promise.all(unlisted.map(async (each) => [each, await fetchTokenFacts(context, each, block)] as const))
}

export async function lookUpNames(context: ReviewContext, assets: Asset[], spenders: Address[], block?: Block) {
  const [tokens, known] = await Promise.all([
    fetchUnlistedTokens(context, assets, spenders, block),
    loadKnownAddresses(),
  ])
  context.trace.tokens = Object.fromEntries(tokens)
  const { name, currency } = unwrap(context.chain).network.chain
  return {
    chain: name,
    currency,
    directory: context.directory,
    tokens: new Map(tokens),
    ...known,
  } satisfies CardContext
}

function feeChoices(market: Market, draft: Draft) {
  const at = (feeLevel: FeeLevel) => chooseFees(market, { ...draft, fees: undefined, feeLevel })
  const current = draft.fees ? undefined : (draft.feeLevel ?? 'normal')
  return { current, fees: { slow: at('slow'), normal: at('normal'), fast: at('fast') } }
}

const raisedAllowances = (grants: Grant[]) =>
  grants.filter(({ amount }) => amount > 0n).map(({ asset, spender }) => ({ asset, spender }))

const assetsOfSafes = (safes: SafeEffects[]) =>
  safes
    .flatMap(({ simulation }) => simulation?.steps ?? [])
    .flatMap(({ movements, grants }) => [...movements, ...grants].map(({ asset }) => asset))

/** What the approval compares each Safe's new simulation with. */
function shownOfSafes(safes: SafeEffects[]): Pick<CardFields, 'safeSimulations'> {
  const shown = safes.flatMap(({ safe, simulation }) => (simulation ? [[safe, simulation] as const] : []))
  return shown.length > 0 ? { safeSimulations: Object.fromEntries(shown) } : {}
}

const gasOf = (chain: Chain, answers: WitnessAnswer[]) =>
  sum(requireSuccess(consensusOf(chain, answers)).results.map(({ gasUsed }) => gasUsed))

/** A simulation leaves out the gas of an authorisation, and the gas that Arbitrum charges for posting to Ethereum. */
function chargedGasOf({ chain, execution, guard, witnesses }: ActionEffects): bigint | undefined {
  if (execution.kind === 'delegation' || familyOf(chain.id) === 'arbitrum') return undefined
  return gasOf(chain, guard?.run?.witnesses ?? witnesses)
}

function shownOfGuard({ guard, chain, witnesses }: ActionEffects): GuardShown | undefined {
  if (!guard) return undefined
  const extraGas = guard.run && gasOf(chain, guard.run.witnesses) - gasOf(chain, witnesses)
  return { terms: { ...guard.terms, gaps: guard.gaps }, delegation: guard.state?.delegation, extraGas }
}

async function drawAction(context: ReviewContext, facts: Facts, effects: ActionEffects): Promise<CardFields> {
  const { action, execution, replaces, block, safes, supplies } = effects
  const evidence = evidenceOf(effects)
  const { readings, simulation } = evidence
  const grants = raisedAllowances([...action.grant_max, ...limitsOfKind(readings, 'grant')])
  const spenders = grants.map(({ spender }) => spender)
  const moved = [...action.send_max, ...action.receive_min, ...grants, ...simulation.steps.flatMap((s) => s.movements)]
  const measured = [...moved, ...(evidence.checks ?? [])].map(({ asset }) => asset)
  const assets = [...assetsIn(readings), ...assetsOfSafes(safes), ...measured]
  const known = await lookUpNames(context, assets, spenders, block)
  const names = { ...known, directory: facts.directory, supplies, isForApprover: facts.kind === 'message' }
  const [market, dataFee] = [unwrap(effects.market), unwrap(effects.dataFee)]
  const draft = facts.kind === 'action' ? facts.draft : undefined
  const card = actionCard(names, {
    action,
    execution,
    guard: shownOfGuard(effects),
    // A delegation uses up nonces, so a request that names its own could not follow it.
    mayAwaitGuard: !effects.guard && draft?.nonce === undefined && block.baseFee !== undefined,
    reviewHash: hashAction(action),
    evidence,
    notes: facts.notes,
    witnesses: consensusOf(effects.chain, effects.witnesses),
    safes,
    market,
    gasUsed: chargedGasOf(effects),
    dataFee,
    rollupFees: effects.rollupCosts && unwrap(effects.rollupCosts)?.fees,
    editable: draft && feeChoices(market, draft),
    replaces,
  })
  // Anyone can be sent nothing, so a payment of zero does not make its payee a known address.
  const paid = recipientsOf(action, evidence).filter((payee) =>
    action.receive_min.some(({ recipient, amount }) => recipient === payee && amount > 0n),
  )
  const called = action.calls.filter((call) => call.method !== '' && !isDeployment(call))
  const parties = [...paid, ...spenders, ...called.map(({ target }) => target)]
  const debt_max = debtCapsOf(effects.debts, action.account, simulation)
  const creates = readings.map((reading) => reading.creates)
  return {
    card,
    terms: actionTerms(names, action, evidence, maxFeeUnder(action, execution)),
    grants,
    parties,
    payments: paymentsIn(action.account, readings, facts.notes),
    creates,
    simulation,
    records: effects.records,
    debt_max,
    dataFee,
    ...(effects.guard && { caps: effects.guard.caps }),
    ...shownOfSafes(safes),
  }
}

async function drawMessage(context: ReviewContext, facts: Facts, effects: MessageEffects): Promise<CardFields> {
  const { message, payload, reading, safes, supplies } = effects
  const grants = raisedAllowances(limitsOfKind([reading], 'grant'))
  const spenders = grants.map(({ spender }) => spender)
  const names = {
    ...(await lookUpNames(context, [...assetsIn([reading]), ...assetsOfSafes(safes)], spenders)),
    supplies,
    units: reading.units,
    isForApprover: facts.kind === 'message' && facts.cosigns !== undefined,
  }
  const [first] = safes
  const run = first && { safes, block: first.block, witnesses: consensusOf(first.chain, first.witnesses) }
  const card = messageCard(names, message, hashMessage(message), reading, payloadChainId(payload), run)
  const payments = paymentsIn(message.account, [reading], facts.notes)
  return {
    card: { ...card, rows: withReferences(names, card.rows, payments), notes: noteRows(facts.notes) },
    ...shownOfSafes(safes),
    terms: messageTerms(names, message, reading),
    grants,
    payments,
    parties: beneficiariesOf(reading).flatMap(({ role, address }) => (role === 'unknown' ? [] : [address])),
  }
}

/** The card of the effects alone, which says nothing of a proposal, approvers or a passkey. */
export function drawEffects(context: ReviewContext, facts: Facts): Promise<CardFields> {
  const { effects } = facts
  if (effects.kind === 'policyChange') throw new Error('A change of policy is drawn only for its approver.')
  // A payee that is called or granted to is drawn as the stranger that it then is, with a stranger's warnings.
  const directory = new Map(facts.directory)
  for (const payee of misusedPayees(exposureOf(effects, facts.now), directory))
    if (!directory.get(payee)?.token) directory.delete(payee)
  return effects.kind === 'action'
    ? drawAction(context, { ...facts, directory }, effects)
    : drawMessage({ ...context, directory }, facts, effects)
}

async function drawPolicyChange({ before, after }: PolicyChange) {
  return { card: looseningCardBody(await changesBetween(readPolicyFile(before), readPolicyFile(after))), terms: [] }
}

/** It leaves out the parties and the grants, which are the other wallet's and must not become known addresses here. */
async function drawCoapproval(context: ReviewContext, facts: Facts, message: Message, request: ApprovalRequest) {
  const { effects, notes, hash: reviewHash } = facts
  const names = await lookUpNames(context, [], [])
  const records = effects.kind === 'action' ? effects.records : undefined
  const drawn = await (effects.kind === 'policyChange' ? drawPolicyChange(effects.change) : drawEffects(context, facts))
  return {
    card: coapprovalCard(names, { request, message, reviewHash, notes, shown: drawn.card }),
    terms: drawn.terms,
    records,
  }
}

function withSigner(card: Card, facts: Facts, { caps }: CardFields): Card {
  const kind = facts.signer?.kind
  if (kind === 'watch') return asWatchOnly(card)
  if (!isDeviceKind(kind)) return card
  const pinned = facts.kind === 'action' ? unwrap(facts.pinned) : undefined
  return withDevice(card, kind, payloadOf({ subject: facts, hash: facts.hash, caps }, pinned))
}

export async function drawCard(context: ReviewContext, facts: Facts): Promise<CardFields> {
  const drawn = await (facts.kind === 'message' && facts.cosigns
    ? drawCoapproval(context, facts, facts.message, facts.cosigns)
    : drawEffects(context, facts))
  const isGuarded = facts.effects.kind === 'action' && facts.effects.execution.kind === 'guarded'
  const adjusted =
    facts.kind === 'action' && facts.draft
      ? withAdjustments(drawn.card, facts.draft, facts.action, isGuarded)
      : drawn.card
  const card = facts.proposal ? ofProposal(adjusted, facts.proposal) : adjusted
  const approvers = countedApprovals(facts).map(({ approver }) => addressValue(facts, approver))
  return { ...drawn, card: withSigner(withSafeguards(card, approvers, needsPasskey(facts)), facts, drawn) }
}
