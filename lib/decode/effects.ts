import { type Address, zeroAddress } from 'viem'
import type { Asset } from '../action/asset.ts'
import type { Beneficiary, Limit, Reading } from './reading.ts'

type Effects = Pick<Reading, 'limits' | 'beneficiaries' | 'cautions'>

export const recipient = (address: Address): Beneficiary => ({ role: 'recipient', address })
export const spender = (address: Address): Beneficiary => ({ role: 'spender', address })

export const sends = (asset: Asset, amount: bigint, exact: boolean): Limit => ({ kind: 'send', asset, amount, exact })

export function receives(asset: Asset, amount: bigint, recipient: Address, exact: boolean): Limit {
  return { kind: 'receive', asset, amount, recipient, exact, ...(asset === 'native' && { forwardable: true }) }
}

export const noMinimum = 'This swap sets no minimum, so it can return nothing at all.'

export function lossCautions(asset: Asset, to: Address): string[] {
  if (to === zeroAddress) return ['The recipient is the zero address. Nobody can recover what is sent there.']
  if (asset.includes(to.toLowerCase()))
    return ["The recipient is the token's own contract. Tokens sent there are usually lost."]
  return []
}

type Transfer = { asset: Asset; amount: bigint; from: Address | undefined; to: Address }

/** A card's own "From" is the account that signs, which would otherwise pass for the payer. */
function payerCautions(from: Address | undefined, account: Address | undefined): string[] {
  return account && from !== account ? [`This moves the tokens of ${from}, not of your account.`] : []
}

/** Exact transfers. Only what the account itself holds can leave it. */
export function transferEffects(transfers: Transfer[], account: Address | undefined): Effects {
  return {
    limits: transfers.flatMap(({ asset, amount, from, to }) => [
      ...(from === account ? [sends(asset, amount, true)] : []),
      receives(asset, amount, to, true),
    ]),
    beneficiaries: [...new Set(transfers.map(({ to }) => to))].map(recipient),
    cautions: [
      ...new Set(
        transfers.flatMap(({ asset, from, to }) => [...payerCautions(from, account), ...lossCautions(asset, to)]),
      ),
    ],
  }
}

export type Allowance = { asset: Asset; amount: bigint; spender: Address; until?: bigint }

/** Allowances that are set. Nobody benefits from a revocation. */
export function grantEffects(allowances: Allowance[]): Pick<Reading, 'intent' | 'limits' | 'beneficiaries'> {
  const granted = allowances.filter(({ amount }) => amount > 0n)
  return {
    intent: granted.length === 0 && allowances.length > 0 ? 'Revoke allowance' : 'Allow spending',
    limits: allowances.map((allowance) => ({ kind: 'grant', ...allowance })),
    beneficiaries: [...new Set(granted.map((allowance) => allowance.spender))].map(spender),
  }
}

/** A permit that a call submits. Anyone can submit one, and another owner's grants nothing of the account's. */
export function submittedPermit(allowances: Allowance[], owner: Address, account: Address | undefined) {
  return owner === account ? grantEffects(allowances) : { intent: 'Submit a permit' }
}
