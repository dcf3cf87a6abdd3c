import type { Hex } from 'viem'
import { maxFeeOf } from '../action/action.ts'
import { hashAction, hashProposal } from '../action/hash.ts'
import { toJson } from '../action/json.ts'
import { type Notes, notesSchema } from '../action/notes.ts'
import { parse } from '../action/parse.ts'
import { intentId, uint256 } from '../action/primitives.ts'
import { maxProposalSeconds, proposalOf } from '../action/proposal.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { toTransactions } from '../action/transactions.ts'
import { z } from '../action/zod.ts'
import { isLocal } from '../chain/chain.ts'
import { dataFeeOf } from '../chain/fees.ts'
import { build } from './build.ts'
import type { Bound, Client, Context, Scope } from './client.ts'
import { type DirectoryEntry, openDirectory } from './directory.ts'
import { RefusalError, withRefusalType } from './errors.ts'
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
import { type Amount, type Intent, type Name, name, type Trade, tradeSchema } from './intents.ts'
import { type Pin, pinAgain, pinNow, readPin, requireFresh } from './pin.ts'
import { openSources } from './sources.ts'
import { findQuote, type Quote } from './swap/quote.ts'
import { erc20Named, tokenNamed } from './tokens.ts'

export type BuilderOptions = Scope & {
  /** The builder's own sources, which must agree. Without them it reads through the wallet. */
  rpcUrls?: readonly string[]
  /** Takes the place of the wallet's. A site is given none, and must pass one. */
  directory?: readonly DirectoryEntry[]
  /** Another builder's, to build on the same state. */
  pin?: Pin
  /** How old the state may be. By default, the policy's longest lifetime. */
  maxAgeSeconds?: number
}

type Words = Pick<Notes, 'instruction' | 'explanation'>
export type ActionOptions = Words & { intent_id: string; lifetime_seconds?: number }
export type ProposalOptions = ActionOptions & { max_fee?: Amount }

/** Plain JSON, which `submit` and `propose` take as it is. */
type Grounds = Words & { evidence: Evidence[]; expected_amount_out?: string }
export type BuiltAction = Bound & Grounds
export type BuiltProposal = { proposal: Proposal; proposal_hash: Hex } & Grounds

export type Builder = {
  context: Context
  pin: Pin
  directory: readonly DirectoryEntry[]
  token(token: Name): Promise<Token>
  balance(token: Name, holder?: Name): Promise<Observed<bigint>>
  allowance(token: Name, spender: Name): Promise<Observed<bigint>>
  quote(trade: Trade): Promise<Quote>
  buildAction(intent: Intent, options: ActionOptions): Promise<BuiltAction>
  buildProposal(intent: Intent, options: ProposalOptions): Promise<BuiltProposal>
}

const actionOptions = notesSchema.omit({ evidence: true }).extend({
  intent_id: intentId,
  lifetime_seconds: z.int().min(1).max(maxProposalSeconds, 'must be at most seven days').optional(),
})
const proposalOptions = actionOptions.extend({ max_fee: uint256.optional() })

const actionSeconds = 300
const proposalSeconds = 24 * 3600
/** A proposal may wait for days while fees move. The wallet offers the going rate, and uses this only as a ceiling. */
const feeHeadroom = 4n

/** The refusal is what the caller must hear of, so a report that fails does not take its place. */
async function reporting<Result>(client: Client, work: () => Promise<Result>, words: Words = {}): Promise<Result> {
  try {
    return await work()
  } catch (thrown) {
    const error = withRefusalType(thrown)
    if (error instanceof RefusalError && error.by === 'builder') {
      const [report] = await Promise.allSettled([
        client.report({ ...words, reason: `${error.reason}: ${error.message}`.slice(0, 2000) }),
      ])
      error.reported = report.status === 'fulfilled'
    }
    throw error
  }
}

function builderOn(client: Client, context: Context, view: View, requireCurrent: () => void): Builder {
  const { directory, account, pin, network, block } = view
  function run<Result>(work: () => Promise<Result>, words?: Words) {
    return reporting(
      client,
      async () => {
        requireCurrent()
        return work()
      },
      words,
    )
  }
  const named = (given: Name, what: string) => parse(name, given, what)
  const party = (given: Name, what: string) => directory.resolve(named(given, what), 'party', what).address

  return {
    context,
    pin,
    directory: directory.entries,
    token: (token) => run(() => readToken(view, erc20Named(view, named(token, 'token')))),
    balance: (token, holder = account) =>
      run(() => readBalance(view, tokenNamed(view, named(token, 'token')), party(holder, 'holder'))),
    allowance: (token, spender) =>
      run(() => readAllowance(view, erc20Named(view, named(token, 'token')), party(spender, 'spender'))),
    quote: (trade) => run(async () => (await findQuote(view, parse(tradeSchema, trade, 'trade'))).quote),

    async buildAction(intent, options) {
      const most = context.max_lifetime_seconds
      const {
        intent_id,
        lifetime_seconds = Math.min(actionSeconds, most),
        ...words
      } = parse(actionOptions, options, 'options')
      if (lifetime_seconds > most)
        throw invalidParams(`options.lifetime_seconds: the policy allows an action at most ${most}`)
      return run(async () => {
        const { action, evidence, quote } = await build(view, context, intent, intent_id, lifetime_seconds)
        return toJson({
          action,
          review_hash: hashAction(action),
          ...words,
          evidence,
          expected_amount_out: quote?.amount_out,
        })
      }, words)
    },

    async buildProposal(intent, options) {
      const {
        intent_id,
        lifetime_seconds = proposalSeconds,
        max_fee,
        ...words
      } = parse(proposalOptions, options, 'options')
      return run(async () => {
        const { action, evidence, quote } = await build(view, context, intent, intent_id, lifetime_seconds)
        const going = maxFeeOf(action) + (await dataFeeOf(network, toTransactions(action, block.baseFee), block))
        const proposal = proposalOf(action, { max_fee: max_fee ?? going * feeHeadroom, deadline: action.expires_at })
        return toJson({
          proposal,
          proposal_hash: hashProposal(proposal),
          ...words,
          evidence,
          expected_amount_out: quote?.amount_out,
        })
      }, words)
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
const developmentChains = [31337, 1337]

/** Pins one block of one chain, for one account. Open a new builder for each decision. */
export function openBuilder(client: Client, options: BuilderOptions = {}): Promise<Builder> {
  return reporting(client, async () => {
    // A misspelt `rpcUrls` would otherwise leave the builder reading through the wallet, unnoticed.
    parse(z.partialRecord(z.enum(optionNames), z.unknown()), options, 'options')
    const given = options.pin && readPin(options.pin)
    const { chain_id = given?.chain_id, account, rpcUrls } = options
    if (given && given.chain_id !== chain_id)
      throw invalidParams(`pin: is of chain ${given.chain_id}, and not ${chain_id}`)
    const context = await client.getContext({ chain_id, account })
    const directory = openDirectory(options.directory ?? context.directory ?? [], context.account)
    const network = await openSources(client, context, rpcUrls)
    const freshness = {
      maxAgeSeconds: parse(
        z.number().min(0).default(context.max_lifetime_seconds),
        options.maxAgeSeconds,
        'maxAgeSeconds',
      ),
      isIdle: rpcUrls ? isLocal(network.chain) : developmentChains.includes(context.chain_id),
    }
    const pinned = await (given ? pinAgain(network, given) : pinNow(network, freshness))
    const view = { ...pinned, network, directory, account: context.account }
    return builderOn(client, context, view, () => requireFresh(pinned, freshness))
  })
}
