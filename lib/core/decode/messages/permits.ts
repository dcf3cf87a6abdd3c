import { type Address, type Hex, maxUint48, maxUint256 } from 'viem'
import { type Asset, toAsset } from '../../action/asset.ts'
import { smaller } from '../../action/simulation.ts'
import {
  type AllowancePermit,
  listed,
  readAllowancePermit,
  type TransferPermit,
  transferPermitFields,
} from '../calls/permit2.ts'
import { grantEffects, transferEffects } from '../effects.ts'
import { field } from '../fields.ts'
import { caution } from '../reading.ts'
import type { MessageDraft } from './draft.ts'

/** `owner` is the holder whose tokens the permit concerns. */
type PermitDraft = Omit<MessageDraft, 'source'> & { owner?: Address }

export type Permit = {
  protocol: string
  verifier: 'token' | 'permit2'
  primaryType: string
  /** Each struct's members, as EIP-712's `encodeType` writes them. */
  structs: Record<string, string>
  /** Set if the primary type has further members, Permit2's "witness", which the spender defines. */
  witnessed?: true
  /** Each reader declares the shape of `message`, which `structs` has matched. `token` is the verifying contract. */
  read(message: never, token: Asset): PermitDraft
}

function ofToken(protocol: string, primaryType: string, members: string, read: Permit['read']): Permit {
  return { protocol, verifier: 'token', primaryType, structs: { [primaryType]: members }, read }
}

type Erc2612 = { owner: Address; spender: Address; value: bigint; nonce: bigint; deadline?: bigint }

// The deadline limits when the signature can be submitted. The allowance that it sets never expires.
function readErc2612({ owner, spender, value, nonce, deadline }: Erc2612, asset: Asset): PermitDraft {
  return {
    ...grantEffects([{ asset, amount: value, spender }]),
    owner,
    deadline,
    fields: [
      field.address('Owner', owner),
      field.amount('Allowance', asset, value),
      field.address('Spender', spender),
      field.text('Nonce', nonce),
      deadline === undefined
        ? field.text('Signature deadline', 'None')
        : field.deadline('Signature deadline', deadline),
    ],
  }
}

type Dai = { holder: Address; spender: Address; nonce: bigint; expiry: bigint; allowed: boolean }

// DAI's permit is all or nothing, and its expiry of zero means never.
function readDai({ holder, spender, nonce, expiry, allowed }: Dai, asset: Asset): PermitDraft {
  const value = allowed ? maxUint256 : 0n
  return readErc2612({ owner: holder, spender, value, nonce, deadline: expiry || undefined }, asset)
}

type Authorization = { from: Address; to: Address; value: bigint; validAfter: bigint; validBefore: bigint; nonce: Hex }

function readAuthorization(submitter: string) {
  return ({ from, to, value, validAfter, validBefore, nonce }: Authorization, asset: Asset): PermitDraft => {
    const start = field.time('Valid after', validAfter)
    const submittedBy = field.text('Can be submitted by', submitter)
    return {
      ...transferEffects([{ asset, amount: value, from, to }], from),
      intent: 'Authorise a payment',
      owner: from,
      deadline: validBefore,
      shouldExpire: true,
      summary: [...(validAfter > 0n ? [start] : []), submittedBy],
      fields: [
        field.address('From', from),
        field.amount('Amount', asset, value),
        field.address('Recipient', to),
        start,
        field.time('Valid before', validBefore),
        field.bytes('Nonce', nonce),
        submittedBy,
      ],
    }
  }
}

function readCancellation({ authorizer, nonce }: { authorizer: Address; nonce: Hex }, asset: Asset): PermitDraft {
  const summary = [field.asset('Token', asset), field.bytes('Nonce', nonce)]
  const fields = [field.address('From', authorizer), ...summary]
  return { intent: 'Cancel a payment authorisation', owner: authorizer, summary, fields }
}

function readAllowances(permit: AllowancePermit): PermitDraft {
  const { allowances, fields } = readAllowancePermit(permit)
  return { ...grantEffects(allowances), fields, deadline: permit.sigDeadline }
}

function readTransfers(permit: TransferPermit & { spender: Address }): PermitDraft {
  const { permitted, spender, deadline } = permit
  // A token that is listed twice can be taken twice.
  const totals = new Map<Asset, bigint>()
  for (const { token, amount } of listed(permitted).filter((one) => one.amount > 0n)) {
    const asset = toAsset('permit2', token)
    totals.set(asset, smaller((totals.get(asset) ?? 0n) + amount, maxUint256))
  }
  const until = deadline < maxUint48 && { until: deadline }
  return {
    ...grantEffects([...totals].map(([asset, amount]) => ({ asset, amount, spender, ...until }))),
    intent: 'Allow one transfer',
    deadline,
    fields: [...transferPermitFields(permit), field.address('Spender', spender)],
    cautions: [caution('The spender chooses who receives the tokens: this permit names no recipient.')],
  }
}

function ofPermit2(primaryType: string, members: string, held: Permit['structs'], read: Permit['read']): Permit {
  return { protocol: 'Permit2', verifier: 'permit2', primaryType, structs: { [primaryType]: members, ...held }, read }
}

function allowancePermit(primaryType: string, many: '' | '[]'): Permit {
  const members = `PermitDetails${many} details,address spender,uint256 sigDeadline`
  const PermitDetails = 'address token,uint160 amount,uint48 expiration,uint48 nonce'
  return ofPermit2(primaryType, members, { PermitDetails }, readAllowances)
}

function transferPermit(primaryType: string, many: '' | '[]'): Permit {
  const members = `TokenPermissions${many} permitted,address spender,uint256 nonce,uint256 deadline`
  return ofPermit2(primaryType, members, { TokenPermissions: 'address token,uint256 amount' }, readTransfers)
}

export const authorizationMembers =
  'address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce'

export const permits: Permit[] = [
  ofToken(
    'ERC-2612',
    'Permit',
    'address owner,address spender,uint256 value,uint256 nonce,uint256 deadline',
    readErc2612,
  ),
  ofToken('DAI permit', 'Permit', 'address holder,address spender,uint256 nonce,uint256 expiry,bool allowed', readDai),
  ofToken('ERC-3009', 'TransferWithAuthorization', authorizationMembers, readAuthorization('Anyone')),
  ofToken('ERC-3009', 'ReceiveWithAuthorization', authorizationMembers, readAuthorization('The recipient')),
  ofToken('ERC-3009', 'CancelAuthorization', 'address authorizer,bytes32 nonce', readCancellation),
  allowancePermit('PermitSingle', ''),
  allowancePermit('PermitBatch', '[]'),
  transferPermit('PermitTransferFrom', ''),
  transferPermit('PermitBatchTransferFrom', '[]'),
  { ...transferPermit('PermitWitnessTransferFrom', ''), witnessed: true },
  { ...transferPermit('PermitBatchWitnessTransferFrom', '[]'), witnessed: true },
]
