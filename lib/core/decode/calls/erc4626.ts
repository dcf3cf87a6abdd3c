import type { Address } from 'viem'
import { type Asset, isUnlimited, toAsset } from '../../action/asset.ts'
import { type CallContext, decodersOf, type Read } from '../decoder.ts'
import { lossCautions, receives, recipient, sends } from '../effects.ts'
import { field } from '../fields.ts'
import { caution, OtherKind } from '../reading.ts'

const decoder = decodersOf('ERC-4626', 'erc20')

/** The vault's underlying asset, or undefined offline, where the vault cannot be asked. */
async function underlyingOf(vault: Address, { tokenFacts }: CallContext): Promise<Asset | undefined> {
  const { links } = await tokenFacts(vault)
  if (!links) return undefined
  const { vaultAsset } = links
  if (vaultAsset && (await tokenFacts(vaultAsset)).standard === 'erc20') return toAsset('erc20', vaultAsset)
  throw new OtherKind(`${vault} does not answer as an ERC-4626 vault, so Countersign cannot read this call on it.`)
}

type Args = { amount: bigint; receiver: Address; owner?: Address }

/** Each function fixes either the assets or the shares. ERC-4626 puts no limit on the other side of the exchange. */
function exchange(direction: 'Deposit' | 'Withdraw', fixed: 'assets' | 'shares'): Read<Args> {
  return async ({ amount, receiver, owner }, { account, target }, context) => {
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
        ...(underlying ? [] : [caution('Read as an ERC-4626 vault without asking the contract.')]),
        ...(account && !isOwn ? [caution(`This spends the shares of ${owner}, not of your account.`)] : []),
        ...(account && receiver !== account ? [caution(`The vault pays ${receiver}, and not the sender.`)] : []),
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
