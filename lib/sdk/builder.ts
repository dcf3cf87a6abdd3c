import type { Hex } from 'viem'
import { isDevelopmentNode } from '../chain/rpc/development.ts'
import { dataFeeOf } from '../chain/rpc/rollup-fees.ts'
import { type Action, maxFeeOf } from '../core/action/action.ts'
import { batchGas } from '../core/action/guard/batch.ts'
import { hashAction, hashProposal } from '../core/action/hash.ts'
import { type Json, toJson } from '../core/action/json.ts'
import { type Notes, notesSchema } from '../core/action/notes.ts'
import { parse } from '../core/action/parse.ts'
import { planSequential } from '../core/action/plan.ts'
import { intentId, uint256 } from '../core/action/primitives.ts'
import { maxProposalSeconds, proposalOf } from '../core/action/proposal.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { z } from '../core/action/zod.ts'
import { type BuiltLine, build } from './build.ts'
import type { Bound, Client, Context, Scope } from './client.ts'
import { type DirectoryEntry, openDirectory } from './directory.ts'
import { alreadySigned, RefusalError, withRefusalType } from './errors.ts'
import {
  type Evidence,
  type Observed,
  readAllowance,
  readBalance,
  readToken,
  type Token,
  type View,
} from './evidence.ts'
import type { Proposal } from './hash.ts'
import { type Amount, type Intents, type Name, name, type Trade, tradeSchema } from './intents.ts'
import { type Pin, pinAgain, pinNow, readPin, requireFresh } from './pin.ts'
import { reportingRefusals } from './reporting.ts'
import { openSources } from './sources.ts'
import { findQuote, type Quote } from './swap/quote.ts'
import { erc20Named, tokenNamed } from './tokens.ts'
import { readVault, type VaultPosition } from './vault.ts'

export type BuilderOptions = Scope & {
  /** RPCs for the builder to read from, which must agree. Without them, the builder reads through the wallet. */
  rpcUrls?: readonly string[]
  /** Replaces the wallet's directory. The wallet gives a site no directory, so a site must pass one. */
  directory?: readonly DirectoryEntry[]
  /** The pin of another builder, to build on the same block, time and fees. */
  pin?: Pin
  /** The greatest age of the pinned state. It defaults to the policy's `max_lifetime_seconds`. */
  maxAgeSeconds?: number
}

type NoteText = Pick<Notes, 'instruction' | 'explanation'>
export type ActionOptions = NoteText & { intent_id: string; lifetime_seconds?: number }
export type ProposalOptions = ActionOptions & { max_fee?: Amount }

type BuildNotes = NoteText &
  Pick<Notes, 'references'> & { evidence: Evidence[]; expected_amount_out?: string; lines: Json<BuiltLine>[] }
/** A built action or proposal is plain JSON, which `submit` or `propose` accepts unchanged. */
export type BuiltAction = Bound & BuildNotes
export type BuiltProposal = { proposal: Proposal; proposal_hash: Hex } & BuildNotes

export type Builder = {
  context: Context
  pin: Pin
  directory: readonly DirectoryEntry[]
  token(token: Name): Promise<Token>
  balance(token: Name, holder?: Name): Promise<Observed<bigint>>
  allowance(token: Name, spender: Name): Promise<Observed<bigint>>
  quote(trade: Trade): Promise<Quote>
  vault(vault: Name): Promise<VaultPosition>
  buildAction(intent: Intents, options: ActionOptions): Promise<BuiltAction>
  buildProposal(intent: Intents, options: ProposalOptions): Promise<BuiltProposal>
}

const actionOptions = notesSchema.omit({ evidence: true, references: true }).extend({
  intent_id: intentId,
  lifetime_seconds: z.int().min(1).max(maxProposalSeconds, 'must be at most seven days').optional(),
})
const proposalOptions = actionOptions.extend({ max_fee: uint256.optional() })

const actionSeconds = 300
const proposalSeconds = 24 * 3600
/** A proposal may wait for days, so `max_fee` defaults to this multiple of the current fee. It is only a ceiling. */
const feeHeadroom = 4n

/** Only the wallet knows the guard's checks. This counts one for each bound, and one for an asset that is exposed. */
function guardFeeOf({ calls, send_max, receive_min, max_fee_per_gas }: Action): bigint {
  const checks = send_max.length + receive_min.length + 1
  return BigInt(batchGas.base + batchGas.per_call * calls.length + batchGas.per_check * checks) * max_fee_per_gas
}

