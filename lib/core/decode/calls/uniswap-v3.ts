import { type Address, type Hex, maxUint256, zeroAddress } from 'viem'
import type { CallContext, CallDraft, CallInput, Decoder } from '../decoder.ts'
import { grantEffects } from '../effects.ts'
import { field, signatureFields } from '../fields.ts'
import { builtInSource, type Field, OtherKind } from '../reading.ts'
import { basisPoint, Ledger } from './router/ledger.ts'
import { formatShare, outcomeOf, planOf } from './router/outcome.ts'
import {
  type Route,
  readStep,
  resolveRecipient,
  stepDefiner,
  swap,
  toAddress,
  token,
  toRouter,
  toSender,
  v2Route,
  v3Route,
} from './router/steps.ts'

// Decoders for SwapRouter, whose swaps take a deadline, and SwapRouter02, whose swaps take none.

const step = stepDefiner<Ledger>()
const source = builtInSource('Uniswap V3 router')

type SwapArgs = { recipient: Address; amountIn: bigint; amountOut: bigint; deadline?: bigint; priceLimit?: bigint }

function routerSwap(exact: 'in' | 'out', route: Route, terms: SwapArgs, ledger: Ledger): CallDraft {
  const { recipient, amountIn, deadline } = terms
  const common = { ...terms, exact, route }
  if (deadline !== undefined) {
    const destination = recipient === zeroAddress ? toRouter(ledger) : toAddress(recipient)
    return swap(ledger, { ...common, payer: 'sender', destination, more: [field.deadline('Deadline', deadline)] })
  }
  const paid =
    exact === 'in' && amountIn === 0n ? ({ amountIn: 'all', payer: 'router' } as const) : ({ payer: 'sender' } as const)
  return swap(ledger, { ...common, ...paid, destination: resolveRecipient(recipient, ledger) })
}

const single =
  (exact: 'in' | 'out') =>
  ({ terms }: { terms: SwapArgs & { tokenIn: Address; tokenOut: Address; fee: number } }, ledger: Ledger) =>
    routerSwap(exact, { version: 'V3', tokens: [terms.tokenIn, terms.tokenOut], fees: [terms.fee] }, terms, ledger)

const alongPath =
  (exact: 'in' | 'out') =>
  ({ terms }: { terms: SwapArgs & { path: Hex } }, ledger: Ledger) =>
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

/** Sweeps a token, or unwraps if `swept` is absent. `recipient` is literal, and the minimum precedes the fee. */
function payOut({ swept, minimum, recipient, feeBips = 0n, feeRecipient }: Sweep, ledger: Ledger): CallDraft {
  const { to, field: recipientField } = recipient ? toAddress(recipient) : toSender(ledger)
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
    const summary = [field.asset('Asset', 'native')]
    return { intent: 'Wrap', summary, fields: [field.amount('Amount', 'native', amount)] }
  }),
  step('pull(address pulled, uint256 amount)', ({ pulled, amount }, ledger) => {
    const asset = token(pulled)
    ledger.pull(asset, amount, true)
    ledger.deliver({ asset, least: amount, check: 'exact' }, ledger.call.target)
    const summary = [field.asset('Asset', asset)]
    return { intent: 'Move to the router', summary, fields: [field.amount('Amount', asset, amount)] }
  }),
]

type Permit = { permitted: Address; amount?: bigint; nonce?: bigint; deadline: bigint; v: number; r: Hex; s: Hex }

/** A permit in DAI's form has a nonce in place of an amount, and allows everything. */
function selfPermit(
  { permitted, amount = maxUint256, nonce, deadline, ...signature }: Permit,
  { call }: Ledger,
): CallDraft {
  const asset = token(permitted)
  return {
    ...grantEffects([{ asset, amount, spender: call.target }]),
    summary: [field.asset('Asset', asset)],
    fields: [
      field.amount('Allowance', asset, amount),
      ...(nonce === undefined ? [] : [field.text('Nonce', nonce)]),
      field.deadline('Signature deadline', deadline),
      ...signatureFields(signature),
    ],
  }
}

const signed = 'uint256 deadline, uint8 v, bytes32 r, bytes32 s'
const permits = (['', 'IfNecessary'] as const).flatMap((when) => [
  step(`selfPermit${when}(address permitted, uint256 amount, ${signed})`, selfPermit),
  step(`selfPermitAllowed${when}(address permitted, uint256 nonce, ${signed})`, selfPermit),
])

/** The steps that V3's position manager has too. */
export const peripherySteps = [...payments, ...permits]

const steps = new Map([...swaps, ...peripherySteps].map((each) => [each.selector as string, each]))

/** Returns undefined if the contract does not answer as a V3 router. Offline, it is assumed to be one. */
export async function openLedger(call: CallInput, context: CallContext, readBy = source): Promise<Ledger | undefined> {
  const { links } = await context.tokenFacts(call.target)
  if (links && !links.wrappedNative) return undefined
  const wrapped = (links ?? context.library)?.wrappedNative
  const ledger = new Ledger(call, context.checksum, {
    source: readBy,
    isLocked: false,
    wrapped: wrapped && token(wrapped),
  })
  // If the wrapped token is unknown, any swap may be paid for with the call's value.
  if (!wrapped) ledger.unspentValue = 0n
  return ledger
}

/** Reads a multicall as one sequence of router steps. Returns undefined if any item is not a router step. */
export async function readRouterCalls(
  calls: readonly Hex[],
  fields: Field[],
  call: CallInput,
  context: CallContext,
): Promise<CallDraft | undefined> {
  const known = calls.flatMap((data) => {
    const form = steps.get(data.slice(0, 10))
    return form ? [{ form, data: `0x${data.slice(10)}` as const }] : []
  })
  const ledger = known.length > 0 && known.length === calls.length ? await openLedger(call, context) : undefined
  if (!ledger) return undefined
  const children = known.map(({ form, data }) => readStep(form, data, ledger, ledger))
  return planOf(ledger, children, fields)
}

export const uniswapV3 = [...steps.values()].map(
  ({ selector, method, inputs, read }): Decoder => ({
    selector,
    method,
    inputs,
    ...source,
    async read(values, call, context) {
      const ledger = await openLedger(call, context)
      if (!ledger)
        throw new OtherKind(
          `${call.target} does not answer as a Uniswap V3 router, so Countersign cannot read ${method} on it.`,
        )
      const { intent, revokes, fields, limits = [], beneficiaries = [], cautions = [] } = read(values, ledger)
      const outcome = outcomeOf(ledger)
      return {
        ...outcome,
        intent: ledger.swaps > 0 ? 'Swap' : intent,
        revokes,
        fields,
        limits: [...limits, ...outcome.limits],
        beneficiaries: [...beneficiaries, ...outcome.beneficiaries],
        cautions: [...cautions, ...outcome.cautions],
      }
    },
  }),
)
