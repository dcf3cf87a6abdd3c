import { toAsset } from '../../action/asset.ts'
import { decodersOf } from '../decoder.ts'
import { receives, sends } from '../effects.ts'
import { field } from '../fields.ts'

const decoder = decodersOf('WETH', 'erc20')

export const weth = [
  decoder('deposit()', (_, { account, target, value }) => {
    const asset = toAsset('erc20', target)
    return {
      intent: 'Wrap',
      payment: { label: 'Amount', exact: true },
      fields: [field.asset('Wrapped token', asset)],
      limits: account ? [receives(asset, value, account, true)] : [],
    }
  }),

  decoder('withdraw(uint256 amount)', ({ amount }, { account, target }) => {
    const asset = toAsset('erc20', target)
    return {
      intent: 'Unwrap',
      fields: [field.amount('Amount', asset, amount)],
      limits: [sends(asset, amount, true), ...(account ? [receives('native', amount, account, true)] : [])],
    }
  }),
]
