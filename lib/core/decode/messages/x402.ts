import type { Address } from 'viem'
import { toAsset } from '../../action/asset.ts'
import { lossCautions, recipient, sends, transferEffects } from '../effects.ts'
import { field } from '../fields.ts'
import { type TypeDraft, type Witnessed, type WitnessType, witnessStructs } from './draft.ts'

// x402 pays a token without ERC-3009 through Permit2. The spender is a proxy that can pay only the witness's `to`.

type Payment = Witnessed<{ to: Address; validAfter: bigint }>
type CappedPayment = Payment & Witnessed<{ facilitator: Address }>

const start = (validAfter: bigint) => (validAfter > 0n ? [field.time('Valid after', validAfter)] : [])

function readExact({ permitted: { token, amount }, witness }: Payment, account: Address | undefined): TypeDraft {
  return {
    ...transferEffects([{ asset: toAsset('erc20', token), amount, from: account, to: witness.to }], account),
    intent: 'Authorise a payment',
    paidToken: token,
    shouldExpire: true,
    summary: [...start(witness.validAfter), field.text('Can be submitted by', 'Anyone')],
  }
}

function readCapped({ permitted: { token, amount }, witness }: CappedPayment): TypeDraft {
  const asset = toAsset('erc20', token)
  return {
    intent: 'Authorise a payment up to a limit',
    paidToken: token,
    shouldExpire: true,
    limits: [sends(asset, amount, false)],
    beneficiaries: [recipient(witness.to)],
    cautions: lossCautions(asset, witness.to),
    summary: [...start(witness.validAfter), field.address('Amount chosen by', witness.facilitator)],
  }
}

/** A proxy is deployed with CREATE2, so its address stands for the same code on every chain. */
const scheme = (proxy: Address, Witness: string, read: WitnessType['read']): WitnessType => ({
  name: 'x402',
  ...witnessStructs('Witness', { Witness }),
  isSpender: (spender) => spender === proxy,
  read,
})

export const x402 = [
  scheme('0x402085c248EeA27D92E8b30b2C58ed07f9E20001', 'address to,uint256 validAfter', readExact),
  scheme('0x4020A4f3b7b90ccA423B9fabCc0CE57C6C240002', 'address to,address facilitator,uint256 validAfter', readCapped),
]
