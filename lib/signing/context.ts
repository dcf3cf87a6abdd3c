import type { Address, Hex } from 'viem'
import { type ChainContext, openChainContext } from '../chain/bind/context.ts'
import { type Block, headOf, nextBlockTime, sharedBlock } from '../chain/rpc/blocks.ts'
import type { Priority } from '../chain/rpc/budget.ts'
import { openNetwork } from '../chain/rpc/network.ts'
import { pooledNonce } from '../chain/rpc/nonces.ts'
import { steadyBlock } from '../chain/rpc/pinning.ts'
import { ownEvm } from '../chain/simulate/evm/witness.ts'
import { isAgent } from '../core/action/agent.ts'
import { signsAuthorizations } from '../core/action/device.ts'
import { Refusal } from '../core/action/refusal.ts'
import { isSigned } from '../core/action/states.ts'
import type { Units } from '../core/decode/messages/draft.ts'
import type { ByEffects, Reading, TokenFacts } from '../core/decode/reading.ts'
import { type Directory, wrappedNativeIn } from '../core/policy/directory.ts'
import { allows, rulesFor } from '../core/policy/document.ts'
import { lastMinedBlock } from '../delivery/status.ts'
import { refreshPending } from '../delivery/tracker.ts'
import { nowSeconds } from '../platform/clock.ts'
import { archivedSignatureOf } from '../storage/archived-reviews.ts'
import { type Reader, read } from '../storage/database.ts'
import type { Trace } from '../storage/journal/entry.ts'
import { owner, type RequestScope } from '../storage/review.ts'
import { reviewsOfIntent } from '../storage/review-transitions.ts'
import { findChain } from '../storage/settings/chains.ts'
import { policyVersion } from '../storage/settings/commit.ts'
import { listedToken, loadDirectory } from '../storage/settings/directory.ts'
import { hasGuard } from '../storage/settings/guards.ts'
import { decoderLibraryFor } from '../storage/settings/imported-decoders.ts'
import { loadPolicy } from '../storage/settings/policy.ts'
import { connectionOf } from '../storage/settings/sites.ts'
import { accountsUnderPasskey, listAccounts, loadVault } from '../storage/vault.ts'
import { type AccessFacts, attempt, type Result, unwrap, type WalletFacts } from './facts.ts'
import { type CardsAnswers, openLookUps, type ReviewLookUps } from './look-ups/review.ts'
import { blockSeen, tracingWitnesses } from './trace.ts'

/** What one pass through the pipeline does its I/O with. No check sees it, and an approval opens a new one. */
export type ReviewContext = {
  wallet: WalletFacts
  directory: Directory
  /** Binding and checking share its RPC answers, so that nothing is asked twice. */
  chain: Result<ChainContext>
  lookUps?: ReviewLookUps
  /** What has been learnt so far, so that a refusal is journalled with everything that led to it. */
  trace: Trace
  /** The request as it was last decoded, so that a refusal can say what was asked. */
  readings?: (Reading & { units?: Units })[]
}

export async function readAccess(reader: Reader, { requester, intentId, chainId, account }: RequestScope) {
  const [chain, held, connection] = await Promise.all([
    findChain(reader, chainId),
    listAccounts(reader),
    requester === owner ? undefined : connectionOf(reader, requester),
  ])
  const accounts = connection?.accounts ?? held.map(({ address }) => address)
  return { scope: { requester, intentId, chainId, account }, chain, accounts, connection } satisfies AccessFacts
}

export async function readWallet(reader: Reader, scope: RequestScope): Promise<WalletFacts> {
  const [access, revisions, archived, policy, version, loaded, isGuarded] = await Promise.all([
    readAccess(reader, scope),
    reviewsOfIntent(reader, scope.requester, scope.intentId),
    archivedSignatureOf(reader, scope.requester, scope.intentId),
    attempt(loadPolicy(reader)),
    policyVersion(reader, scope.chainId),
    loadVault(reader),
    hasGuard(reader, scope),
  ])
  const vault = loaded.state === 'present' ? loaded.vault : undefined
  return {
    ...access,
    isIntentSigned: archived !== undefined || revisions.some(({ state }) => isSigned(state)),
    policy,
    policyVersion: version,
    hasGuard: isGuarded,
    signer: vault?.accounts.find(({ address }) => address === scope.account)?.signer,
    hasPasskey: Boolean(vault?.passkeys.length),
    isAccountUnderPasskey: vault !== undefined && accountsUnderPasskey(vault).includes(scope.account),
  }
}

