import type { Hex, TransactionSerialized } from 'viem'
import { checksumAddress, parseTransaction, recoverTransactionAddress, zeroAddress } from 'viem'
import { bindProposal } from '../chain/bind/bind.ts'
import { askWitnesses, decodeCalls, watchlistOf } from '../chain/bind/context.ts'
import { findDebts } from '../chain/bind/debts.ts'
import { type Block, blockAt, describeLag, nonceAt, requireChainId } from '../chain/rpc/blocks.ts'
import { marketAt } from '../chain/rpc/fees.ts'
import { pooledNonce } from '../chain/rpc/nonces.ts'
import { dataFeeOf } from '../chain/rpc/rollup-fees.ts'
import { outcomesOf, tracedRecordsOf } from '../chain/simulate/consensus.ts'
import { disguised } from '../chain/simulate/disguise.ts'
import { settleRecords } from '../chain/simulate/records/records.ts'
import type { Action } from '../core/action/action.ts'
import { executionOf, planExecution } from '../core/action/execution.ts'
import type { Message } from '../core/action/message.ts'
import type { Notes } from '../core/action/notes.ts'
import { innerGrantsOf } from '../core/decode/limits.ts'
import { outlaysOf, readMessage } from '../core/decode/message.ts'
import type { Payload } from '../core/decode/payload.ts'
import { safeGrantsOf } from '../core/decode/safe-effects.ts'
import type { ApprovalRequest } from '../core/policy/approval-request.ts'
import { verifiedApprovals } from '../core/policy/safeguards.ts'
import { messageFacts } from '../core/policy/verdict.ts'
import { pendingOf } from '../delivery/status.ts'
import { requireConfirmed } from '../keys/confirmed-settings.ts'
import { isUnlocked } from '../keys/lock.ts'
import { nowSeconds } from '../platform/clock.ts'
import { archivedExpiryOf } from '../storage/archived-reviews.ts'
import { type Reader, read } from '../storage/database.ts'
import { getLiveProposal } from '../storage/proposal-progress.ts'
import type { BoundSubject, CardFields, Review } from '../storage/review.ts'
import { reviewsOfHash } from '../storage/review-transitions.ts'
import { usedApprovals } from '../storage/settings/used-approvals.ts'
import { countedBeside, totalOf, unusedAllowances } from '../storage/spending.ts'
import { fetchHead, fetchTokenFacts, latestBlock, type ReviewContext, readWallet } from './context.ts'
import { allowanceUseOf, rulesOf } from './exposure.ts'
import type {
  ActionEffects,
  ChainFacts,
  EffectFacts,
  Effects,
  Facts,
  HistoryFacts,
  LastFacts,
  MessageEffects,
  OwnerFacts,
  Phase,
  RequestFacts,
  UnminedCall,
} from './facts.ts'
import { attempt, readsHead, unknownBlock, unwrap } from './facts.ts'
import { type GuardRequest, readGuard, runGuarded } from './guard/run.ts'
import { askService } from './policy-service.ts'
import { prefetch } from './prefetch.ts'
import { fetchRollupCosts } from './rollup-costs.ts'
import { runSafesOfAction, runSafesOfMessage } from './safes.ts'
import { rememberTime, runAsHashed } from './simulation-time.ts'
import { fetchSupplies, withGains } from './supplies.ts'
import { blockSeen, noteReadings } from './trace.ts'

// All the I/O that the checks depend on. It comes in steps, each of which returns frozen facts, so that a forged request
// reaches no RPC, and one that fails any of checks 1 to 15 does not reach the owner's policy service.

function freeze<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value) || ArrayBuffer.isView(value)) return value
  for (const member of Object.values(Object.freeze(value))) freeze(member)
  return value
}

/** `boundAt` is the head, if the wallet has just bound the subject at it. A stored review is a `BoundRequest` too. */
export type BoundRequest = { subject: BoundSubject; hash: Hex; notes: Notes; boundAt?: Block } & Partial<CardFields> &
  Pick<RequestFacts, 'isProposing'>

