import { type Address, type Hex, maxUint128, zeroAddress } from 'viem'
import { type CallContext, type CallDraft, type CallInput, type Decoder, decodersAt } from '../../decoder.ts'
import { field, numbered } from '../../fields.ts'
import { type KnownContract, onChains } from '../../known-contract.ts'
import { builtInSource, distinct, type Field, OtherKind, type Reading } from '../../reading.ts'
import type { Ledger } from '../router/ledger.ts'
import { outcomeOf } from '../router/outcome.ts'
import { poolFee, type RouterStep, readStep, stepDefiner, token } from '../router/steps.ts'
import { deliveredTo, goesElsewhere, zipped } from '../shared.ts'
import { openLedger, peripherySteps } from '../uniswap-v3.ts'
import {
  areNoMinimums,
  assetFields,
  atAnyPrice,
  changeIsLeft,
  type Highlights,
  intentOf,
  intents,
  ownerEffects,
  type Pair,
  type Position,
  pairFields,
  positionField,
  rangeField,
  readPosition,
  withoutRepeats,
} from './position.ts'

// Uniswap V3's NonfungiblePositionManager, and any fork of it that answers WETH9().

const managers: KnownContract[] = [
  {
    name: 'Uniswap V3 Positions',
    at: {
      ...onChains([1, 10, 137, 42161], '0xC36442b4a4522E871399CD717aBDD847Ab11FE88'),
      8453: ['0x03a520b32C04BF3bEEf7BEb72E919cf822Ed34f1'],
      11155111: ['0x1238536071E1c677A632429e3655c799b22cDA52'],
    },
  },
  {
    name: 'PancakeSwap V3 Positions',
    at: onChains([1, 56, 8453, 42161], '0x46A15B0b27311cedF172AB29E4f4766fbE7F4364'),
  },
  { name: 'Aerodrome Slipstream Positions', at: { 8453: ['0x827922686190790b37229fd06084350E74485b72'] } },
  { name: 'Velodrome Slipstream Positions', at: { 10: ['0x416b433906b1B72FA758e166e239c43d68dC6F29'] } },
]

const protocol = 'V3 positions'
const source = builtInSource(protocol)

type State = Highlights & { ledger: Ledger; position: Position }
const step = stepDefiner<State>()

type Deposit = { most0: bigint; most1: bigint; least0: bigint; least1: bigint; deadline: bigint }

function deposit(assets: Pair | undefined, terms: Deposit, { ledger }: State) {
  const { most0, most1, least0, least1 } = terms
  if (!assets) ledger.unspentValue = 0n
  else
    for (const [side, most] of [most0, most1].entries())
      if (most > 0n) ledger.pullOrWrap(assets[side ? 1 : 0], most, true)
  return {
    intent: intents.add,
    summary: assetFields(assets),
    fields: [
      ...pairFields('deposit at most', assets, most0, most1),
      ...pairFields('deposit at least', assets, least0, least1),
      field.deadline('Deadline', terms.deadline),
    ],
    // A deposit of one token fails once the price has entered its range, so it needs no minimum.
    cautions: areNoMinimums(least0, least1) && most0 > 0n && most1 > 0n ? [atAnyPrice] : [],
  }
}

type Mint = Deposit & { token0: Address; token1: Address; lower: number; upper: number; recipient: Address }

function mint(terms: Mint, pool: Field[], state: State): CallDraft {
  const draft = deposit([token(terms.token0), token(terms.token1)], terms, state)
  const { beneficiaries, cautions } = deliveredTo('The position goes', terms.recipient, state.ledger.call.account)
  const range = rangeField(terms.lower, terms.upper)
  state.highlights.push(...pool.slice(0, 1), range)
  return {
    ...draft,
    fields: [...pool, range, ...draft.fields, field.address('Recipient', terms.recipient)],
    beneficiaries,
    cautions: [...cautions, ...draft.cautions],
  }
}

const tokens = 'address token0, address token1'
const amounts = 'uint256 most0, uint256 most1, uint256 least0, uint256 least1'
const minted = `int24 lower, int24 upper, ${amounts}, address recipient, uint256 deadline` as const
const firstPrice = (price: bigint) => field.text('Price of a pool that this opens (square root, X96)', price)

const opening = [
  step(`mint((${tokens}, uint24 fee, ${minted}) terms)`, ({ terms }, state) =>
    mint(terms, [poolFee(terms.fee)], state),
  ),
  // Slipstream tells its pools apart by their tick spacing.
  step(`mint((${tokens}, int24 spacing, ${minted}, uint160 price) terms)`, ({ terms }, state) =>
    mint(terms, [field.text('Tick spacing', terms.spacing), firstPrice(terms.price)], state),
  ),
  step(
    `createAndInitializePoolIfNecessary(${tokens}, uint24 fee, uint160 price)`,
    ({ token0, token1, fee, price }) => ({
      intent: 'Open a pool',
      summary: assetFields([token(token0), token(token1)]),
      fields: [
        ...numbered([token0, token1], (each) => [field.asset('Asset', token(each))]),
        poolFee(fee),
        firstPrice(price),
      ],
    }),
  ),
]

