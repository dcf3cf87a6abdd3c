import { type Address, type Hex, hexToBytes, numberToHex } from 'viem'
import { type CallDraft, decodersOf, type Read } from '../decoder.ts'
import { grantEffects } from '../effects.ts'
import { field, numbered } from '../fields.ts'
import { builtInSource, OtherContract, type Reading } from '../reading.ts'
import { type AllowancePermit, readAllowancePermit, signedPermit } from './permit2.ts'
import { basisPoint, Ledger } from './router/ledger.ts'
import { planOf } from './router/outcome.ts'
import {
  amountField,
  currency,
  type Destination,
  orAll,
  paymentDraft,
  readStep,
  resolveRecipient,
  type StepTable,
  shareDraft,
  stepDefiner,
  swap,
  toAddress,
  token,
  v2Route,
  v3Route,
} from './router/steps.ts'
import { type PoolKey, poolFields, poolKey, priceFields, readV4Actions } from './router/v4.ts'

const command = stepDefiner<Ledger>()

type SwapArgs = {
  recipient: Address
  amountIn: bigint
  amountOut: bigint
  path: Hex | readonly Address[]
  bySender: boolean
  prices?: readonly bigint[]
}

const swapCommand =
  (exact: 'in' | 'out') =>
  ({ recipient, amountOut, path, bySender, prices, ...terms }: SwapArgs, ledger: Ledger): CallDraft => {
    const route = typeof path === 'string' ? v3Route(path, exact, ledger) : v2Route(path)
    const amountIn = exact === 'in' ? orAll(terms.amountIn) : terms.amountIn
    const [first] = route.tokens
    const isPrepaid = exact === 'in' && (amountIn === 0n || (amountIn === 'all' && !bySender))
    if (route.version === 'V2' && first && isPrepaid) ledger.takeFromPool(token(first))
    const [payer, destination] = [bySender ? 'sender' : 'router', resolveRecipient(recipient, ledger)] as const
    return swap(ledger, { exact, route, amountIn, amountOut, payer, destination, more: priceFields(prices) })
  }

function permit({ permit, signature }: { permit: AllowancePermit; signature: Hex }): CallDraft {
  const { allowances, fields } = readAllowancePermit(permit)
  const { limits, beneficiaries } = grantEffects(allowances)
  return {
    intent: 'Use a Permit2 signature',
    limits,
    beneficiaries,
    fields: [...fields, field.bytes('Signature', signature)],
  }
}

/** The router reverts unless `from` is the sender. */
function pull(
  pulls: { pulled: Address; amount: bigint; destination: Destination; from?: Address }[],
  ledger: Ledger,
): CallDraft {
  for (const { pulled, amount, destination } of pulls) {
    ledger.nextStep()
    ledger.pull(token(pulled), amount, true)
    ledger.deliver({ asset: token(pulled), least: amount, check: 'exact' }, destination.to)
  }
  return {
    intent: 'Transfer through Permit2',
    fields: numbered(pulls, ({ pulled, amount, destination, from }) => [
      field.amount('Amount', token(pulled), amount),
      ...(from ? [field.address('From', from)] : []),
      destination.field,
    ]),
  }
}

type Payment = { paid: Address; recipient: Address; amount: bigint }

const portion = (unit: bigint) => (payment: Payment, ledger: Ledger) => {
  const [destination, share] = [resolveRecipient(payment.recipient, ledger), payment.amount * unit]
  ledger.portion(currency(payment.paid), share, destination.to)
  return shareDraft(currency(payment.paid), share, destination)
}

export const openPool = ({ key, price }: { key: PoolKey; price: bigint }): CallDraft => ({
  intent: 'Open a V4 pool',
  fields: [
    ...numbered([key.currency0, key.currency1], (each) => [field.asset('Asset', currency(each))]),
    ...poolFields(key),
    field.text('Price (square root, X96)', price),
  ],
})

const exactIn = 'address recipient, uint256 amountIn, uint256 amountOut'
const exactOut = 'address recipient, uint256 amountOut, uint256 amountIn'
const payers = ['bool bySender', 'bool bySender, uint256[] prices'] as const
const payment = 'address paid, address recipient, uint256 amount'
const native = [field.asset('Asset', 'native')]

