import { type Address, type Hex, maxUint48, numberToHex } from 'viem'
import { permit2Address, toAsset } from '../../action/asset.ts'
import { type CallDraft, type CallInput, type Decoder, decodersOf } from '../decoder.ts'
import { type Allowance, grantEffects, revocation, submittedPermit, transferEffects } from '../effects.ts'
import { field, numbered } from '../fields.ts'
import { caution, type Field, opaque } from '../reading.ts'

// Permit2's structs, which appear both in calls and in signed messages.

type Details = { token: Address; amount: bigint; expiration: bigint | number }
type PermitDetails = Details & { nonce: bigint | number }
const detailsTuple = '(address token, uint160 amount, uint48 expiration, uint48 nonce)'
type TokenPermissions = { token: Address; amount: bigint }
type OneOrMany<Item> = Item | readonly Item[]

export const listed = <Item>(items: OneOrMany<Item>) => [items].flat() as Item[]

/** Permit2 turns an expiration of zero into the time of the block that sets it. `deadline` is the latest such time. */
function allowanceOf({ token, amount, expiration }: Details, spender: Address, deadline: bigint): Allowance {
  const until = BigInt(expiration) || deadline
  return { asset: toAsset('permit2', token), amount, spender, ...(amount > 0n && until < maxUint48 && { until }) }
}

function allowanceFields({ token, amount, expiration }: Details): Field[] {
  const label = 'Allowance ends'
  return [
    field.amount('Allowance', toAsset('permit2', token), amount),
    BigInt(expiration) === 0n
      ? field.text(label, 'With the block that sets it')
      : field.time(label, BigInt(expiration)),
  ]
}

export type AllowancePermit = { details: OneOrMany<PermitDetails>; spender: Address; sigDeadline: bigint }

/** An `AllowancePermit` and its signature, as the arguments of a Solidity function. */
export const signedPermit = <Many extends '' | '[]'>(many: Many) =>
  `(${detailsTuple}${many} details, address spender, uint256 sigDeadline) permit, bytes signature` as const

export function readAllowancePermit({ details, spender, sigDeadline }: AllowancePermit) {
  return {
    allowances: listed(details).map((one) => allowanceOf(one, spender, sigDeadline)),
    fields: [
      ...numbered(listed(details), (one) => [...allowanceFields(one), field.text('Nonce', one.nonce)]),
      field.address('Spender', spender),
      field.deadline('Signature deadline', sigDeadline),
    ],
  }
}

export type TransferPermit = { permitted: OneOrMany<TokenPermissions>; nonce: bigint; deadline: bigint }

export function transferPermitFields({ permitted, nonce, deadline }: TransferPermit): Field[] {
  return [
    ...numbered(listed(permitted), ({ token, amount }) => [field.amount('Permitted', toAsset('erc20', token), amount)]),
    field.text('Nonce', nonce),
    field.deadline('Signature deadline', deadline),
  ]
}

const decoder = decodersOf('Permit2')

type Signed<Permit> = { permit: Permit; owner: Address; signature: Hex }

export function submitPermit({ owner, permit, signature }: Signed<AllowancePermit>, { account }: CallInput): CallDraft {
  const { allowances, fields } = readAllowancePermit(permit)
  return {
    fields: [field.address('Owner', owner), ...fields, field.bytes('Signature', signature)],
    ...submittedPermit(allowances, owner, account),
  }
}

type Pull = { from: Address; to: Address; amount: bigint; token: Address }

function pull(pulls: readonly Pull[], { account }: CallInput): CallDraft {
  const transfers = pulls.map(({ token, ...rest }) => ({ asset: toAsset('erc20', token), ...rest }))
  return {
    intent: 'Transfer',
    fields: numbered(transfers, ({ asset, amount, from, to }) => [
      field.amount('Amount', asset, amount),
      field.address('From', from),
      field.address('Recipient', to),
    ]),
    ...transferEffects(transfers, account),
  }
}

