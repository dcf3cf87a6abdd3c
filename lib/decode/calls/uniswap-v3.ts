import { type Address, type Hex, maxUint256, zeroAddress } from 'viem'
import type { CallContext, CallInput, Decoder, Draft } from '../decoder.ts'
import { grantEffects } from '../effects.ts'
import { field, signatureFields } from '../fields.ts'
import { type Field, OtherContract } from '../reading.ts'
import { basisPoint, Ledger } from './router/ledger.ts'
import { formatShare, outcomeOf, planOf } from './router/outcome.ts'
import {
  literally,
  mapped,
  type Route,
  readStep,
  stepsOn,
  swap,
  token,
  toRouter,
  toSender,
  v2Route,
  v3Route,
} from './router/steps.ts'

// SwapRouter, whose swaps have a deadline, and SwapRouter02, whose swaps have none.

const step = stepsOn<Ledger>()
const source = 'Built-in Uniswap V3 router decoder'

type Terms = { recipient: Address; amountIn: bigint; amountOut: bigint; deadline?: bigint; priceLimit?: bigint }

function routerSwap(exact: 'in' | 'out', route: Route, terms: Terms, ledger: Ledger): Draft {
  const { recipient, amountIn, deadline } = terms
  const common = { ...terms, exact, route }
  if (deadline !== undefined) {
    const destination = recipient === zeroAddress ? toRouter(ledger) : literally(recipient)
    return swap(ledger, { ...common, payer: 'sender', destination, more: [field.time('Deadline', deadline)] })
  }
  const paid =
    exact === 'in' && amountIn === 0n ? ({ amountIn: 'all', payer: 'router' } as const) : ({ payer: 'sender' } as const)
  return swap(ledger, { ...common, ...paid, destination: mapped(recipient, ledger) })
}

const single =
  (exact: 'in' | 'out') =>
  ({ terms }: { terms: Terms & { tokenIn: Address; tokenOut: Address; fee: number } }, ledger: Ledger) =>
    routerSwap(exact, { version: 'V3', tokens: [terms.tokenIn, terms.tokenOut], fees: [terms.fee] }, terms, ledger)

const alongPath =
  (exact: 'in' | 'out') =>
  ({ terms }: { terms: Terms & { path: Hex } }, ledger: Ledger) =>
    routerSwap(exact, v3Route(terms.path, exact, ledger), terms, ledger)

const pool = 'address tokenIn, address tokenOut, uint24 fee'
const exactIn = 'uint256 amountIn, uint256 amountOut'
const exactOut = 'uint256 amountOut, uint256 amountIn'

const swaps = [
  ...(['address recipient, uint256 deadline', 'address recipient'] as const).flatMap((delivery) => [
    step(`exactInputSingle((${pool}, ${delivery}, ${exactIn}, uint160 priceLimit) terms)`, single('in')),
    step(`exactOutputSingle((${pool}, ${delivery}, ${exactOut}, uint160 priceLimit) terms)`, single('out')),
    step(`exactInput((bytes path, ${delivery}, ${exactIn}) terms)`, alongPath('in')),
    step(`exactOutput((bytes path, ${delivery}, ${exactOut}) terms)`, alongPath('out')),
  ]),
  step(`swapExactTokensForTokens(${exactIn}, address[] path, address recipient)`, (terms, ledger) =>
    routerSwap('in', v2Route(terms.path), terms, ledger),
  ),
  step(`swapTokensForExactTokens(${exactOut}, address[] path, address recipient)`, (terms, ledger) =>
    routerSwap('out', v2Route(terms.path), terms, ledger),
  ),
]

type Sweep = { swept?: Address; minimum: bigint; recipient?: Address; feeBips?: bigint; feeRecipient?: Address }

/** Without `swept`, this unwraps. These functions know no stand-in addresses, and check the minimum before the fee. */
function payOut({ swept, minimum, recipient, feeBips = 0n, feeRecipient }: Sweep, ledger: Ledger): Draft {
  const { to, field: recipientField } = recipient ? literally(recipient) : toSender(ledger)
  const fee = feeRecipient && { share: feeBips * basisPoint, to: feeRecipient }
  const asset = swept ? token(swept) : 'native'
  if (swept) ledger.sweep(asset, minimum, to, fee)
  else ledger.unwrap(minimum, to, fee)
  return {
    intent: swept ? 'Pay out' : 'Unwrap and pay out',
    summary: [field.asset('Asset', asset)],
    fields: [
      field.amount(fee ? 'At least, before the fee' : 'At least', asset, minimum),
      recipientField,
      ...(fee ? [field.text('Fee', formatShare(fee.share)), field.address('Fee recipient', fee.to)] : []),
    ],
  }
}