export const noSuchChain = (chainId: number) => new Refusal('CHAIN_MISMATCH', `This wallet has no chain ${chainId}.`)

/** The policy's denial of a site comes after the simulation, since only then can an exception be offered. */
function byEffectsFor({ hasGuard, policy, signer, scope: { requester } }: WalletFacts): ByEffects | undefined {
  if (!hasGuard && !signsAuthorizations(signer?.kind)) return undefined
  const isDenied =
    isAgent(requester) && !('value' in policy && allows('allow_unknown_functions', rulesFor(policy.value, requester)))
  return isDenied ? 'needsPolicy' : hasGuard ? 'allowed' : 'needsGuard'
}

/** `card` is given for a review whose card has been drawn. */
export async function openReviewContext(
  scope: RequestScope,
  trace: Trace = {},
  card?: CardsAnswers,
  priority?: Priority,
): Promise<ReviewContext> {
  const [wallet, directory] = await Promise.all([
    read((reader) => readWallet(reader, scope)),
    loadDirectory(scope.chainId, scope.account),
  ])
  if (!wallet.chain) return { wallet, directory, chain: { refusal: noSuchChain(scope.chainId) }, trace }
  const network = openNetwork(wallet.chain, priority)
  const lookUps = openLookUps({ network, directory, requester: scope.requester, usesDisk: !wallet.hasPasskey }, card)
  const decoders = decoderLibraryFor(wallet.chain)
  const library = {
    ...decoders,
    wrappedNative: wrappedNativeIn(directory, wallet.chain.currency),
    listedToken,
    online: lookUps,
    errorsFor: async (selector: Hex) => [
      ...((await decoders.errorsFor?.(selector)) ?? []),
      ...(await lookUps.errorsFor(selector)),
    ],
  }
  const unnamed = { account: scope.account, byEffects: byEffectsFor(wallet) }
  const chain = { value: tracingWitnesses({ ...openChainContext(network, library, ownEvm), unnamed }, trace) }
  return { wallet, directory, chain, lookUps, trace }
}

const floorOf = ({ wallet: { scope } }: ReviewContext) =>
  read((reader) => lastMinedBlock(reader, scope.chainId, scope.account))

/** The newest block, which must be at least that of the account's last receipt, or its nonce would be out of date. */
export async function latestBlock(context: ReviewContext): Promise<Block> {
  const head = await headOf(unwrap(context.chain).network, nowSeconds(), await floorOf(context))
  context.trace.head = blockSeen(head)
  return head
}

/** The block, with the present time for calls on it to run at. */
export async function atPresent({ chain }: ReviewContext, block: Block): Promise<Block> {
  return { ...block, next: { time: await nextBlockTime(unwrap(chain).network, block, nowSeconds()) } }
}

/**
 * The head, at the present time. It looks at the account's pending transactions first, so that one that was just mined
 * does not hold up the next. A backend that is behind does not take it below `pinned`, if every RPC has that block.
 */
export async function fetchHead(context: ReviewContext, pinned = 0): Promise<Block> {
  const { network } = unwrap(context.chain)
  await refreshPending(network.chain, context.wallet.scope.account)
  const head = await latestBlock(context)
  return atPresent(context, (head.number < pinned && (await sharedBlock(network, pinned))) || head)
}

/** The block to bind at: the head or, if an RPC's backends lag, one that they all have and that has the same nonce. */
export async function fetchBlockToPin(context: ReviewContext): Promise<Block> {
  const { network } = unwrap(context.chain)
  const head = await fetchHead(context)
  const steady = await steadyBlock(network, head, await floorOf(context), nowSeconds())
  const isUsable = steady && (await pooledNonce(network, context.wallet.scope.account, steady)) === undefined
  return isUsable ? atPresent(context, steady) : head
}

/** Most messages name no token and need no block, so without `block` the head is fetched only here. */
export async function fetchTokenFacts(context: ReviewContext, contract: Address, block?: Block): Promise<TokenFacts> {
  const at = block ?? (await latestBlock(context))
  return unwrap(context.chain).decodeContextAt(at).tokenFacts(contract)
}