export function gatherRequest({ wallet, directory }: ReviewContext, request: BoundRequest, phase: Phase): RequestFacts {
  const { subject, hash, notes, simulation, safeSimulations, dataFee } = request
  const approved = phase === 'approval' ? { simulation, safeSimulations, dataFee } : undefined
  return freeze({
    ...subject,
    ...wallet,
    directory,
    phase,
    hash,
    notes,
    approved,
    isProposing: request.isProposing,
    shownRecords: request.records,
    caps: readsHead(phase) ? (request.caps ?? []) : undefined,
  })
}

async function readHistory(reader: Reader, { scope, hash, kind }: RequestFacts): Promise<HistoryFacts> {
  const [sameHash, archivedExpiry, pending] = await Promise.all([
    reviewsOfHash(reader, scope.requester, hash),
    archivedExpiryOf(reader, scope.requester, hash),
    kind === 'action' ? pendingOf(reader, scope.chainId, scope.account) : [],
  ])
  const earlierExpiry =
    sameHash.find(({ refusal }) => refusal?.reason === 'EXPIRED')?.refusal?.message ?? archivedExpiry
  return { now: nowSeconds(), earlierExpiry, unmined: pending.map(({ delivery }) => delivery) }
}

async function parseUnmined(raw: Hex): Promise<UnminedCall> {
  const { chainId, nonce = 0, to, value = 0n, data = '0x', authorizationList } = parseTransaction(raw)
  const delegate = authorizationList?.[0] && checksumAddress(authorizationList[0].address)
  const from = await recoverTransactionAddress({ serializedTransaction: raw as TransactionSerialized })
  return { from, chainId, nonce, to: checksumAddress(to ?? zeroAddress), value, data, delegate }
}

/** A header is all that this asks for, and nodes keep headers when they prune state. */
export async function fetchPinned({ chain, trace }: ReviewContext, action: Action): Promise<Block> {
  const block = await blockAt(unwrap(chain).network, action.state_block)
  if (!block) throw unknownBlock(action)
  trace.block = blockSeen(block)
  return block
}

export async function gatherChain(context: ReviewContext, facts: RequestFacts, boundAt?: Block): Promise<ChainFacts> {
  const { network } = unwrap(context.chain)
  const rpcChainId = attempt(requireChainId(network))
  const history = () => read((reader) => readHistory(reader, facts))
  if (facts.kind === 'message') return freeze({ ...facts, rpcChainId: await rpcChainId, ...(await history()) })

  const { action, phase, replaces } = facts
  const head = boundAt
    ? Promise.resolve(boundAt)
    : fetchHead(context, action.state_block).then((block) => (phase === 'approval' ? disguised(block) : block))
  const pinned = boundAt ? head : fetchPinned(context, action)
  if (boundAt) {
    context.trace.block = blockSeen(boundAt)
    await rememberTime(action, boundAt)
  } else prefetch(context, action.calls, readsHead(phase) ? head : pinned, phase)
  const answers = await Promise.all([
    attempt(pinned),
    attempt(head),
    attempt(head.then((block) => nonceAt(network, action.account, block))),
    describeLag(network, nowSeconds()),
    head.then((block) => pooledNonce(network, action.account, block)).catch(() => undefined),
  ])
  const blocks = {
    pinned: answers[0],
    head: answers[1],
    nextNonce: answers[2],
    lags: answers[3],
    pooledNonce: answers[4],
  }
  // This is read after the head, since fetching the head settles the transactions that were just mined.
  const { unmined, ...rest } = await history()
  const raws = replaces ? unmined.flatMap(({ transactions }) => transactions.flatMap(({ raw }) => raw ?? [])) : []
  const unminedCalls = await Promise.all(raws.map(parseUnmined))
  return freeze({ ...facts, ...blocks, ...rest, unmined, unminedCalls, rpcChainId: await rpcChainId })
}

type SimulationTerms = Pick<ActionEffects, 'action' | 'replaces' | 'pinned'> &
  Pick<RequestFacts, 'approved'> & { head?: Block; newest?: Block; guarding?: GuardRequest }

