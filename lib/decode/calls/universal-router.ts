import { type Address, type Hex, hexToBytes, numberToHex } from 'viem'
import { type CallContext, type CallInput, type Draft, decodersOf } from '../decoder.ts'
import { grantEffects } from '../effects.ts'
import { field, numbered } from '../fields.ts'
import { type AllowancePermit, detailsTuple, readAllowancePermit } from '../permit2.ts'
import { opaque, type Reading } from '../reading.ts'
import { basisPoint, Ledger } from './router/ledger.ts'
import { formatShare, planOf } from './router/outcome.ts'
import {
  amountField,
  currency,
  type Destination,
  literally,
  mapped,
  orAll,
  readStep,
  type Step,
  stepsOn,
  swap,
  token,
  v2Route,
  v3Route,
} from './router/steps.ts'
import { poolFields, poolKey, priceFields, readV4Actions } from './router/v4.ts'

const decoder = decodersOf('Universal Router')
const source = 'Built-in Universal Router decoder'
const command = stepsOn<Ledger>()

type Terms = {
  recipient: Address
  amountIn: bigint
  amountOut: bigint
  path: Hex | readonly Address[]
  bySender: boolean
  prices?: readonly bigint[]
}

const swapping =
  (exact: 'in' | 'out') =>
  ({ recipient, amountOut, path, bySender, prices, ...terms }: Terms, ledger: Ledger): Draft => {
    const route = typeof path === 'string' ? v3Route(path, exact, ledger) : v2Route(path)
    const amountIn = exact === 'in' ? orAll(terms.amountIn) : terms.amountIn
    const [first] = route.tokens
    const isPrepaid = exact === 'in' && (amountIn === 0n || (amountIn === 'all' && !bySender))
    if (route.version === 'V2' && first && isPrepaid) ledger.takeFromPool(token(first))
    const [payer, destination] = [bySender ? 'sender' : 'router', mapped(recipient, ledger)] as const
    return swap(ledger, { exact, route, amountIn, amountOut, payer, destination, more: priceFields(prices) })
  }

function permit({ permit, signature }: { permit: AllowancePermit; signature: Hex }): Draft {
  const { allowances, fields } = readAllowancePermit(permit)
  return {
    ...grantEffects(allowances),
    intent: 'Use a Permit2 signature',
    fields: [...fields, field.bytes('Signature', signature)],
  }
}

