import { type Address, type Hex, zeroAddress } from 'viem'
import { toAsset } from '../../../action/asset.ts'
import { decodersAt, type Read } from '../../decoder.ts'
import { transferEffects } from '../../effects.ts'
import { field, numbered } from '../../fields.ts'
import { onChains } from '../../known-contract.ts'
import { assetOf, itemFields } from '../../messages/seaport.ts'
import { defaultChains, deliveredTo, rawFields, untypedDecodersAt } from '../shared.ts'

// OpenSea's contracts beside Seaport.

const helper = untypedDecodersAt('OpenSea', {
  name: 'OpenSea Transfer Helper',
  at: onChains(defaultChains, '0x0000000000c2d145a2526bD8C716263bFeBe1A72'),
})

type Item = { itemType: number; token: Address; id: bigint; amount: bigint }
type Group = { items: readonly Item[]; to: Address; checksReceiver: boolean }

const bulkTransfer = helper<{ groups: readonly Group[]; conduitKey: Hex }>(
  'bulkTransfer(((uint8 itemType, address token, uint256 id, uint256 amount)[] items, address to, bool checksReceiver)[] groups, bytes32 conduitKey)',
  ({ groups, conduitKey }, { account }) => {
    const transfers = groups.flatMap(({ items, to }) =>
      items.map(({ itemType, token, id, amount }) => {
        const item = {
          itemType: BigInt(itemType),
          token,
          identifierOrCriteria: id,
          startAmount: amount,
          endAmount: amount,
        }
        return { item, asset: assetOf(item), amount, from: account, to }
      }),
    )
    return {
      intent: 'Send',
      fields: [
        ...numbered(transfers, ({ item, to }) => [...itemFields('Item', item), field.address('Recipient', to)]),
        ...numbered(groups, ({ to, checksReceiver }) => [
          field.address('Group for', to),
          field.flag('Asks a contract whether it takes NFTs', checksReceiver),
        ]),
        field.bytes('Conduit key', conduitKey),
      ],
      ...transferEffects(transfers, account),
    }
  },
)

const seaDrop = decodersAt('SeaDrop', {
  name: 'SeaDrop (OpenSea)',
  at: onChains(defaultChains, '0x00005EA00Ac477B1030CE78506496e8C2dE24bf5'),
})

type Mint = { collection: Address; feeRecipient: Address; minter: Address; quantity?: bigint }

/** SeaDrop takes the price, and leaves the minting to the collection's own code. So no delivery is promised. */
const mint: Read<Mint> = ({ collection, feeRecipient, minter, quantity, ...rest }, { account }) => {
  const summary = [
    field.asset('Collection', toAsset('erc721', collection)),
    ...(quantity === undefined ? [] : [field.text('Quantity', quantity)]),
  ]
  return {
    intent: 'Mint',
    payment: { label: 'Price', exact: true },
    summary,
    fields: [
      ...summary,
      minter === zeroAddress ? field.text('Recipient', 'The sender') : field.address('Recipient', minter),
      field.address('Fee recipient', feeRecipient),
      ...rawFields('', rest),
    ],
    ...deliveredTo('What is minted goes', minter === zeroAddress ? account : minter, account),
  }
}

const parties = 'address collection, address feeRecipient, address minter'
const stage =
  'uint256 quantity, (uint256 price, uint256 mostPerWallet, uint256 startTime, uint256 endTime, uint256 index, uint256 supply, uint256 feeBps, bool restrictsFeeRecipients) stage'

export const openSea = [
  bulkTransfer,
  seaDrop(`mintPublic(${parties}, uint256 quantity)`, mint),
  seaDrop(`mintAllowList(${parties}, ${stage}, bytes32[] proof)`, mint),
  seaDrop(`mintSigned(${parties}, ${stage}, uint256 salt, bytes signature)`, mint),
  seaDrop(`mintAllowedTokenHolder(${parties}, (address collection, uint256[] ids) held)`, mint),
]
