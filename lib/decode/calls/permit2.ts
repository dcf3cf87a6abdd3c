import { type Address, type Hex, numberToHex } from 'viem'
import { permit2Address, toAsset } from '../../action/asset.ts'
import { type CallInput, type Decoder, type Draft, decodersOf } from '../decoder.ts'
import { grantEffects, submittedPermit, transferEffects } from '../effects.ts'
import { field, numbered } from '../fields.ts'
import {
  type AllowancePermit,
  allowanceFields,
  allowanceOf,
  detailsTuple,
  listed,
  type OneOrMany,
  readAllowancePermit,
  type TransferPermit,
  transferPermitFields,
} from '../permit2.ts'
import { opaque } from '../reading.ts'

const decoder = decodersOf('Permit2')

type Signed<Permit> = { permit: Permit; owner: Address; signature: Hex }

function submitPermit({ owner, permit, signature }: Signed<AllowancePermit>, { account }: CallInput): Draft {
  const { allowances, fields } = readAllowancePermit(permit)
  return {
    fields: [field.address('Owner', owner), ...fields, field.bytes('Signature', signature)],
    ...submittedPermit(allowances, owner, account),
  }
}

type Pull = { from: Address; to: Address; amount: bigint; token: Address }

function pull(pulls: readonly Pull[], { account }: CallInput): Draft {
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

function pullWithPermit({ permit, requests, owner, signature }: SignedPull, call: CallInput): Draft {
  const [tokens, wanted] = [listed(permit.permitted).map(({ token }) => token), listed(requests)]
  if (tokens.length !== wanted.length) {
    throw opaque(`The permit's lists differ in length: ${tokens.length} for tokens and ${wanted.length} for transfers.`)
  }
  const pulls = wanted.map((request, index) => ({ ...request, from: owner, token: tokens[index] as Address }))
  const draft = pull(pulls, call)
  const signed = [field.address('Owner', owner), ...transferPermitFields(permit), field.bytes('Signature', signature)]
  return { ...draft, fields: [...draft.fields, ...signed] }
}

function pullWithWitness(args: SignedPull & { witness: Hex; witnessType: string }, call: CallInput): Draft {
  const unexplained = [field.bytes('Witness', args.witness), field.foreign('Witness type', args.witnessType)]
  return { ...pullWithPermit(args, call), unexplained }
}

const permitted = '(address token, uint256 amount)'
const request = '(address to, uint256 amount)'

const singleAndBatch = (['', '[]'] as const).flatMap((many) => {
  const permit = `(${permitted}${many} permitted, uint256 nonce, uint256 deadline) permit` as const
  const signedPull = `${permit}, ${request}${many} requests, address owner` as const
  return [
    decoder(
      `permit(address owner, (${detailsTuple}${many} details, address spender, uint256 sigDeadline) permit, bytes signature)`,
      submitPermit,
    ),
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
    // A transaction has no deadline, so an allowance for its own block has no time to name: zero stands for that.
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
      intent: 'Revoke allowance',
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
      return call.target === permit2Address ? draft : { ...draft, cautions: [impostor, ...(draft.cautions ?? [])] }
    },
  }),
)
