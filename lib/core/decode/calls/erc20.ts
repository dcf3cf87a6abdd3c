import type { Address, Hex } from 'viem'
import { type Asset, toAsset } from '../../action/asset.ts'
import { type ArgsOf, type CallInput, type Decoder, decodersOf, type Read } from '../decoder.ts'
import { grantEffects, receives, sends, spender as spenderRole, submittedPermit, transferEffects } from '../effects.ts'
import { field, signatureFields } from '../fields.ts'

type TokenCall = CallInput & { asset: Asset }

/** Like `decodersOf`, but each reader is also given the called token as an asset. */
function tokenDecodersOf(protocol: string) {
  const define = decodersOf(protocol, 'erc20')
  return <const Signature extends string>(signature: Signature, read: Read<ArgsOf<Signature>, TokenCall>) =>
    define(signature, (args, call, context) => read(args, { ...call, asset: toAsset('erc20', call.target) }, context))
}

const decoder = tokenDecodersOf('ERC-20')

export const erc20 = [
  decoder('transfer(address to, uint256 amount)', ({ to, amount }, { account, asset }) => ({
    intent: 'Send',
    fields: [field.amount('Amount', asset, amount), field.address('Recipient', to)],
    ...transferEffects([{ asset, amount, from: account, to }], account),
  })),

  decoder('transferFrom(address from, address to, uint256 amount)', ({ from, to, amount }, { account, asset }) => ({
    intent: from === account ? 'Send' : 'Transfer',
    fields: [field.amount('Amount', asset, amount), field.address('From', from), field.address('Recipient', to)],
    ...transferEffects([{ asset, amount, from, to }], account),
  })),

  decoder('approve(address spender, uint256 amount)', ({ spender, amount }, { asset }) => ({
    fields: [field.amount('Allowance', asset, amount), field.address('Spender', spender)],
    ...grantEffects([{ asset, amount, spender }]),
  })),

  // These two change the allowance relative to its current value, so their calldata sets no limit.
  decoder('increaseAllowance(address spender, uint256 amount)', ({ spender, amount }, { asset }) => ({
    intent: 'Raise allowance',
    fields: [field.amount('Raise by', asset, amount), field.address('Spender', spender)],
    beneficiaries: [spenderRole(spender)],
  })),

  decoder('decreaseAllowance(address spender, uint256 amount)', ({ spender, amount }, { asset }) => ({
    intent: 'Lower allowance',
    fields: [field.amount('Lower by', asset, amount), field.address('Spender', spender)],
  })),

  decoder(
    'permit(address owner, address spender, uint256 amount, uint256 deadline, uint8 v, bytes32 r, bytes32 s)',
    ({ owner, spender, amount, deadline, ...signature }, { account, asset }) => ({
      fields: [
        field.address('Owner', owner),
        field.amount('Allowance', asset, amount),
        field.address('Spender', spender),
        field.deadline('Signature deadline', deadline),
        ...signatureFields(signature),
      ],
      ...submittedPermit([{ asset, amount, spender }], owner, account),
    }),
  ),
]

const authorizer = tokenDecodersOf('ERC-3009')

type Signature = { v: number; r: Hex; s: Hex } | { signature: Hex }
type Authorization = Signature & {
  from: Address
  to: Address
  amount: bigint
  validAfter: bigint
  validBefore: bigint
  nonce: Hex
}

const signedWith = (signed: Signature) =>
  'signature' in signed ? [field.bytes('Signature', signed.signature)] : signatureFields(signed)

const submitTransfer: Read<Authorization, TokenCall> = (args, { account, asset }) => {
  const { from, to, amount } = args
  return {
    intent: from === account ? 'Send' : 'Submit a signed transfer',
    fields: [
      field.amount('Amount', asset, amount),
      field.address('From', from),
      field.address('Recipient', to),
      field.time('Valid after', args.validAfter),
      field.deadline('Signature deadline', args.validBefore),
      field.bytes('Nonce', args.nonce),
      ...signedWith(args),
    ],
    ...transferEffects([{ asset, amount, from, to }], account),
  }
}

const authorized = 'address from, address to, uint256 amount, uint256 validAfter, uint256 validBefore, bytes32 nonce'

export const erc3009 = (['uint8 v, bytes32 r, bytes32 s', 'bytes signature'] as const).flatMap((signed) => [
  authorizer(`transferWithAuthorization(${authorized}, ${signed})`, submitTransfer),
  authorizer(`receiveWithAuthorization(${authorized}, ${signed})`, submitTransfer),
  authorizer(`cancelAuthorization(address signer, bytes32 nonce, ${signed})`, (args) => ({
    intent: 'Cancel a signed transfer',
    fields: [field.address('Signer', args.signer), field.bytes('Nonce', args.nonce), ...signedWith(args)],
  })),
])

const wrapper = tokenDecodersOf('WETH')

export const weth: Decoder[] = [
  wrapper('deposit()', (_, { account, asset, value }) => ({
    intent: 'Wrap',
    payment: { label: 'Amount', exact: true },
    fields: [field.asset('Wrapped token', asset)],
    limits: account ? [receives(asset, value, account, true)] : [],
  })),

  wrapper('withdraw(uint256 amount)', ({ amount }, { account, asset }) => ({
    intent: 'Unwrap',
    fields: [field.amount('Amount', asset, amount)],
    limits: [sends(asset, amount, true), ...(account ? [receives('native', amount, account, true)] : [])],
  })),
].map((each) => ({ ...each, needsWrappedNative: true }))