function builderOn(client: Client, view: View, requireCurrent: () => void): Builder {
  const { context, directory, account, pin, network, block } = view
  function run<Result>(work: () => Promise<Result>, notes?: NoteText) {
    async function workIfFresh() {
      requireCurrent()
      return work()
    }
    return reportingRefusals(client, workIfFresh, notes)
  }
  /** An intent that was carried out may have spent what its repeat needs, and that is then the cause worth naming. */
  const buildOnce = (intent: Intents, intent_id: string, lifetime: number) =>
    build(view, intent, intent_id, lifetime).catch(async (thrown) => {
      const error = withRefusalType(thrown)
      const wouldFail = error instanceof RefusalError && error.reason === 'SIMULATION_FAILED'
      const signed = wouldFail && (await client.getIntent(intent_id).catch(() => null))
      throw signed ? alreadySigned(intent_id, signed) : error
    })
  const parseName = (given: Name, what: string) => parse(name, given, what)
  /** Reading a balance or an allowance gives nothing away, so an entry for payments only may be named too. */
  function party(given: Name, what: string) {
    const text = parseName(given, what)
    return directory.resolve(text, directory.has(text, 'payee') ? 'payee' : 'party', what).address
  }

  return {
    context,
    pin,
    directory: directory.entries,
    token: (token) => run(() => readToken(view, erc20Named(view, parseName(token, 'token')))),
    balance: (token, holder = account) =>
      run(() => readBalance(view, tokenNamed(view, parseName(token, 'token')), party(holder, 'holder'))),
    allowance: (token, spender) =>
      run(() => readAllowance(view, erc20Named(view, parseName(token, 'token')), party(spender, 'spender'))),
    quote: (trade) => run(async () => (await findQuote(view, parse(tradeSchema, trade, 'trade'))).quote),
    vault: (vault) => run(() => readVault(view, parseName(vault, 'vault'))),

    async buildAction(intent, options) {
      const maxSeconds = context.max_lifetime_seconds
      const parsed = parse(actionOptions, options, 'options')
      const { intent_id, lifetime_seconds = Math.min(actionSeconds, maxSeconds), ...notes } = parsed
      if (lifetime_seconds > maxSeconds)
        throw invalidParams(`options.lifetime_seconds: the policy allows an action at most ${maxSeconds}`)
      return run(async () => {
        const { action, ...basis } = await buildOnce(intent, intent_id, lifetime_seconds)
        return toJson({ action, review_hash: hashAction(action), ...notes, ...basis })
      }, notes)
    },

    async buildProposal(intent, options) {
      const parsed = parse(proposalOptions, options, 'options')
      const { intent_id, lifetime_seconds = proposalSeconds, max_fee, ...notes } = parsed
      return run(async () => {
        const { action, ...basis } = await buildOnce(intent, intent_id, lifetime_seconds)
        const marketFee =
          maxFeeOf(action) + (await dataFeeOf(network, planSequential(action, block).transactions, block))
        const proposal = proposalOf(action, {
          max_fee: max_fee ?? (marketFee + (context.guarded ? guardFeeOf(action) : 0n)) * feeHeadroom,
          deadline: action.expires_at,
        })
        return toJson({ proposal, proposal_hash: hashProposal(proposal), ...notes, ...basis })
      }, notes)
    },
  }
}

const optionNames = [
  'chain_id',
  'account',
  'rpcUrls',
  'directory',
  'pin',
  'maxAgeSeconds',
] satisfies (keyof BuilderOptions)[]
const developmentChainIds: readonly number[] = [31337, 1337]

/** Pins one block of one chain, for one account. Open a new builder for each decision. */
export function openBuilder(client: Client, options: BuilderOptions = {}): Promise<Builder> {
  return reportingRefusals(client, async () => {
    // A misspelt `rpcUrls` would otherwise leave the builder reading through the wallet, unnoticed.
    parse(z.partialRecord(z.enum(optionNames), z.unknown()), options, 'options')
    const given = options.pin && readPin(options.pin)
    const { chain_id = given?.chain_id, account, rpcUrls } = options
    if (given && given.chain_id !== chain_id)
      throw invalidParams(`pin: is of chain ${given.chain_id}, and not ${chain_id}`)
    const context = await client.getContext({ chain_id, account })
    const isWatched = context.watch_only_accounts?.includes(context.account)
    const directory = openDirectory(options.directory ?? context.directory ?? [], context.account, isWatched)
    const network = await openSources(client, context, rpcUrls)
    const maxAge = z.number().min(0).default(context.max_lifetime_seconds)
    const freshness = {
      maxAgeSeconds: parse(maxAge, options.maxAgeSeconds, 'maxAgeSeconds'),
      minesOnDemand: rpcUrls ? await isDevelopmentNode(network) : developmentChainIds.includes(context.chain_id),
    }
    const pinned = await (given ? pinAgain(network, given) : pinNow(network, freshness))
    const view = { ...pinned, network, context, directory, account: context.account }
    return builderOn(client, view, () => requireFresh(pinned, freshness))
  })
}
