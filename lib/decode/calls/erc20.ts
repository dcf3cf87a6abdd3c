import { toAsset } from '../../action/asset.ts'
import { decodersOf } from '../decoder.ts'
import { grantEffects, spender as spenderRole, submittedPermit, transferEffects } from '../effects.ts'
import { field, signatureFields } from '../fields.ts'

const decoder = decodersOf('ERC-20', 'erc20')

export const erc20 = [
  decoder('transfer(address to, uint256 amount)', ({ to, amount }, { account, target }) => {
    const asset = toAsset('erc20', target)
    return {
      intent: 'Send',
      fields: [field.amount('Amount', asset, amount), field.address('Recipient', to)],
      ...transferEffects([{ asset, amount, from: account, to }], account),
    }
  }),

  decoder('transferFrom(address from, address to, uint256 amount)', ({ from, to, amount }, { account, target }) => {
    const asset = toAsset('erc20', target)
    return {
      intent: from === account ? 'Send' : 'Transfer',
      fields: [field.amount('Amount', asset, amount), field.address('From', from), field.address('Recipient', to)],
      ...transferEffects([{ asset, amount, from, to }], account),
    }
  }),

  decoder('approve(address spender, uint256 amount)', ({ spender, amount }, { target }) => {
    const asset = toAsset('erc20', target)
    return {
      fields: [field.amount('Allowance', asset, amount), field.address('Spender', spender)],
      ...grantEffects([{ asset, amount, spender }]),
    }
  }),

  // The allowance that these two leave depends on the one that they find, so the calldata sets no limit.
  decoder('increaseAllowance(address spender, uint256 amount)', ({ spender, amount }, { target }) => ({
    intent: 'Raise allowance',
    fields: [field.amount('Raise by', toAsset('erc20', target), amount), field.address('Spender', spender)],
    beneficiaries: [spenderRole(spender)],
  })),

  decoder('decreaseAllowance(address spender, uint256 amount)', ({ spender, amount }, { target }) => ({
    intent: 'Lower allowance',
    fields: [field.amount('Lower by', toAsset('erc20', target), amount), field.address('Spender', spender)],
  })),

  decoder(
    'permit(address owner, address spender, uint256 amount, uint256 deadline, uint8 v, bytes32 r, bytes32 s)',
    ({ owner, spender, amount, deadline, ...signature }, { account, target }) => {
      const asset = toAsset('erc20', target)
      return {
        fields: [
          field.address('Owner', owner),
          field.amount('Allowance', asset, amount),
          field.address('Spender', spender),
          field.time('Signature deadline', deadline),
          ...signatureFields(signature),
        ],
        ...submittedPermit([{ asset, amount, spender }], owner, account),
      }
    },
  ),
]