/** The first word of each of these is the position's id. */
const changing = [
  step(`increaseLiquidity((uint256 id, ${amounts}, uint256 deadline) terms)`, ({ terms }, state) => {
    const draft = deposit(state.position.assets, terms, state)
    const { cautions = [], ...effects } = ownerEffects(state.position, state.ledger.call)
    state.highlights.push(positionField(terms.id))
    const fields = [positionField(terms.id), ...draft.fields]
    return { ...draft, ...effects, fields, cautions: [...cautions, ...draft.cautions] }
  }),

  // These minimums bound what the position is credited with. Only `collect` pays, and it checks no minimum.
  step(
    'decreaseLiquidity((uint256 id, uint128 liquidity, uint256 least0, uint256 least1, uint256 deadline) terms)',
    ({ terms: { id, liquidity, least0, least1, deadline } }, { position: { assets }, highlights }) => {
      const shown = [positionField(id), ...pairFields('token freed, at least', assets, least0, least1)]
      highlights.push(...shown)
      return {
        intent: intents.remove,
        summary: assetFields(assets),
        fields: [...shown, field.text('Liquidity', liquidity), field.deadline('Deadline', deadline)],
        cautions: areNoMinimums(least0, least1) ? [atAnyPrice] : [],
      }
    },
  ),

  step(
    'collect((uint256 id, address recipient, uint128 most0, uint128 most1) terms)',
    ({ terms: { id, recipient, most0, most1 } }, { ledger, position: { assets }, highlights }) => {
      const { account, target } = ledger.call
      const isKept = recipient === zeroAddress || recipient === target
      if (isKept) for (const asset of assets ?? []) ledger.deliver({ asset, least: 0n, check: 'none' }, target)
      highlights.push(positionField(id))
      return {
        intent: intents.collect,
        summary: assetFields(assets),
        fields: [
          positionField(id),
          ...(most0 === maxUint128 && most1 === maxUint128
            ? [field.text('Amount', 'All that is owed')]
            : pairFields('token, at most', assets, most0, most1)),
          recipient === zeroAddress ? field.text('Recipient', 'The contract') : field.address('Recipient', recipient),
        ],
        ...deliveredTo('The proceeds go', isKept ? undefined : recipient, account),
      }
    },
  ),
]

const close = ({ id }: { id: bigint }) => ({ intent: 'Close an empty position', fields: [positionField(id)] })
const burn = 'burn(uint256 id)'

const own = [...opening, ...changing]
const steps: RouterStep<State>[] = [
  ...own,
  step(burn, close),
  ...peripherySteps.map((each) => ({
    ...each,
    read: (values: readonly unknown[], { ledger }: State) => each.read(values, ledger),
  })),
]

const stepOf = (calldata: Hex) => steps.find(({ selector }) => calldata.startsWith(selector))

function positionIn(calldata: Hex, { target }: CallInput, context: CallContext): Promise<Position> | Position {
  if (calldata.length < 74 || !changing.some(({ selector }) => calldata.startsWith(selector))) return {}
  return readPosition(context, target, BigInt(`0x${calldata.slice(10, 74)}`), {
    signature: 'positions(uint256)',
    first: 2,
  })
}

/** What all the steps do together. */
function totalOf(ledger: Ledger, highlights: Field[], calls: readonly Hex[]) {
  const { limits, beneficiaries, cautions } = outcomeOf(ledger)
  const { account, value } = ledger.call
  const isRefunded = calls.some((calldata) => stepOf(calldata)?.name === 'refundETH')
  return {
    payment: { label: 'Value sent', exact: true },
    summary: withoutRepeats(highlights),
    limits: limits.map((limit) => (limit.kind === 'grant' ? limit : { ...limit, exact: true })),
    beneficiaries,
    cautions: distinct([
      ...ledger.payouts.flatMap(({ to }) => goesElsewhere('The proceeds go', to, account)),
      ...cautions,
      ...(ledger.unspentValue < value && !isRefunded ? [changeIsLeft] : []),
    ]),
  }
}

/** Reads a multicall as one sequence of steps. Returns undefined unless it is on positions, and every item is a step. */
export async function readPositionCalls(
  calls: readonly Hex[],
  fields: Field[],
  call: CallInput,
  context: CallContext,
): Promise<CallDraft | undefined> {
  const forms = calls.flatMap((calldata) => stepOf(calldata) ?? [])
  const isOnPositions = forms.length === calls.length && forms.some((form) => own.includes(form))
  const ledger = isOnPositions && (await openLedger(call, context, source))
  if (!ledger) return undefined
  const [children, highlights] = [[] as Reading[], [] as Field[]]
  for (const [form, calldata] of zipped(forms, calls)) {
    const position = await positionIn(calldata, call, context)
    children.push(readStep(form, `0x${calldata.slice(10)}`, ledger, { ledger, position, highlights }))
  }
  return { ...totalOf(ledger, highlights, calls), intent: intentOf(children), fields, children }
}

const alone = own.map(
  (form): Decoder => ({
    ...form,
    ...source,
    async read(values, call, context) {
      const ledger = await openLedger(call, context, source)
      if (!ledger) throw new OtherKind(`${call.target} does not answer as a manager of V3 positions.`)
      const state = { ledger, position: await positionIn(call.calldata, call, context), highlights: [] }
      const { intent, fields, beneficiaries, paysForRecord, cautions = [] } = form.read(values, state)
      const total = totalOf(ledger, state.highlights, [])
      return { ...total, intent, fields, beneficiaries, paysForRecord, cautions: [...cautions, ...total.cautions] }
    },
  }),
)

export const v3Positions = [...alone, decodersAt(protocol, ...managers)(burn, close)]
