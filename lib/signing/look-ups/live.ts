import { type Address, type Hex, toFunctionSelector } from 'viem'
import { hasDevelopmentId } from '../../chain/rpc/chain.ts'
import { isDevelopmentNode } from '../../chain/rpc/development.ts'
import type { Network } from '../../chain/rpc/network.ts'
import type { Implementation, LookUpResult } from '../../core/decode/reading.ts'
import type { Directory } from '../../core/policy/directory.ts'
import { now } from '../../platform/clock.ts'
import { read } from '../../storage/database.ts'
import type { LookUpAnswer } from '../../storage/look-up-cache.ts'
import { isPublicServer, lookUpSettings } from '../../storage/settings/look-ups.ts'
import { ownAddresses } from '../../storage/settings/policy.ts'
import { type Asker, aboutContract, aboutSelector, cachedAnswer, fetchAnswer, type Question } from './answers.ts'
import { LookUpFailure, tooSlow } from './sourcify.ts'

// The look-ups of one pass over one request: whether the server may be asked, and how long it is waited for.

const patience = { eachMs: 5000, totalMs: 10_000, requests: 20 }

/** A request that is no longer waited for still runs to its end, so its answer is there when the site asks again. */
function patiently(asker: Asker): (question: Question) => Promise<LookUpAnswer> {
  let [requests, waitedMs, countedUntil] = [0, 0, 0]
  return async (question) => {
    const cached = await cachedAnswer(question, asker)
    if (cached) return cached
    if (waitedMs >= patience.totalMs) throw tooSlow()
    if (++requests > patience.requests) throw new LookUpFailure(`This needs over ${patience.requests} look-ups.`)
    const start = now()
    const { promise, resolve, reject } = Promise.withResolvers<LookUpAnswer>()
    const timer = setTimeout(() => reject(tooSlow()), Math.min(patience.eachMs, patience.totalMs - waitedMs))
    fetchAnswer(question, asker).then(resolve, reject)
    return promise.finally(() => {
      clearTimeout(timer)
      // The calls of a batch wait side by side, and that time counts once.
      waitedMs += now() - Math.max(start, countedUntil)
      countedUntil = now()
    })
  }
}

/** A contract that the owner deployed leads to the account as surely as the account's own address does. */
const isOwners = async (address: Address, directory: Directory) =>
  directory.get(address)?.source === 'deployment' || (await read(ownAddresses)).includes(address)

function resultOf({ name, functions }: LookUpAnswer, selector: Hex, isOfContract: boolean): LookUpResult {
  const source = isOfContract
    ? ({ source: `Sourcify's verified ABI of ${name}`, voucher: 'verifiedAbi' } as const)
    : ({ source: "Sourcify's signature database", voucher: 'selectorLookUp' } as const)
  const items = functions.filter((item) => toFunctionSelector(item) === selector)
  return { functions: items.map((item) => ({ item, ...source })) }
}

/** Damaged preferences allow nothing. */
const settings = () => read(lookUpSettings).catch(() => undefined)

export type LookUpScope = Asker & { network: Network; directory: Directory }

export function liveLookUps({ network, directory, ...asker }: LookUpScope) {
  const { chain } = network
  const answerTo = patiently(asker)
  const isPrivateChain = async () => hasDevelopmentId(chain) || isDevelopmentNode(network)
  return {
    isAllowed: async () => (await settings())?.isAllowed === true,
    /** Without an implementation, it asks about the selector alone. The owner's switch is read anew each time. */
    async lookUp(selector: Hex, implementation?: Implementation): Promise<LookUpResult> {
      const { server, isAllowed } = (await settings()) ?? {}
      if (!server || isAllowed === false) return { functions: [] }
      if (isPublicServer(server) && (await isPrivateChain())) return { functions: [] }
      if (!isAllowed) return { functions: [], needsConsent: true }
      if (implementation && (await isOwners(implementation.address, directory))) return { functions: [] }
      try {
        const question = implementation
          ? aboutContract(server, chain.id, implementation)
          : aboutSelector(server, selector)
        return resultOf(await answerTo(question), selector, Boolean(implementation))
      } catch (error) {
        if (error instanceof LookUpFailure) return { functions: [], failure: error.message }
        throw error
      }
    },
    /** The errors of a contract that has been looked up. It asks no server. */
    async errorsOf(implementation: Implementation) {
      const { server, isAllowed } = (await settings()) ?? {}
      if (!server || !isAllowed) return []
      return (await cachedAnswer(aboutContract(server, chain.id, implementation), asker))?.errors ?? []
    },
  }
}