/** The router reverts unless `from` is the sender. */
function pull(
  pulls: { pulled: Address; amount: bigint; destination: Destination; from?: Address }[],
  ledger: Ledger,
): Draft {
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

function paying(intent: string, { paid }: Payment, fields: Draft['fields']): Draft {
  const asset = field.asset('Asset', currency(paid))
  return { intent, summary: [asset], fields: [asset, ...fields] }
}

const portion = (unit: bigint) => (payment: Payment, ledger: Ledger) => {
  const [destination, share] = [mapped(payment.recipient, ledger), payment.amount * unit]
  ledger.portion(currency(payment.paid), share, destination.to)
  return paying(`Pay a share of ${formatShare(share)}`, payment, [
    field.text('Share', formatShare(share)),
    destination.field,
  ])
}

const exactIn = 'address recipient, uint256 amountIn, uint256 amountOut'
const exactOut = 'address recipient, uint256 amountOut, uint256 amountIn'
const payers = ['bool bySender', 'bool bySender, uint256[] prices'] as const
const payment = 'address paid, address recipient, uint256 amount'
const native = [field.asset('Asset', 'native')]

/** The calls to the position managers and to Across are left out, and so are opaque. */
export const commands: Record<number, Step<Ledger>[]> = {
  0: payers.map((payer) => command(`V3_SWAP_EXACT_IN(${exactIn}, bytes path, ${payer})`, swapping('in'))),
  1: payers.map((payer) => command(`V3_SWAP_EXACT_OUT(${exactOut}, bytes path, ${payer})`, swapping('out'))),
  2: [
    command('PERMIT2_TRANSFER_FROM(address pulled, address recipient, uint160 amount)', (args, ledger) =>
      pull([{ ...args, destination: mapped(args.recipient, ledger) }], ledger),
    ),
  ],
  3: [
    command(
      `PERMIT2_PERMIT_BATCH((${detailsTuple}[] details, address spender, uint256 sigDeadline) permit, bytes signature)`,
      permit,
    ),
  ],
  4: [
    // The router keeps only 160 bits of this minimum.
    command('SWEEP(address paid, address recipient, uint160 amount)', (args, ledger) => {
      const [asset, destination] = [currency(args.paid), mapped(args.recipient, ledger)]
      ledger.sweep(asset, args.amount, destination.to)
      return paying('Pay out', args, [field.amount('At least', asset, args.amount), destination.field])
    }),
  ],
  5: [
    command(`TRANSFER(${payment})`, (args, ledger) => {
      const [asset, destination] = [currency(args.paid), mapped(args.recipient, ledger)]
      const amount = asset === 'native' ? args.amount : orAll(args.amount)
      if (amount === 'all') ledger.sweep(asset, 0n, destination.to)
      else ledger.transfer(asset, amount, destination.to)
      return paying('Pay from the router', args, [amountField('Amount', asset, amount), destination.field])
    }),
  ],
  6: [command(`PAY_PORTION(${payment})`, portion(basisPoint))],
  7: [command(`PAY_PORTION_FULL_PRECISION(${payment})`, portion(1n))],
  8: payers.map((payer) => command(`V2_SWAP_EXACT_IN(${exactIn}, address[] path, ${payer})`, swapping('in'))),
  9: payers.map((payer) => command(`V2_SWAP_EXACT_OUT(${exactOut}, address[] path, ${payer})`, swapping('out'))),
  10: [
    command(
      `PERMIT2_PERMIT((${detailsTuple} details, address spender, uint256 sigDeadline) permit, bytes signature)`,
      permit,
    ),
  ],
  11: [
    command('WRAP_ETH(address recipient, uint256 amount)', ({ recipient, amount }, ledger) => {
      const destination = mapped(recipient, ledger)
      ledger.wrap(orAll(amount), destination.to)
      return {
        intent: 'Wrap',
        summary: native,
        fields: [amountField('Amount', 'native', orAll(amount)), destination.field],
      }
    }),
  ],
  12: [
    command('UNWRAP_WETH(address recipient, uint256 minimum)', ({ recipient, minimum }, ledger) => {
      const destination = mapped(recipient, ledger)
      ledger.unwrap(minimum, destination.to)
      const intent = destination.to === ledger.call.target ? 'Unwrap' : 'Unwrap and pay out'
      return { intent, summary: native, fields: [field.amount('At least', 'native', minimum), destination.field] }
    }),
  ],
  13: [
    command(
      'PERMIT2_TRANSFER_FROM_BATCH((address from, address to, uint160 amount, address pulled)[] pulls)',
      ({ pulls }, ledger) =>
        pull(
          pulls.map((each) => ({ ...each, destination: literally(each.to) })),
          ledger,
        ),
    ),
  ],
  14: [
    command('BALANCE_CHECK_ERC20(address holder, address held, uint256 minimum)', ({ holder, held, minimum }) => ({
      intent: 'Check a balance',
      summary: [field.asset('Asset', token(held))],
      fields: [field.address('Holder', holder), field.amount('At least', token(held), minimum)],
    })),
  ],
  16: [
    command('V4_SWAP(bytes actions, bytes[] inputs)', ({ actions, inputs }, ledger) => ({
      intent: 'Trade on V4',
      fields: [field.bytes('Actions', actions)],
      children: readV4Actions(actions, inputs, ledger, source),
    })),
  ],
  19: [
    command(`V4_INITIALIZE_POOL(${poolKey}, uint160 price)`, ({ key, price }) => ({
      intent: 'Open a V4 pool',
      fields: [
        ...numbered([key.currency0, key.currency1], (each) => [field.asset('Asset', currency(each))]),
        ...poolFields(key),
        field.text('Price (square root, X96)', price),
      ],
    })),
  ],
  33: [
    command('EXECUTE_SUB_PLAN(bytes plan, bytes[] inputs)', ({ plan, inputs }, ledger) => ({
      intent: 'Run a group of steps',
      fields: [field.bytes('Commands', plan)],
      children: readCommands(plan, inputs, ledger),
    })),
  ],
}

const allowRevert = 0x80
/** The router heeds the flag only where it makes a call of its own. A swap or a payment that fails reverts all. */
const canFail = new Set([0x03, 0x0a, 0x0e, 0x13, 0x21])

function readCommands(plan: Hex, inputs: readonly Hex[], ledger: Ledger): Reading[] {
  const bytes = [...hexToBytes(plan)]
  if (bytes.length !== inputs.length)
    throw opaque(`The router is given ${bytes.length} commands, and inputs for ${inputs.length}.`)
  return bytes.map((byte, index) => {
    const code = byte & ~allowRevert
    const forms = commands[code]
    if (!forms)
      throw opaque(
        `Countersign cannot read the Universal Router command ${numberToHex(code, { size: 1 })} for ${ledger.call.target}.`,
      )
    const mayFail = byte !== code && canFail.has(code)
    return { ...ledger.within(mayFail, () => readStep(forms, inputs[index] as Hex, ledger, ledger, source)), mayFail }
  })
}

function execute(
  { plan, inputs, deadline }: { plan: Hex; inputs: readonly Hex[]; deadline?: bigint },
  call: CallInput,
  { checksum }: CallContext,
): Draft {
  const ledger = new Ledger(call, checksum, { isLocked: true })
  const fields = [field.bytes('Commands', plan), ...(deadline === undefined ? [] : [field.time('Deadline', deadline)])]
  return planOf(ledger, readCommands(plan, inputs, ledger), fields)
}

export const universalRouter = [
  decoder('execute(bytes plan, bytes[] inputs)', execute),
  decoder('execute(bytes plan, bytes[] inputs, uint256 deadline)', execute),
]