const payments = [
  ...(['uint256 minimum', 'uint256 minimum, address recipient'] as const).flatMap((payee) => [
    step(`unwrapWETH9(${payee})`, payOut),
    step(`unwrapWETH9WithFee(${payee}, uint256 feeBips, address feeRecipient)`, payOut),
    step(`sweepToken(address swept, ${payee})`, payOut),
    step(`sweepTokenWithFee(address swept, ${payee}, uint256 feeBips, address feeRecipient)`, payOut),
  ]),
  step('refundETH()', (_, ledger) => {
    ledger.sweep('native', 0n, ledger.call.account)
    return { intent: 'Refund what is left', summary: [field.asset('Asset', 'native')], fields: [] }
  }),
  step('wrapETH(uint256 amount)', ({ amount }, ledger) => {
    ledger.wrap(amount, ledger.call.target)
    return {
      intent: 'Wrap',
      summary: [field.asset('Asset', 'native')],
      fields: [field.amount('Amount', 'native', amount)],
    }
  }),
  step('pull(address pulled, uint256 amount)', ({ pulled, amount }, ledger) => {
    const asset = token(pulled)
    ledger.pull(asset, amount, true)
    ledger.deliver({ asset, least: amount, check: 'exact' }, ledger.call.target)
    return {
      intent: 'Move to the router',
      summary: [field.asset('Asset', asset)],
      fields: [field.amount('Amount', asset, amount)],
    }
  }),
]

type Permit = { permitted: Address; amount?: bigint; nonce?: bigint; deadline: bigint; v: number; r: Hex; s: Hex }

/** A permit in DAI's form has a nonce in place of an amount, and allows everything. */
function selfPermit(
  { permitted, amount = maxUint256, nonce, deadline, ...signature }: Permit,
  { call }: Ledger,
): Draft {
  const asset = token(permitted)
  return {
    ...grantEffects([{ asset, amount, spender: call.target }]),
    summary: [field.asset('Asset', asset)],
    fields: [
      field.amount('Allowance', asset, amount),
      ...(nonce === undefined ? [] : [field.text('Nonce', nonce)]),
      field.time('Signature deadline', deadline),
      ...signatureFields(signature),
    ],
  }
}

const signed = 'uint256 deadline, uint8 v, bytes32 r, bytes32 s'
const permits = (['', 'IfNecessary'] as const).flatMap((when) => [
  step(`selfPermit${when}(address permitted, uint256 amount, ${signed})`, selfPermit),
  step(`selfPermitAllowed${when}(address permitted, uint256 nonce, ${signed})`, selfPermit),
])

const steps = new Map([...swaps, ...payments, ...permits].map((each) => [each.selector as string, each]))

/** Nothing, if the contract does not answer as such a router. Offline, it is taken for one. */
async function openLedger(call: CallInput, { tokenFacts, checksum }: CallContext): Promise<Ledger | undefined> {
  const { links } = await tokenFacts(call.target)
  if (links && !links.wrappedNative) return undefined
  return new Ledger(call, checksum, { isLocked: false, wrapped: links?.wrappedNative && token(links.wrappedNative) })
}

/** A multicall of nothing but a router's steps, read as one. Otherwise nothing. */
export async function readRouterCalls(
  calls: readonly Hex[],
  fields: Field[],
  call: CallInput,
  context: CallContext,
): Promise<Draft | undefined> {
  const known = calls.flatMap((data) => {
    const form = steps.get(data.slice(0, 10))
    return form ? [{ form, data: `0x${data.slice(10)}` as const }] : []
  })
  const ledger = known.length > 0 && known.length === calls.length ? await openLedger(call, context) : undefined
  if (!ledger) return undefined
  const children = known.map(({ form, data }) => readStep([form], data, ledger, ledger, source))
  return planOf(ledger, children, fields)
}

export const uniswapV3 = [...steps.values()].map(
  ({ selector, method, inputs, read }): Decoder => ({
    selector,
    method,
    inputs,
    source,
    async read(values, call, context) {
      const ledger = await openLedger(call, context)
      if (!ledger)
        throw new OtherContract(
          `${call.target} does not answer as a Uniswap V3 router, so Countersign cannot read ${method} on it.`,
        )
      const { intent, fields, limits = [], beneficiaries = [], cautions = [] } = read(values, ledger)
      const outcome = outcomeOf(ledger)
      return {
        ...outcome,
        intent: ledger.swaps > 0 ? 'Swap' : intent,
        fields,
        limits: [...limits, ...outcome.limits],
        beneficiaries: [...beneficiaries, ...outcome.beneficiaries],
        cautions: [...cautions, ...outcome.cautions],
      }
    },
  }),
)
