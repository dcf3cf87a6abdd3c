import type { Address } from 'viem'
import { type Asset, toAsset } from '../../action/asset.ts'
import type { Read } from '../decoder.ts'
import { transferEffects } from '../effects.ts'
import { field, numbered } from '../fields.ts'
import { onChains } from '../known-contract.ts'
import { decodersWithCopies, defaultChains, zipped } from './shared.ts'

type Args = { token?: Address; recipients: readonly Address[]; amounts: readonly bigint[] }

const pay: Read<Args> = ({ token, recipients, amounts }, { account }) => {
  const asset: Asset = token ? toAsset('erc20', token) : 'native'
  const transfers = zipped(recipients, amounts).map(([to, amount]) => ({ asset, amount, from: account, to }))
  const effects = transferEffects(transfers, account)
  return {
    intent: transfers.length === 1 ? 'Send' : `Make ${transfers.length} payments`,
    payment: token ? undefined : { label: 'Value sent', exact: true },
    fields: [
      field.asset('Asset', asset),
      ...numbered(transfers, ({ amount, to }) => [
        field.amount('Amount', asset, amount),
        field.address('Recipient', to),
      ]),
    ],
    ...effects,
    // The call's value already bounds the native asset, and what is left of it is refunded.
    limits: effects.limits.filter(({ kind }) => token || kind !== 'send'),
  }
}

const contract = {
  name: 'Disperse',
  at: onChains(
    defaultChains,
    '0xD152f549545093347A162Dce210e7293f1452150',
    '0xd15fE25eD0Dba12fE05e7029C88b10C25e8880E3',
  ),
}

const lists = 'address[] recipients, uint256[] amounts'

export const disperse = decodersWithCopies('Disperse', [contract], (decoder) => [
  decoder(`disperseEther(${lists})`, pay),
  decoder(`disperseToken(address token, ${lists})`, pay),
  decoder(`disperseTokenSimple(address token, ${lists})`, pay),
])
