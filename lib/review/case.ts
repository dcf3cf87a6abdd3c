import type { Address } from 'viem'
import type { Action } from '../action/action.ts'
import type { Message } from '../action/message.ts'
import { Refusal } from '../action/refusal.ts'
import { toTransactions } from '../action/transactions.ts'
import { bindProposal } from '../bind/proposal.ts'
import { interestOf, openWorkbench, readCalls, simulate } from '../bind/workbench.ts'
import { blockAt, headOf } from '../chain/blocks.ts'
import { dataFeeOf } from '../chain/fees.ts'
import { openNetwork } from '../chain/network.ts'
import type { Evidence } from '../decode/limits.ts'
import { readMessage } from '../decode/message.ts'
import type { Payload } from '../decode/payload.ts'
import type { Trace } from '../journal/written.ts'
import type { Directory } from '../policy/directory.ts'
import { quorumOf, rulesFor } from '../policy/document.ts'
import { type Petition, particularsOf } from '../policy/petition.ts'
import { loadAcquaintances, loadDirectory } from '../settings/directory.ts'
import { knowledgeOn } from '../settings/lessons.ts'
import { ownEvm } from '../simulate/evm/witness.ts'
import { requireSuccess } from '../simulate/panel.ts'
import { nowSeconds } from '../store/clock.ts'
import { read } from '../store/database.ts'
import { once } from '../store/once.ts'
import type { Review } from '../store/review.ts'
import { lastMinedBlock } from '../track/delivery.ts'
import { refreshPending } from '../track/tracker.ts'
import { takeSnapshot } from './snapshot.ts'
import type { Asker } from './standing.ts'
import { blockSeen, decodersOf, overheard } from './trace.ts'

// What the checks need, each fetched when a check first asks for it, so that the first to fail gives the reason.

export function openSetting(asker: Asker) {
  const { requester, chainId, account } = asker
  const trace: Trace = {}
  const stored = once(() => takeSnapshot(asker))
  const bench = once(async () => {
    const chain = await (await stored()).chain
    if (!chain) throw new Refusal('CHAIN_MISMATCH', `This wallet has no chain ${chainId}.`)
    return overheard(openWorkbench(openNetwork(chain), knowledgeOn(chain), ownEvm), trace)
  })
  const head = once(async () => {
    const { network } = await bench()
    await refreshPending(network.chain, account)
    const block = await headOf(network, nowSeconds(), await read((reader) => lastMinedBlock(reader, chainId, account)))
    trace.head = blockSeen(block)
    return block
  })
  const policy = async () => (await stored()).policy
  const rules = async () => rulesFor(await policy(), requester)
  const directory = once(() => loadDirectory(chainId))
  return { asker, trace, stored, bench, head, policy, rules, directory, acquaintances: once(loadAcquaintances) }
}

export type Setting = ReturnType<typeof openSetting>

export function openActionCase(setting: Setting, review: Review, action: Action) {
  const { bench, head, rules, trace } = setting
  // So it is when the wallet has just bound the action, and then no trip is needed to find the block.
  const isHeadPinned = trace.head?.hash === action.state_block_hash && trace.head.number === action.state_block
  const pinned = once(async () => {
    const block = isHeadPinned ? await head() : await blockAt((await bench()).network, action.state_block)
    trace.block = block && blockSeen(block)
    if (block?.hash === action.state_block_hash) return block
    throw new Refusal(
      'STATE_STALE',
      `The pinned block ${action.state_block} is not on the chain. Bind the action again.`,
    )
  })
  const readings = once(async () => {
    const found = await readCalls(await bench(), await pinned(), action.account, action.calls, action.nonce)
    trace.decoders = decodersOf(found)
    return found
  })
  const consensus = once(async () =>
    simulate(await bench(), {
      sendable: action,
      interest: interestOf(action, await readings()),
      block: await pinned(),
      ...quorumOf(await rules()),
    }),
  )
  const dataFee = once(async () => {
    const [{ network }, block] = await Promise.all([bench(), pinned()])
    return review.dataFee ?? dataFeeOf(network, toTransactions(action, block.baseFee), block)
  })
  const evidence = async (): Promise<Evidence> => ({
    account: action.account,
    readings: await readings(),
    simulation: requireSuccess(await consensus()).simulation,
  })
  const directory = once(async (): Promise<Directory> => {
    const created = (await readings()).flatMap(({ creates }) => creates ?? [])
    const listed = await setting.directory()
    if (created.length === 0) return listed
    return new Map([
      ...created.map(({ address, name }) => [address, { source: 'deployment', name }] as const),
      ...listed,
    ])
  })
  return {
    ...setting,
    directory,
    kind: 'action' as const,
    review,
    bound: action,
    pinned,
    readings,
    consensus,
    evidence,
    dataFee,
  }
}

function openMessageCase(setting: Setting, review: Review, message: Message, payload: Payload) {
  const { bench, head, trace } = setting
  // Most messages need nothing of the chain, so its head is asked for only with a token's facts.
  const tokenFacts = async (contract: Address) => (await bench()).decodeContextAt(await head()).tokenFacts(contract)
  const reading = once(async () => {
    const signer = { account: message.account, origin: message.requester, now: nowSeconds() }
    const found = await readMessage(payload, signer, { tokenFacts, knowledge: (await bench()).knowledge })
    trace.decoders = decodersOf([found])
    return found
  })
  return { ...setting, kind: 'message' as const, review, bound: message, payload, reading }
}

export type ActionCase = ReturnType<typeof openActionCase>
export type MessageCase = ReturnType<typeof openMessageCase>

/** What another wallet would sign, as a case of this one's. It is never stored, so it cannot be signed here. */
async function openPetition(
  setting: Setting,
  review: Review,
  { policy_version, expires_at }: Message,
  petition: Petition,
) {
  if ('change' in petition) return undefined
  const { account } = particularsOf(petition)
  const theirs = { ...setting, asker: { ...setting.asker, account } }
  if ('message' in petition) {
    return openMessageCase(theirs, { ...review, account }, { ...petition.message, expires_at }, petition.payload)
  }
  const [bench, head] = [await setting.bench(), await setting.head()]
  const action = await bindProposal(bench, head, petition.proposal, { policy_version, expires_at })
  return openActionCase(theirs, { ...review, account, subject: { kind: 'action', action } }, action)
}

function openCoapprovalCase(signing: MessageCase, petition: Petition) {
  const { reading: _, ...rest } = signing
  const inner = once(() => openPetition(signing, signing.review, signing.bound, petition))
  return { ...rest, kind: 'coapproval' as const, petition, inner }
}

export type CoapprovalCase = ReturnType<typeof openCoapprovalCase>
export type Case = ActionCase | MessageCase | CoapprovalCase

export function openCase(review: Review, setting = openSetting(review)): Case {
  const { subject } = review
  if (subject.kind === 'action' && subject.action) return openActionCase(setting, review, subject.action)
  if (subject.kind === 'message' && subject.message && subject.payload) {
    const signing = openMessageCase(setting, review, subject.message, subject.payload)
    return subject.cosigns ? openCoapprovalCase(signing, subject.cosigns) : signing
  }
  throw new Error('The review is not bound.')
}