/** The commands by their codes. Calls to the position managers and to Across are left out, so they are refused. */
export const commands: StepTable<Ledger> = {
  0: payers.map((payer) => command(`V3_SWAP_EXACT_IN(${exactIn}, bytes path, ${payer})`, swapCommand('in'))),
  1: payers.map((payer) => command(`V3_SWAP_EXACT_OUT(${exactOut}, bytes path, ${payer})`, swapCommand('out'))),
  2: command('PERMIT2_TRANSFER_FROM(address pulled, address recipient, uint160 amount)', (args, ledger) =>
    pull([{ ...args, destination: resolveRecipient(args.recipient, ledger) }], ledger),
  ),
  3: command(`PERMIT2_PERMIT_BATCH(${signedPermit('[]')})`, permit),
  // The router keeps only 160 bits of this minimum.
  4: command('SWEEP(address paid, address recipient, uint160 amount)', (args, ledger) => {
    const [asset, destination] = [currency(args.paid), resolveRecipient(args.recipient, ledger)]
    ledger.sweep(asset, args.amount, destination.to)
    return paymentDraft('Pay out', asset, [field.amount('At least', asset, args.amount), destination.field])
  }),
  5: command(`TRANSFER(${payment})`, (args, ledger) => {
    const [asset, destination] = [currency(args.paid), resolveRecipient(args.recipient, ledger)]
    const amount = asset === 'native' ? args.amount : orAll(args.amount)
    if (amount === 'all') ledger.sweep(asset, 0n, destination.to)
    else ledger.transfer(asset, amount, destination.to)
    return paymentDraft('Pay from the router', asset, [amountField('Amount', asset, amount), destination.field])
  }),
  6: command(`PAY_PORTION(${payment})`, portion(basisPoint)),
  7: command(`PAY_PORTION_FULL_PRECISION(${payment})`, portion(1n)),
  8: payers.map((payer) => command(`V2_SWAP_EXACT_IN(${exactIn}, address[] path, ${payer})`, swapCommand('in'))),
  9: payers.map((payer) => command(`V2_SWAP_EXACT_OUT(${exactOut}, address[] path, ${payer})`, swapCommand('out'))),
  10: command(`PERMIT2_PERMIT(${signedPermit('')})`, permit),
  11: command('WRAP_ETH(address recipient, uint256 amount)', ({ recipient, amount }, ledger) => {
    const destination = resolveRecipient(recipient, ledger)
    ledger.wrap(orAll(amount), destination.to)
    return {
      intent: 'Wrap',
      summary: native,
      fields: [amountField('Amount', 'native', orAll(amount)), destination.field],
    }
  }),
  12: command('UNWRAP_WETH(address recipient, uint256 minimum)', ({ recipient, minimum }, ledger) => {
    const destination = resolveRecipient(recipient, ledger)
    ledger.unwrap(minimum, destination.to)
    const intent = destination.to === ledger.call.target ? 'Unwrap' : 'Unwrap and pay out'
    return { intent, summary: native, fields: [field.amount('At least', 'native', minimum), destination.field] }
  }),
  13: command(
    'PERMIT2_TRANSFER_FROM_BATCH((address from, address to, uint160 amount, address pulled)[] pulls)',
    ({ pulls }, ledger) =>
      pull(
        pulls.map((each) => ({ ...each, destination: toAddress(each.to) })),
        ledger,
      ),
  ),
  14: command('BALANCE_CHECK_ERC20(address holder, address held, uint256 minimum)', ({ holder, held, minimum }) => ({
    intent: 'Check a balance',
    summary: [field.asset('Asset', token(held))],
    fields: [field.address('Holder', holder), field.amount('At least', token(held), minimum)],
  })),
  16: command('V4_SWAP(bytes actions, bytes[] inputs)', ({ actions, inputs }, ledger) => ({
    intent: 'Trade on V4',
    fields: [field.bytes('Actions', actions)],
    children: readV4Actions(actions, inputs, ledger),
  })),
  19: command(`V4_INITIALIZE_POOL(${poolKey}, uint160 price)`, openPool),
  33: command('EXECUTE_SUB_PLAN(bytes plan, bytes[] inputs)', ({ plan, inputs }, ledger) => ({
    intent: 'Run a group of steps',
    fields: [field.bytes('Commands', plan)],
    children: readCommands(plan, inputs, ledger),
  })),
}

const allowRevert = 0x80
/** The allow-revert flag works only for these commands. A swap or a payment that fails reverts the whole call. */
const canFail = new Set([0x03, 0x0a, 0x0e, 0x13, 0x21])

function readCommands(plan: Hex, inputs: readonly Hex[], ledger: Ledger, table = commands): Reading[] {
  const bytes = [...hexToBytes(plan)]
  if (bytes.length !== inputs.length)
    throw new OtherContract(`The router is given ${bytes.length} commands, and inputs for ${inputs.length}.`)
  return bytes.map((byte, index) => {
    const code = byte & ~allowRevert
    const step = table[code]
    if (!step)
      throw new OtherContract(
        `Countersign cannot read the Universal Router command ${numberToHex(code, { size: 1 })} for ${ledger.call.target}.`,
      )
    const mayFail = byte !== code && canFail.has(code)
    return { ...ledger.within(mayFail, () => readStep(step, inputs[index] as Hex, ledger, ledger)), mayFail }
  })
}

type Execution = { plan: Hex; inputs: readonly Hex[]; deadline?: bigint }

const executeBy =
  (table: StepTable<Ledger>): Read<Execution> =>
  ({ plan, inputs, deadline }, call, { checksum }) => {
    const ledger = new Ledger(call, checksum, { source: builtInSource('Universal Router'), isLocked: true })
    const fields = [
      field.bytes('Commands', plan),
      ...(deadline === undefined ? [] : [field.deadline('Deadline', deadline)]),
    ]
    return planOf(ledger, readCommands(plan, inputs, ledger, table), fields)
  }

/** A fork of the router has the same functions, and its own commands. */
export const executions = (decoder: ReturnType<typeof decodersOf>, table: StepTable<Ledger>) => [
  decoder('execute(bytes plan, bytes[] inputs)', executeBy(table)),
  decoder('execute(bytes plan, bytes[] inputs, uint256 deadline)', executeBy(table)),
]

export const universalRouter = executions(decodersOf('Universal Router'), commands)
