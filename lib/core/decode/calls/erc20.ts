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
