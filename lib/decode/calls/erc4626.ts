import type { Address } from 'viem'
import { type Asset, isUnlimited, toAsset } from '../../action/asset.ts'
import { type CallContext, type CallInput, type Draft, decodersOf } from '../decoder.ts'
import { lossCautions, receives, recipient, sends } from '../effects.ts'
import { field } from '../fields.ts'
import { OtherContract } from '../reading.ts'

const decoder = decodersOf('ERC-4626', 'erc20')

/** Offline, the vault cannot be asked what it holds. */
async function underlyingOf(vault: Address, { tokenFacts }: CallContext): Promise<Asset | undefined> {
  const { links } = await tokenFacts(vault)
  if (!links) return undefined
  const { vaultAsset } = links
  if (vaultAsset && (await tokenFacts(vaultAsset)).standard === 'erc20') return toAsset('erc20', vaultAsset)
  throw new OtherContract(`${vault} does not answer as an ERC-4626 vault, so Countersign cannot read this call on it.`)
}

type Args = { amount: bigint; receiver: Address; owner?: Address }

/** Each function fixes one side of the exchange. The standard has no limit for the other, so that one is predicted. */
function exchange(direction: 'Deposit' | 'Withdraw', fixed: 'assets' | 'shares') {
  return async (
    { amount, receiver, owner }: Args,
    { account, target }: CallInput,
    context: CallContext,
  ): Promise<Draft> => {
    const [shares, underlying] = [toAsset('erc20', target), await underlyingOf(target, context)]
    const asset = fixed === 'shares' ? shares : underlying
    const label = fixed === 'shares' ? 'Shares' : 'Amount'
    const isPaid = (direction === 'Deposit') === (fixed === 'assets')
    const isOwn = (owner ?? account) === account
    // Many vaults read the largest amount as "all that there is".
    const isFirm = asset !== undefined && !isUnlimited(amount)
    return {
      intent: direction === 'Deposit' ? 'Deposit in a vault' : 'Withdraw from a vault',
      fields: [
        asset ? field.amount(label, asset, amount) : field.text("Amount, in base units of the vault's asset", amount),
        field.address('Recipient', receiver),
        ...(owner ? [field.address('Owner of the shares', owner)] : []),
      ],
      limits: [
        ...(isFirm && isPaid && isOwn ? [sends(asset, amount, true)] : []),
        ...(isFirm && !isPaid ? [receives(asset, amount, receiver, true)] : []),
      ],
      beneficiaries: [recipient(receiver)],
      cautions: [
        ...(underlying ? [] : ['Read as an ERC-4626 vault without asking the contract.']),
        ...(account && !isOwn ? [`This spends the shares of ${owner}, not of your account.`] : []),
        ...(account && receiver !== account ? [`The vault pays ${receiver}, and not the sender.`] : []),
        ...lossCautions(shares, receiver),
      ],
    }
  }
}

export const erc4626 = [
  decoder('deposit(uint256 amount, address receiver)', exchange('Deposit', 'assets')),
  decoder('mint(uint256 amount, address receiver)', exchange('Deposit', 'shares')),
  decoder('withdraw(uint256 amount, address receiver, address owner)', exchange('Withdraw', 'assets')),
  decoder('redeem(uint256 amount, address receiver, address owner)', exchange('Withdraw', 'shares')),
]
