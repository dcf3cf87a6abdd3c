import { type Hex, keccak256, numberToHex, stringToHex } from 'viem'
import type { DraftCall } from '../../../chain/bind/draft.ts'
import { openNetwork } from '../../../chain/rpc/network.ts'
import { minedReceipt } from '../../../chain/rpc/receipts.ts'
import { maxCalls } from '../../../core/action/action.ts'
import { canBeGuarded } from '../../../core/action/execution.ts'
import { parse, quote } from '../../../core/action/parse.ts'
import { address, chainId, listOf } from '../../../core/action/primitives.ts'
import { codes, RpcError } from '../../../core/action/rpc-error.ts'
import { isSigned } from '../../../core/action/states.ts'
import { z } from '../../../core/action/zod.ts'
import { outcomeOnChain, winnerOver } from '../../../delivery/fate.ts'
import { hurry } from '../../../delivery/tracker.ts'
import { openWindow } from '../../../platform/windows.ts'
import { isAtomic } from '../../../signing/guard/atomic.ts'
import { unrecordedEndingOf } from '../../../signing/unrecorded.ts'
import { archivedSignatureOf } from '../../../storage/archived-reviews.ts'
import { read } from '../../../storage/database.ts'
import { getLiveProposal } from '../../../storage/proposal-progress.ts'
import { isUndecided, type Review } from '../../../storage/review.ts'
import { reviewsOfIntent } from '../../../storage/review-transitions.ts'
import type { ArchivedReview } from '../../../storage/schema.ts'
import { findChain, listChains } from '../../../storage/settings/chains.ts'
import { type GuardScope, hasGuard } from '../../../storage/settings/guards.ts'
import { signerKindOf } from '../../../storage/vault.ts'
import { accountFor, type Caller, type Method, method, requestReview } from '../caller.ts'
import { callFields, optional, toDraftCall } from './transactions.ts'

// The methods of EIP-5792. A bundle becomes one action, whose calls are one transaction only under the guard.

const capabilities = optional(z.record(z.string(), z.unknown()))
const bundleId = z.string().min(1).max(8194)
const calls = listOf(z.object({ ...callFields, capabilities }), 1, maxCalls)

const bundle = z.object({
  id: optional(bundleId),
  from: optional(address),
  chainId: optional(chainId),
  atomicRequired: optional(z.boolean()),
  calls: z.unknown(),
  capabilities,
})

const isOptional = (capability: unknown) => z.object({ optional: z.literal(true) }).safeParse(capability).success

function requireNoCapability(wanted: z.output<typeof capabilities>[]): void {
  const [name] = wanted.flatMap((each) => Object.entries(each ?? {})).find(([, value]) => !isOptional(value)) ?? []
  if (name === undefined) return
  throw new RpcError(codes.unsupportedCapability, `Countersign does not support the capability ${quote(name)}.`)
}

/** The guard's setting can outlast an account's key, but nothing is sent for a watched account, atomically or not. */
const isGuarded = (scope: GuardScope) =>
  read(async (reader) => (await hasGuard(reader, scope)) && (await signerKindOf(reader, scope.account)) !== 'watch')

/** It refuses whatever `wallet_getCapabilities` did not offer, even a single call. */
async function requireAtomicSupport(scope: GuardScope, drafted: DraftCall[]): Promise<void> {
  const refuse = (cause: string) => new RpcError(codes.atomicityUnsupported, `These calls cannot be atomic: ${cause}`)
  if (drafted.length > 1 && !canBeGuarded(drafted))
    throw refuse('one of them deploys a contract. Send that one by itself.')
  if (!(await isGuarded(scope)))
    throw refuse(`the account's owner has not turned the guard on for chain ${scope.chainId}.`)
}

const intentOf = (id: string) => `calls:${keccak256(stringToHex(id))}`

const reviewsOf = ({ requester }: Caller, id: string) =>
  read((reader) => reviewsOfIntent(reader, requester, intentOf(id)))

const archivedBundle = ({ requester }: Caller, id: string) =>
  read((reader) => archivedSignatureOf(reader, requester, intentOf(id)))

async function findBundle(caller: Caller, id: string): Promise<Review> {
  const reviews = (await reviewsOf(caller, id)).sort((a, b) => b.createdAt - a.createdAt)
  const found = reviews.find(({ state }) => isSigned(state)) ?? reviews.find(isUndecided) ?? reviews[0]
  if (!found) throw new RpcError(codes.unknownBundle, `This site has sent no calls with the id ${quote(id)}.`)
  return found
}

type MinedCall = { hash: Hex; succeeded?: boolean; block?: number }

/** Includes a call that was sped up, and so was mined under the hash of its replacement. */
async function minedCallsOf(found: Review): Promise<MinedCall[]> {
  if (!found.delivery) return []
  const winner = await read((reader) => winnerOver(reader, found))
  const own = found.delivery.transactions.flatMap(({ hash, receipt }) =>
    receipt ? { hash, succeeded: receipt.status, block: receipt.blockNumber } : [],
  )
  return winner?.isSameCall ? [...own, winner] : own
}

