import { keccak256, numberToHex, stringToHex } from 'viem'
import { maxCalls } from '../../action/action.ts'
import { parse, quote } from '../../action/parse.ts'
import { address, chainId, listOf } from '../../action/primitives.ts'
import { codes, RpcError } from '../../action/rpc-error.ts'
import { isSigned } from '../../action/states.ts'
import { z } from '../../action/zod.ts'
import { openNetwork } from '../../chain/network.ts'
import { receiptOf } from '../../chain/receipts.ts'
import { voided } from '../../prompts/queue.ts'
import { openWindow } from '../../prompts/windows.ts'
import { replacementOf } from '../../review/outcome.ts'
import { findChain, listChains } from '../../settings/chains.ts'
import { read } from '../../store/database.ts'
import { actionOf, isUndecided, type Review, type SignedTransaction } from '../../store/review.ts'
import { accountFor, type Caller, type Method, method, review } from '../caller.ts'
import { callFields, optional, toDraftCall } from './transactions.ts'

// EIP-5792. A bundle is an action: its calls are separate transactions, so it is never atomic.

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

const intentOf = (id: string) => `calls:${keccak256(stringToHex(id))}`

const reviewsOf = ({ requester }: Caller, id: string) =>
  read((reader) =>
    reader
      .objectStore('reviews')
      .index('intent')
      .getAll([requester, intentOf(id)]),
  )

async function findBundle(caller: Caller, id: string): Promise<Review> {
  accountFor(caller)
  const reviews = (await reviewsOf(caller, id)).sort((a, b) => b.createdAt - a.createdAt)
  const found = reviews.find(({ state }) => isSigned(state)) ?? reviews.find(isUndecided) ?? reviews[0]
  if (!found) throw new RpcError(codes.unknownBundle, `This site has sent no calls with the id ${quote(id)}.`)
  return found
}

/** A call that the owner sped up was mined all the same, under another hash. */
async function minedCallsOf(found: Review): Promise<SignedTransaction[]> {
  const replacement = await read((reader) => replacementOf(reader, found))
  const reviews = replacement && !replacement.cancels ? [found, replacement.review] : [found]
  return reviews.flatMap(({ delivery }) => delivery?.transactions ?? []).filter(({ receipt }) => receipt)
}

async function statusOf(found: Review, mined: SignedTransaction[]): Promise<number> {
  if ((await voided.get())[found.id]) return 400
  const succeeded = mined.filter(({ receipt }) => receipt?.status).length
  if (succeeded === actionOf(found)?.calls.length) return 200
  if (isUndecided(found) || found.state === 'signed' || found.state === 'submitted') return 100
  if (mined.length === 0) return 400
  return succeeded > 0 ? 600 : 500
}

async function receiptsOf(chainId: number, mined: SignedTransaction[]) {
  const chain = await read((reader) => findChain(reader, chainId))
  if (!chain) return []
  const network = openNetwork(chain)
  const receipts = await Promise.all(mined.map(({ hash }) => receiptOf(network, hash)))
  return receipts.flatMap((receipt, index) => {
    if (!receipt) return []
    const { logs, status, blockHash, blockNumber, gasUsed } = receipt
    const numbers = {
      status: status ? '0x1' : '0x0',
      blockNumber: numberToHex(blockNumber),
      gasUsed: numberToHex(gasUsed),
    }
    return [{ logs, blockHash, transactionHash: mined[index]?.hash, ...numbers }]
  })
}

export const bundleMethods: Record<string, Method> = {
  wallet_sendCalls: method(z.tuple([bundle], z.unknown()), async (caller, [asked]) => {
    const { from: account, chainId = caller.chain.id, id = keccak256(stringToHex(caller.request)) } = asked
    accountFor(caller, account)
    if (Array.isArray(asked.calls) && asked.calls.length > maxCalls) {
      throw new RpcError(codes.bundleTooLarge, `params[0].calls: must hold at most ${maxCalls} calls`)
    }
    const parsed = parse(calls, asked.calls, 'params[0].calls')
    requireNoCapability([asked.capabilities, ...parsed.map((call) => call.capabilities)])
    if (asked.atomicRequired) {
      throw new RpcError(
        codes.atomicityUnsupported,
        'Countersign sends calls one by one, so it cannot make them atomic.',
      )
    }
    if (!(await read((reader) => findChain(reader, chainId)))) {
      throw new RpcError(codes.unsupportedChain, `This wallet has no chain ${chainId}.`)
    }
    const earlier = await reviewsOf(caller, id)
    const isRepeat = earlier.some(({ requests }) => requests.includes(caller.request))
    if (!isRepeat && earlier.some((each) => isUndecided(each) || isSigned(each.state))) {
      throw new RpcError(codes.duplicateId, `This site has already sent calls with the id ${quote(id)}.`)
    }
    const draft = { calls: parsed.map(toDraftCall) }
    await review(caller, { kind: 'action', draft }, { account, chainId, intentId: intentOf(id) })
    return { id }
  }),

  wallet_getCallsStatus: method(z.tuple([bundleId]), async (caller, [id]) => {
    const found = await findBundle(caller, id)
    const about = { version: '2.0.0', id, chainId: numberToHex(found.chainId), atomic: false }
    const mined = await minedCallsOf(found)
    return { ...about, status: await statusOf(found, mined), receipts: await receiptsOf(found.chainId, mined) }
  }),

  wallet_showCallsStatus: method(z.tuple([bundleId]), async (caller, [id]) => {
    await findBundle(caller, id)
    await openWindow('activity', '/popup.html#activity', true)
  }),

  wallet_getCapabilities: method(
    z.tuple([optional(address), optional(listOf(chainId, 0, 256))]),
    async (caller, [account, wanted]) => {
      accountFor(caller, account)
      const chains = (caller.chains ?? (await read(listChains))).filter(({ id }) => wanted?.includes(id) ?? true)
      return Object.fromEntries(chains.map(({ id }) => [numberToHex(id), { atomic: { status: 'unsupported' } }]))
    },
  ),
}
