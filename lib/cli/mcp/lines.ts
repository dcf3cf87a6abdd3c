import { z } from '../../core/action/zod.ts'
import type { Builder, BuiltProposal, Intent } from '../../sdk/index.ts'
import { amount, named, token, trade, vault } from './tool.ts'
import { inTokens, toBaseUnits, type Unit, unitOf } from './units.ts'

// An intent as a model writes it, in whole tokens: the arguments of a propose tool, or one line of a batch.

const party = named('A name or address in the directory')
const slippage = (what: string) =>
  z.int().min(0).max(9999).optional().describe(`${what}: 50 (0.5%) by default. The policy sets a ceiling, usually 100`)

const reference = z
  .string()
  .max(128)
  .optional()
  .describe("What this is for, such as an invoice's number. The owner sees it, and it goes into their books")

const wrapping = { amount, token: named('The wrapped token. By default, WETH').optional(), reference }
const inVault = (words: string) => ({
  vault,
  amount: amount.describe(`In whole tokens of the vault's asset, not in shares, as exact decimal text. Or ${words}`),
  slippage_bps: slippage("How far the shares' price may move against the account while the proposal waits"),
  reference,
})

export const lineShapes = {
  transfer: { token, to: party, amount, reference },
  swap: {
    ...trade,
    to: named('Who in the directory gets the output. By default, the account').optional(),
    slippage_bps: slippage('How far below the quote the minimum is'),
    min_amount_out: amount.optional().describe('The minimum itself, in whole tokens, in place of slippage_bps'),
    reference,
  },
  approve: { token, spender: party, amount, reference },
  revoke: { token, spender: named('A name in the directory, or any address'), reference },
  wrap: wrapping,
  unwrap: wrapping,
  deposit: inVault(
    '"all" that the account holds. Or, in a batch, "received": the least that the earlier lines bring of that asset and do not spend, such as a swap\'s minimum. Any surplus stays in the account',
  ),
  withdraw: inVault('"all", which redeems every share'),
}

export type LineType = keyof typeof lineShapes

const line = <Type extends LineType>(type: Type) => z.strictObject({ type: z.literal(type) }).extend(lineShapes[type])

export const lineSchema = z.discriminatedUnion('type', [
  line('transfer'),
  line('swap'),
  line('approve'),
  line('revoke'),
  line('wrap'),
  line('unwrap'),
  line('deposit'),
  line('withdraw'),
])

export type LineArgs = z.output<typeof lineSchema>

/** `figures` gives the amounts that are known only once the proposal is built, for the line at `index`. */
export type DraftedLine = { intent: Intent; figures(built: BuiltProposal, index: number): object }

const exchangeOf =
  (sold: Unit, bought: Unit): DraftedLine['figures'] =>
  ({ lines }, index) => {
    const { spends, brings } = lines[index] ?? {}
    return {
      send: spends && inTokens(sold, spends.expected),
      send_at_most: spends && spends.worst !== spends.expected ? inTokens(sold, spends.worst) : undefined,
      expected: brings && inTokens(bought, brings.expected),
      receive_at_least: brings && inTokens(bought, brings.worst),
    }
  }

const noFigures = () => ({})

export async function draftLine(builder: Builder, args: LineArgs): Promise<DraftedLine> {
  switch (args.type) {
    case 'revoke':
      return { intent: { ...args, token: (await unitOf(builder, args.token)).name }, figures: noFigures }
    case 'swap': {
      const [sold, bought] = [await unitOf(builder, args.token_in), await unitOf(builder, args.token_out)]
      const amount_in = toBaseUnits(sold, args.amount_in, 'amount_in')
      const least = args.min_amount_out
      const min_amount_out = least === undefined ? undefined : toBaseUnits(bought, least, 'min_amount_out')
      const intent = { ...args, token_in: sold.name, token_out: bought.name, amount_in, min_amount_out }
      return { intent, figures: exchangeOf(sold, bought) }
    }
    case 'deposit':
    case 'withdraw': {
      const position = await builder.vault(args.vault)
      const [asset, shares] = [await unitOf(builder, position.asset), await unitOf(builder, position.vault)]
      const isWord = /^\s*(all|received)\s*$/i.test(args.amount)
      const intent = { ...args, amount: isWord ? args.amount : toBaseUnits(asset, args.amount, 'amount') }
      return { intent, figures: args.type === 'deposit' ? exchangeOf(asset, shares) : exchangeOf(shares, asset) }
    }
    default: {
      const unit = await unitOf(builder, args.token ?? 'WETH')
      const amount = toBaseUnits(unit, args.amount, 'amount')
      const figures = args.type === 'transfer' ? () => ({ send: inTokens(unit, amount) }) : noFigures
      return { intent: { ...args, token: unit.name, amount }, figures }
    }
  }
}