async function statusCodeOf(found: Review, mined: MinedCall[]): Promise<number> {
  if (await unrecordedEndingOf(found.id)) return 400
  const succeeded = mined.filter((call) => call.succeeded).length
  if (succeeded === found.delivery?.transactions.length) return 200
  if (isUndecided(found) || found.state === 'signed' || found.state === 'submitted') return 100
  const { deferredTo } = found
  if (deferredTo && (await read((reader) => getLiveProposal(reader, deferredTo)))) return 100
  // A site acts on every other code as final, so a call that was or may still be mined, to an unknown result, is pending.
  if (found.delivery && (await read((reader) => outcomeOnChain(reader, found))).fate === 'unknown') return 100
  if (mined.length === 0) return 400
  return succeeded > 0 ? 600 : 500
}

/** Of a bundle that reverted part of the way, only the calls that were made are still known. */
function archivedProgress({ outcome, reason }: ArchivedReview): { status: number; mined: MinedCall[] } {
  const { fate = 'no', made = [], sent = [], winner } = outcome ?? {}
  if (fate !== 'no') {
    return { status: fate === 'yes' ? 200 : fate === 'partly' ? 600 : 100, mined: made.map((hash) => ({ hash })) }
  }
  const reverted = winner?.isSameCall ? [winner.hash] : reason === 'REVERTED' ? sent.slice(0, 1) : []
  return { status: reverted.length > 0 ? 500 : 400, mined: reverted.map((hash) => ({ hash })) }
}

async function progressOf(caller: Caller, id: string) {
  accountFor(caller)
  const archived = await archivedBundle(caller, id)
  if (archived) return { chainId: archived.chainId, atomic: archived.isAtomic === true, ...archivedProgress(archived) }
  const found = await findBundle(caller, id)
  if (found.duty) hurry(found.account)
  const mined = await minedCallsOf(found)
  return { chainId: found.chainId, atomic: isAtomic(found), status: await statusCodeOf(found, mined), mined }
}

async function receiptsOf(chainId: number, mined: MinedCall[]) {
  const chain = await read((reader) => findChain(reader, chainId))
  if (!chain) return []
  const network = openNetwork(chain, 'site')
  const receipts = await Promise.all(mined.map(({ hash, block }) => minedReceipt(network, hash, block)))
  return receipts.flatMap((receipt, index) => {
    if (!receipt) return []
    return {
      logs: receipt.logs,
      blockHash: receipt.blockHash,
      transactionHash: mined[index]?.hash,
      status: receipt.status ? '0x1' : '0x0',
      blockNumber: numberToHex(receipt.blockNumber),
      gasUsed: numberToHex(receipt.gasUsed),
    }
  })
}

export const bundleMethods: Record<string, Method> = {
  wallet_sendCalls: method(z.tuple([bundle], z.unknown()), async (caller, [sent]) => {
    const { from, chainId = caller.chain.id, id = keccak256(stringToHex(caller.callId)) } = sent
    const account = accountFor(caller, from)
    if (Array.isArray(sent.calls) && sent.calls.length > maxCalls) {
      throw new RpcError(codes.bundleTooLarge, `params[0].calls: must hold at most ${maxCalls} calls`)
    }
    const parsed = parse(calls, sent.calls, 'params[0].calls')
    requireNoCapability([sent.capabilities, ...parsed.map((call) => call.capabilities)])
    if (!(await read((reader) => findChain(reader, chainId)))) {
      throw new RpcError(codes.unsupportedChain, `This wallet has no chain ${chainId}.`)
    }
    const earlier = await reviewsOf(caller, id)
    const isRepeat = earlier.some(({ requests }) => requests.includes(caller.callId))
    const isTaken =
      earlier.some((each) => isUndecided(each) || isSigned(each.state)) || (await archivedBundle(caller, id))
    if (!isRepeat && isTaken) {
      throw new RpcError(codes.duplicateId, `This site has already sent calls with the id ${quote(id)}.`)
    }
    const draft = { calls: parsed.map(toDraftCall), ...(sent.atomicRequired && { isAtomic: true }) }
    if (draft.isAtomic && !isRepeat) await requireAtomicSupport({ chainId, account }, draft.calls)
    await requestReview(caller, { kind: 'action', draft }, { account, chainId, intentId: intentOf(id) })
    return { id }
  }),

  wallet_getCallsStatus: method(z.tuple([bundleId]), async (caller, [id]) => {
    const { chainId, atomic, status, mined } = await progressOf(caller, id)
    const about = { version: '2.0.0', id, chainId: numberToHex(chainId), atomic }
    return { ...about, status, receipts: await receiptsOf(chainId, mined) }
  }),

  wallet_showCallsStatus: method(z.tuple([bundleId]), async (caller, [id]) => {
    await progressOf(caller, id)
    await openWindow('activity', '/popup.html#activity', true)
  }),

  wallet_getCapabilities: method(
    z.tuple([optional(address), optional(listOf(chainId, 0, 256))]),
    async (caller, [named, wanted]) => {
      const account = accountFor(caller, named)
      const chains = (caller.chains ?? (await read(listChains))).filter(({ id }) => wanted?.includes(id) ?? true)
      const offers = chains.map(async ({ id: chainId }) => {
        const status = (await isGuarded({ chainId, account })) ? 'supported' : 'unsupported'
        return [numberToHex(chainId), { atomic: { status } }]
      })
      return Object.fromEntries(await Promise.all(offers))
    },
  ),
}