type SignedPull = Signed<TransferPermit> & { requests: OneOrMany<{ to: Address; amount: bigint }> }

function pullWithPermit({ permit, requests, owner, signature }: SignedPull, call: CallInput): CallDraft {
  const [tokens, wanted] = [listed(permit.permitted).map(({ token }) => token), listed(requests)]
  if (tokens.length !== wanted.length) {
    throw opaque(`The permit's lists differ in length: ${tokens.length} for tokens and ${wanted.length} for transfers.`)
  }
  const pulls = wanted.map((request, index) => ({ ...request, from: owner, token: tokens[index] as Address }))
  const draft = pull(pulls, call)
  const signed = [field.address('Owner', owner), ...transferPermitFields(permit), field.bytes('Signature', signature)]
  return { ...draft, fields: [...draft.fields, ...signed] }
}

function pullWithWitness(args: SignedPull & { witness: Hex; witnessType: string }, call: CallInput): CallDraft {
  const unexplained = [field.bytes('Witness', args.witness), field.foreign('Witness type', args.witnessType)]
  return { ...pullWithPermit(args, call), unexplained }
}

const permitted = '(address token, uint256 amount)'
const request = '(address to, uint256 amount)'

const singleAndBatch = (['', '[]'] as const).flatMap((many) => {
  const permit = `(${permitted}${many} permitted, uint256 nonce, uint256 deadline) permit` as const
  const signedPull = `${permit}, ${request}${many} requests, address owner` as const
  return [
    decoder(`permit(address owner, ${signedPermit(many)})`, submitPermit),
    decoder(`permitTransferFrom(${signedPull}, bytes signature)`, pullWithPermit),
    decoder(
      `permitWitnessTransferFrom(${signedPull}, bytes32 witness, string witnessType, bytes signature)`,
      pullWithWitness,
    ),
  ]
})

const decoders = [
  ...singleAndBatch,

  decoder('approve(address token, address spender, uint160 amount, uint48 expiration)', (args) => ({
    fields: [...allowanceFields(args), field.address('Spender', args.spender)],
    // An expiration of zero ends the allowance with the block that sets it. That time is unknown, so it stays zero.
    ...grantEffects([allowanceOf(args, args.spender, 0n)]),
  })),

  decoder('transferFrom(address from, address to, uint160 amount, address token)', (args, call) => pull([args], call)),
  decoder('transferFrom((address from, address to, uint160 amount, address token)[] pulls)', ({ pulls }, call) =>
    pull(pulls, call),
  ),

  decoder('lockdown((address token, address spender)[] pairs)', ({ pairs }) => {
    const allowances = pairs.map(({ token, spender }) => ({ asset: toAsset('permit2', token), amount: 0n, spender }))
    return {
      ...grantEffects(allowances),
      ...revocation,
      fields: numbered(allowances, ({ asset, spender }) => [
        field.asset('Token', asset),
        field.address('Spender', spender),
      ]),
    }
  }),

  decoder('invalidateNonces(address token, address spender, uint48 nonce)', ({ token, spender, nonce }) => ({
    intent: 'Cancel unused permits',
    fields: [
      field.asset('Token', toAsset('permit2', token)),
      field.address('Spender', spender),
      field.text('Next valid nonce', nonce),
    ],
  })),

  decoder('invalidateUnorderedNonces(uint256 word, uint256 mask)', ({ word, mask }) => ({
    intent: 'Cancel unused permits',
    fields: [field.text('Nonce word', word), field.bytes('Nonce mask', numberToHex(mask, { size: 32 }))],
  })),
]

const impostor = `This contract is not Permit2, which is at ${permit2Address}. It may do something else with this call.`

export const permit2 = decoders.map(
  (one): Decoder => ({
    ...one,
    async read(values, call, context) {
      const draft = await one.read(values, call, context)
      if (call.target === permit2Address) return draft
      return { ...draft, cautions: [caution(impostor), ...(draft.cautions ?? [])] }
    },
  }),
)
