import { type Address, zeroAddress } from 'viem'
import { type Asset, toAsset } from '../../action/asset.ts'
import { type CallDraft, type CallInput, decodersAt, decodersWherePresent, type Read } from '../decoder.ts'
import { lossCautions, noMinimum, receives, recipient, sends } from '../effects.ts'
import { field, numbered } from '../fields.ts'
import { caution, type Field, type LooseLimit } from '../reading.ts'
import { deliveredTo, rawFields } from './shared.ts'

const router = decodersAt('Curve', {
  name: 'Curve Router',
  at: {
    1: [
      '0x45312ea0eFf7E09C83CBE249fa1d7598c4C8cd4e',
      '0x16C6521Dff6baB339122a0FE25a9116693265353',
      '0xF0d4c12A5768D806021F80a262B4d39d26C58b8D',
    ],
    10: ['0x0DCDED3545D565bA3B19E683431381007245d983'],
    137: ['0x0DCDED3545D565bA3B19E683431381007245d983'],
    8453: ['0x4f37A9d177470499A2dD084621020b023fcffc1F'],
    42161: ['0x2191718CD32d02B8E60BAdFFeA33E4B5DD9A0A0D'],
  },
})

const coin = (address: Address): Asset => (/^0xe{40}$/i.test(address) ? 'native' : toAsset('erc20', address))

type Route = { route: readonly Address[]; amount: bigint; minimum: bigint; receiver?: Address }

/** A route alternates tokens and pools. The router always makes the first swap, and stops before a later pool of zero. */
const swapAlong: Read<Route> = ({ route, amount, minimum, receiver, ...rest }, { account }) => {
  const last = [2, 4, 6, 8].find((place) => route[place + 1] === zeroAddress) ?? 10
  const [sold, bought] = [coin(route[0] ?? zeroAddress), coin(route[last] ?? zeroAddress)]
  const to = receiver ?? account
  return {
    intent: 'Swap',
    payment: sold === 'native' ? { label: 'Value sent', exact: true } : undefined,
    fields: [
      field.amount('Send', sold, amount),
      field.amount('Receive at least', bought, minimum),
      ...(receiver ? [field.address('Recipient', receiver)] : []),
      ...rawFields('', { route, ...rest }),
    ],
    limits: [
      ...(sold === 'native' ? [] : [sends(sold, amount, true)]),
      ...(to ? [receives(bought, minimum, to, false)] : []),
    ],
    beneficiaries: to ? [recipient(to)] : [],
    cautions: [...(minimum === 0n ? [noMinimum] : []), ...(to ? lossCautions(bought, to) : [])],
  }
}

const routed = 'address[11] route, uint256[5][5] swaps, uint256 amount, uint256 minimum'

// Anyone can deploy a pool, and its calls name coins by their places. So its limits are for the policy to judge once
// the simulation has shown their tokens, and no card promises them.

const pool = decodersWherePresent('Curve pool')

const units = (label: string, amount: bigint, role?: Field['role']): Field => ({
  ...field.text(label, `${amount} base units`),
  integer: amount,
  role,
})

type PoolCall = { minimum?: bigint; receiver?: Address }

function poolDraft(
  intent: string,
  fields: Field[],
  { minimum, receiver }: PoolCall,
  { account }: CallInput,
): CallDraft {
  const to = receiver ?? account
  const least: LooseLimit[] =
    minimum === undefined ? [] : [{ kind: 'receive', amount: minimum, recipient: to, basis: 'guess' }]
  const { beneficiaries, cautions } = deliveredTo('The proceeds go', receiver, account)
  return {
    intent,
    payment: { label: 'Value sent', exact: true },
    fields: [
      ...fields,
      ...(minimum === undefined ? [] : [units('Receive at least', minimum, 'limit')]),
      ...(receiver ? [field.address('Recipient', receiver)] : []),
    ],
    looseLimits: least,
    beneficiaries,
    cautions: [...cautions, ...(minimum === 0n ? [noMinimum] : [])],
  }
}

const place = (label: string, index: bigint) => field.text(label, `Coin ${index} of the pool`)

const exchange: Read<PoolCall & { sold: bigint; bought: bigint; amount: bigint }> = (args, call) =>
  poolDraft('Swap', [place('Sell', args.sold), place('Buy', args.bought), units('Amount', args.amount)], args, call)

const withdrawOne: Read<PoolCall & { amount: bigint; bought: bigint }> = (args, call) =>
  poolDraft('Remove liquidity', [units('Pool tokens', args.amount), place('Take as', args.bought)], args, call)

const deposit: Read<PoolCall & { amounts: readonly bigint[] }> = ({ amounts, ...args }, call) => {
  const fields = numbered(amounts, (amount) => [units('Deposit', amount)])
  // A deposit that leaves out a coin is partly a swap. One of every coin may be a pool's first, which has no price.
  if (args.minimum !== 0n || amounts.includes(0n)) return poolDraft('Add liquidity', fields, args, call)
  const draft = poolDraft(
    'Add liquidity',
    [...fields, units('Receive at least', 0n)],
    { receiver: args.receiver },
    call,
  )
  return {
    ...draft,
    cautions: [...(draft.cautions ?? []), caution('This sets no minimum on the pool tokens that it buys.')],
  }
}

/** A withdrawal of every coin is in proportion, and trades nothing. */
const withdraw: Read<PoolCall & { amount: bigint; minimums: readonly bigint[] }> = (args, call) => {
  const fields = [units('Pool tokens', args.amount), ...numbered(args.minimums, (least) => [units('At least', least)])]
  return poolDraft('Remove liquidity', fields, args, call)
}

const pools = (['', ', address receiver'] as const).flatMap((to) => [
  ...(['int128', 'uint256'] as const).flatMap((index) => [
    pool(`exchange(${index} sold, ${index} bought, uint256 amount, uint256 minimum${to})`, exchange),
    pool(`exchange_underlying(${index} sold, ${index} bought, uint256 amount, uint256 minimum${to})`, exchange),
    pool(`remove_liquidity_one_coin(uint256 amount, ${index} bought, uint256 minimum${to})`, withdrawOne),
  ]),
  ...(['', '2', '3'] as const).flatMap((coins) => [
    pool(`add_liquidity(uint256[${coins}] amounts, uint256 minimum${to})`, deposit),
    pool(`remove_liquidity(uint256 amount, uint256[${coins}] minimums${to})`, withdraw),
  ]),
])

export const curve = [
  router(`exchange(${routed})`, swapAlong),
  router(`exchange(${routed}, address[5] pools)`, swapAlong),
  router(`exchange(${routed}, address[5] pools, address receiver)`, swapAlong),
  ...pools,
]