/** Reads the state of one block: `head` if that is given, and otherwise the pinned one. `newest` gives the present time. */
async function simulateAction(
  context: ReviewContext,
  { approved, head, newest, guarding, ...terms }: SimulationTerms,
): Promise<ActionEffects> {
  const { action, pinned } = terms
  const block = head ?? pinned
  const chain = unwrap(context.chain)
  const { network } = chain
  const market = attempt(marketAt(network, pinned))
  const present = head ?? { ...pinned, next: (newest ?? pinned).next }
  const guard = guarding && (await readGuard(context, action, guarding, present))
  const execution = executionOf(action, guard)
  const transactions = planExecution(action, execution, pinned)
  const dataFee = attempt(Promise.resolve(approved?.dataFee ?? dataFeeOf(network, transactions, block)))
  const rollupCosts = approved ? undefined : attempt(fetchRollupCosts(network, action.account, transactions, block))
  const readings = await decodeCalls(chain, block, action.account, action.calls, action.nonce)
  noteReadings(context, readings)
  const watchlist = watchlistOf(action, readings)
  // Many tokens log nothing when an allowance is spent, so those that still count against a limit are watched by name.
  const counted = await read((reader) => unusedAllowances(reader, context.wallet.scope, action.send_max))
  const watched = { ...watchlist, grant_max: [...watchlist.grant_max, ...counted] }
  const run = (on: Block) => askWitnesses(chain, { sendable: action, watchlist: watched, block: on })
  const [witnesses, safes] = await Promise.all([
    head ? run(head) : runAsHashed(action, pinned, newest ?? pinned, run),
    terms.replaces ? [] : runSafesOfAction(network, action, readings, present),
  ])
  const guarded =
    execution.kind === 'guarded'
      ? await runGuarded(context, action, execution, { watchlist, block: present })
      : undefined
  const grants = [...watchlist.grant_max, ...innerGrantsOf(readings), ...safeGrantsOf(safes)]
  const supplies = await fetchSupplies(network, grants, async () => block)
  const simulations = outcomesOf(witnesses).flatMap((outcome) => (outcome.ok ? [outcome.simulation] : []))
  const traced = tracedRecordsOf(witnesses)
  const approvedSimulation = approved && (approved.simulation ?? { steps: [] })
  const fees = { dataFee: await dataFee, rollupCosts: await rollupCosts, market: await market }
  return {
    kind: 'action',
    ...terms,
    block,
    chain: network.chain,
    execution,
    guard: guard && { ...guard, run: guarded },
    readings,
    witnesses,
    safes,
    supplies: withGains(supplies, [witnesses, ...safes.map((run) => run.witnesses)]),
    debts: await findDebts(chain.decodeContextAt(block), action.account, readings, simulations),
    records: traced && (await settleRecords(traced, context.directory, chain.decodeContextAt(block))),
    approvedSimulation,
    ...fees,
  }
}

async function decodeMessage(context: ReviewContext, message: Message, payload: Payload): Promise<MessageEffects> {
  const signing = { account: message.account, origin: message.requester, now: nowSeconds() }
  const { decodeContextAt, library, network } = unwrap(context.chain)
  const reading = await readMessage(payload, signing, {
    tokenFacts: (contract) => fetchTokenFacts(context, contract),
    implementationOf: async (call) => decodeContextAt(await latestBlock(context)).implementationOf?.(call),
    library,
  })
  noteReadings(context, [reading])
  const safes = await runSafesOfMessage(network, payload, reading, () => fetchHead(context))
  const grants = [...messageFacts(reading, 0).grants, ...safeGrantsOf(safes)]
  const reported = await fetchSupplies(network, [...grants, ...outlaysOf(reading)], () => latestBlock(context))
  const supplies = withGains(
    reported,
    safes.map((run) => run.witnesses),
  )
  return { kind: 'message', message, payload, reading, safes, supplies }
}

