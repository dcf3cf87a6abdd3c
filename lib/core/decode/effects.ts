import { type Address, zeroAddress } from 'viem'
import type { Asset } from '../action/asset.ts'
import { type Beneficiary, type Caution, caution, distinct, type Limit, type Power, type Reading } from './reading.ts'

type Effects = Pick<Reading, 'limits' | 'beneficiaries' | 'cautions'>

export const recipient = (address: Address): Beneficiary => ({ role: 'recipient', address })
export const spender = (address: Address): Beneficiary => ({ role: 'spender', address })

/** The holder of a power that the decoder itself warns of, since it knows what the power allows. */
export function empowered(power: Power, label: string, address: Address): Beneficiary {
  return { ...spender(address), power, label, isExplained: true }
}

export const sends = (asset: Asset, amount: bigint, exact: boolean): Limit => ({ kind: 'send', asset, amount, exact })

export function receives(asset: Asset, amount: bigint, recipient: Address, exact: boolean): Limit {
  return { kind: 'receive', asset, amount, recipient, exact, ...(asset === 'native' && { forwardable: true }) }
}

export const noMinimum = caution('This swap sets no minimum, so it can return nothing at all.')

export function lossCautions(asset: Asset, to: Address): Caution[] {
  if (to === zeroAddress) return [caution('The recipient is the zero address. Nobody can recover what is sent there.')]
  if (asset.includes(to.toLowerCase()))
    return [caution("The recipient is the token's own contract. Tokens sent there are usually lost.")]
  return []
}

type Transfer = { asset: Asset; amount: bigint; from: Address | undefined; to: Address }

/** The card's "From" row shows the signing account, so a transfer from any other holder needs a caution. */
function payerCautions(from: Address | undefined, account: Address | undefined): Caution[] {
  return account && from !== account ? [caution(`This moves the tokens of ${from}, not of your account.`)] : []
}

/** The effects of exact transfers. Only a transfer from the account itself counts as a send. */
export function transferEffects(transfers: Transfer[], account: Address | undefined): Effects {
  return {
    limits: transfers.flatMap(({ asset, amount, from, to }) => [
      ...(from === account ? [sends(asset, amount, true)] : []),
      receives(asset, amount, to, true),
    ]),
    beneficiaries: [...new Set(transfers.map(({ to }) => to))].map(recipient),
    cautions: distinct(
      transfers.flatMap(({ asset, from, to }) => [...payerCautions(from, account), ...lossCautions(asset, to)]),
    ),
  }
}

export type Allowance = { asset: Asset; amount: bigint; spender: Address; until?: bigint }

export const revocation = { intent: 'Revoke allowance', revokes: true }

/** The effects of setting allowances. A spender whose allowance is revoked is not a beneficiary. */
export function grantEffects(
  allowances: Allowance[],
): Pick<Reading, 'intent' | 'revokes' | 'limits' | 'beneficiaries'> {
  const granted = allowances.filter(({ amount }) => amount > 0n)
  const revokes = granted.length === 0 && allowances.length > 0
  return {
    ...(revokes ? revocation : { intent: 'Allow spending' }),
    limits: allowances.map((allowance) => ({ kind: 'grant', ...allowance })),
    beneficiaries: [...new Set(granted.map((allowance) => allowance.spender))].map(spender),
  }
}

/** Anyone can submit a permit. It grants the account's tokens only if the account is the permit's owner. */
export function submittedPermit(allowances: Allowance[], owner: Address, account: Address | undefined) {
  return owner === account ? grantEffects(allowances) : { intent: 'Submit a permit' }
}
