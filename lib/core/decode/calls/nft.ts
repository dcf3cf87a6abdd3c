import { type Address, type Hex, maxUint256, zeroAddress } from 'viem'
import { toAsset } from '../../action/asset.ts'
import { type CallDraft, type CallInput, decodersOf } from '../decoder.ts'
import { grantEffects, transferEffects } from '../effects.ts'
import { field, numbered } from '../fields.ts'
import { opaque } from '../reading.ts'

type Nft = 'erc721' | 'erc1155'
type Parties = { from: Address; to: Address; data?: Hex }

function transfer(
  standard: Nft,
  items: { id: bigint; amount: bigint }[],
  { from, to, data = '0x' }: Parties,
  { account, target }: CallInput,
): CallDraft {
  const transfers = items.map(({ id, amount }) => ({ asset: toAsset(standard, target, id), amount, from, to }))
  return {
    intent: from === account ? 'Send' : 'Transfer',
    fields: [
      ...numbered(transfers, ({ asset, amount }) => [field.amount('Item', asset, amount)]),
      field.address('From', from),
      field.address('Recipient', to),
    ],
    unexplained: data === '0x' ? [] : [field.bytes('Data for the recipient', data)],
    ...transferEffects(transfers, account),
  }
}

const setApprovalForAll = 'setApprovalForAll(address operator, bool approved)'

function operatorOf(standard: Nft) {
  return ({ operator, approved }: { operator: Address; approved: boolean }, { target }: CallInput): CallDraft => {
    const asset = toAsset(standard, target)
    return {
      ...grantEffects([{ asset, amount: approved ? maxUint256 : 0n, spender: operator }]),
      intent: approved ? 'Allow taking a whole collection' : 'Revoke access to a collection',
      fields: [field.asset('Collection', asset), field.address('Spender', operator), field.flag('Allowed', approved)],
    }
  }
}

const single = decodersOf('ERC-721', 'erc721')
const transferOne = (args: Parties & { id: bigint }, call: CallInput) =>
  transfer('erc721', [{ id: args.id, amount: 1n }], args, call)

export const erc721 = [
  single('transferFrom(address from, address to, uint256 id)', transferOne),
  single('safeTransferFrom(address from, address to, uint256 id)', transferOne),
  single('safeTransferFrom(address from, address to, uint256 id, bytes data)', transferOne),
  single(setApprovalForAll, operatorOf('erc721')),

  // An item has one approved address at a time, and the zero address clears it.
  single('approve(address spender, uint256 id)', ({ spender, id }, { target }) => {
    const asset = toAsset('erc721', target, id)
    const revokes = spender === zeroAddress
    return {
      ...grantEffects([{ asset, amount: revokes ? 0n : 1n, spender }]),
      intent: revokes ? 'Revoke access to an NFT' : 'Allow taking an NFT',
      fields: [field.amount('Item', asset, 1n), field.address('Spender', spender)],
    }
  }),
]

const multi = decodersOf('ERC-1155', 'erc1155')

export const erc1155 = [
  multi('safeTransferFrom(address from, address to, uint256 id, uint256 amount, bytes data)', (args, call) =>
    transfer('erc1155', [args], args, call),
  ),
  multi(
    'safeBatchTransferFrom(address from, address to, uint256[] ids, uint256[] amounts, bytes data)',
    (args, call) => {
      const { ids, amounts } = args
      if (ids.length !== amounts.length) {
        throw opaque(`The batch's lists differ in length: ${ids.length} for ids and ${amounts.length} for amounts.`)
      }
      const items = ids.map((id, index) => ({ id, amount: amounts[index] as bigint }))
      return transfer('erc1155', items, args, call)
    },
  ),
  multi(setApprovalForAll, operatorOf('erc1155')),
]
