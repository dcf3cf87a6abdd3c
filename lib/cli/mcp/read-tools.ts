import { codes, RpcError } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'
import type { Builder, DirectoryEntry } from '../../sdk/index.ts'
import { named, scope, scopeOf, token, tool, trade, vault } from './tool.ts'
import { currencyOf, inTokens, toBaseUnits, unitOf } from './units.ts'

const maxListed = 100
const maxBalances = 50

const getContext = tool(
  {
    title: 'Read the context',
    description:
      "The accounts and chains that you may use, and the directory: the only addresses that a proposal can name. It lists the owner's address book. Widely known tokens can be named by their symbol too, and search finds those.",
    isReadOnly: true,
  },
  { ...scope, search: named('Part of a name, symbol or address').optional() },
  async ({ client }, args) => {
    const full = await client.getContext(scopeOf(args))
    const { directory = [], policy_version: _, max_lifetime_seconds: __, ...context } = full
    const wanted = args.search?.trim().toLowerCase()
    const isWanted = ({ kind, name, symbol, address }: DirectoryEntry) =>
      wanted ? `${name}\n${symbol ?? ''}\n${address}`.toLowerCase().includes(wanted) : kind !== 'token'
    const found = directory.filter(isWanted)
    return {
      ...context,
      ...(context.watch_only_accounts && {
        watch_only_note: "Nothing can be signed for watch_only_accounts, and they may not be the owner's.",
      }),
      native_currency: (await currencyOf(context.chain_id)).symbol,
      directory: found.slice(0, maxListed),
      ...(found.length > maxListed && { more: `${found.length - maxListed} more entries match. Narrow the search.` }),
    }
  },
)

async function holdingOf(builder: Builder, name: string, spender?: string) {
  const unit = await unitOf(builder, name)
  const holding = inTokens(unit, (await builder.balance(unit.name)).value)
  if (!spender || unit.name === 'native') return holding
  return { ...holding, allowance: inTokens(unit, (await builder.allowance(unit.name, spender)).value).amount }
}

/** The address book does not mark tokens, so every entry is tried, and one that is not a token is skipped. */
function skipNonToken(error: unknown): [] {
  if (error instanceof RpcError && error.code === codes.invalidParams) return []
  throw error
}

const getBalances = tool(
  {
    title: 'Read balances',
    description: `The account's balances, all at one block. By default, of the native asset, WETH, and the tokens among the first ${maxBalances} entries of the address book.`,
    isReadOnly: true,
  },
  {
    ...scope,
    tokens: z.array(token).min(1).max(maxBalances).optional(),
    spender: named('Also give what this entry of the address book is allowed to spend').optional(),
  },
  async ({ open }, { tokens, spender, ...args }) => {
    const builder = await open(scopeOf(args))
    const fromBook = builder.directory
      .filter(({ kind, symbol, payments_only }) => (kind === 'book' && !payments_only) || symbol === 'WETH')
      .slice(0, maxBalances)
    const holdings = await Promise.all([
      ...(tokens ?? ['native']).map((name) => holdingOf(builder, name, spender)),
      ...(tokens ? [] : fromBook).map(({ address }) => holdingOf(builder, address, spender).catch(skipNonToken)),
    ])
    const { account, chain_id } = builder.context
    return { account, chain_id, block: builder.pin.block, balances: holdings.flat() }
  },
)

const getQuote = tool(
  {
    title: 'Quote a swap',
    description: 'What a swap on Uniswap V2 or V3 would give now. It reserves nothing, and propose_swap quotes again.',
    isReadOnly: true,
  },
  { ...scope, ...trade },
  async ({ open }, { router, via, ...args }) => {
    const builder = await open(scopeOf(args))
    const [sold, bought] = [await unitOf(builder, args.token_in), await unitOf(builder, args.token_out)]
    const amount_in = toBaseUnits(sold, args.amount_in, 'amount_in')
    const quote = await builder.quote({ token_in: sold.name, token_out: bought.name, amount_in, router, via })
    const nameOf = (wanted: string) => builder.directory.find(({ address }) => address === wanted)?.name
    return {
      send: inTokens(sold, amount_in),
      receive: inTokens(bought, quote.amount_out),
      router: nameOf(quote.router),
      path: quote.path.map(nameOf),
      chain_id: builder.pin.chain_id,
      block: builder.pin.block,
    }
  },
)

const getVault = tool(
  {
    title: 'Read a vault',
    description:
      "The account's shares in an ERC-4626 vault, what they are worth in the vault's asset, and how much the vault says that the account can deposit or withdraw at present.",
    isReadOnly: true,
  },
  { ...scope, vault },
  async ({ open }, args) => {
    const builder = await open(scopeOf(args))
    const position = await builder.vault(args.vault)
    const [shares, asset] = [await unitOf(builder, position.vault), await unitOf(builder, position.asset)]
    const inAsset = (amount?: bigint) => (amount === undefined ? undefined : inTokens(asset, amount))
    return {
      account: builder.context.account,
      chain_id: builder.pin.chain_id,
      block: builder.pin.block,
      shares: inTokens(shares, position.shares),
      worth: inAsset(position.assets),
      can_withdraw: inAsset(position.max_withdraw),
      can_deposit: inAsset(position.max_deposit) ?? 'no limit',
      total_assets: inAsset(position.total_assets),
    }
  },
)

export const readingTools = {
  get_context: getContext,
  get_balances: getBalances,
  get_quote: getQuote,
  get_vault: getVault,
}