/** Another wallet's request is bound and decoded as if it were this one's. It is never stored, so it cannot be signed. */
async function coapprovedEffects(context: ReviewContext, theirs: ApprovalRequest, ours: Message): Promise<Effects> {
  const { policy_version, expires_at } = ours
  if ('change' in theirs) return { kind: 'policyChange', change: theirs.change }
  if ('message' in theirs) return decodeMessage(context, { ...theirs.message, expires_at }, theirs.payload)
  const head = await fetchHead(context)
  const action = await bindProposal(unwrap(context.chain), head, theirs.proposal, { policy_version, expires_at })
  context.trace.block = blockSeen(head)
  return simulateAction(context, { action, pinned: head })
}

function effectsOf(context: ReviewContext, facts: ChainFacts): Promise<Effects> {
  if (facts.kind === 'message') {
    const { message, payload, cosigns } = facts
    return cosigns ? coapprovedEffects(context, cosigns, message) : decodeMessage(context, message, payload)
  }
  const { action, replaces, approved, guard: terms, caps, draft, phase } = facts
  const head = readsHead(facts.phase) ? unwrap(facts.head) : undefined
  return simulateAction(context, {
    action,
    replaces,
    pinned: unwrap(facts.pinned),
    head,
    newest: unwrap(facts.head),
    guarding: terms && { terms, caps, isSubmitted: !draft && phase === 'card' },
    approved,
  })
}

/** The decoders throw check 10's refusal from here, since what cannot be decoded is not simulated. */
export async function gatherEffects(context: ReviewContext, facts: ChainFacts): Promise<EffectFacts> {
  const effects = await effectsOf(context, facts)
  const deployed = effects.kind === 'action' ? effects.readings.flatMap(({ creates }) => creates ?? []) : []
  const named = deployed.map(({ address, name }) => [address, { source: 'deployment', name }] as const)
  return freeze({ ...facts, effects, directory: new Map([...named, ...facts.directory]), now: nowSeconds() })
}

/** A policy service that does not answer throws POLICY_UNAVAILABLE from here, before any rule is applied. */
export async function gatherPolicy(facts: EffectFacts): Promise<Facts> {
  const { scope, proposal } = facts
  const [{ service }, rules] = [unwrap(facts.policy), rulesOf(facts)]
  const [counted, stored, used] = await read((reader) =>
    Promise.all([
      rules.limits || service ? countedBeside(reader, scope, allowanceUseOf(facts).draws) : [],
      rules.approvers && proposal && reader.objectStore('proposals').get(proposal.id),
      rules.approvers && proposal && usedApprovals(reader),
    ]),
  )
  return freeze({
    ...facts,
    counted,
    serviceDenial: service ? await askService(service.url, facts, totalOf(counted)) : undefined,
    approvals: proposal && stored ? verifiedApprovals(proposal.hash, stored.approvals) : [],
    areApprovalsUsed: Boolean(proposal && used && proposal.hash in used),
  })
}

export async function gatherOwner(
  facts: Facts,
  review: Review,
  passkeyKey: Hex | undefined,
  isDeviceSigned: boolean,
): Promise<OwnerFacts> {
  const head = facts.kind === 'action' ? unwrap(facts.head).number : undefined
  const confirmed =
    passkeyKey && navigator.locks.request('confirmed settings', () => requireConfirmed(passkeyKey, review, head))
  return freeze({
    ...facts,
    passkey: confirmed && (await attempt(confirmed)),
    isUnlocked: await isUnlocked(),
    isDeviceSigned,
  })
}

/** It runs inside a database transaction, so it must make no network call. */
export async function gatherLast(reader: Reader, facts: Facts, review: Review): Promise<LastFacts> {
  const [wallet, history, counted, liveProposal] = await Promise.all([
    readWallet(reader, facts.scope),
    readHistory(reader, facts),
    countedBeside(reader, facts.scope, allowanceUseOf(facts).draws),
    facts.proposal && getLiveProposal(reader, facts.proposal.id),
  ])
  return freeze({ ...facts, ...wallet, ...history, counted, review, liveProposal })
}
