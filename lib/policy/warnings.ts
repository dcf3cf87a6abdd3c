import type { Address } from 'viem'
import { audiencesOf, effectiveRules, isAt, isGeneral, ownRules } from './comparison.ts'
import type { Policy, Rules } from './document.ts'
import { nameOfAudience } from './wording.ts'

// Valid rules that refuse more than the owner is likely to mean.

type Chain = { id: number; name: string; rpcUrls: string[] }

const listed = (chains: Chain[]) => new Intl.ListFormat('en-GB').format(chains.map(({ name }) => name))

export function limitsWarning({ limits }: Partial<Rules>, chains: Chain[]): string | undefined {
  const shut = chains.filter(({ id }) => limits && !limits.some(isAt({ chain_id: id, asset: 'native' })))
  if (shut.length === 0) return undefined
  return `Every transaction on ${listed(shut)} will be refused: fees count as spending. Add a limit for the chain's own coin.`
}

export function witnessesWarning({ min_witnesses = 1 }: Partial<Rules>, chains: Chain[]): string | undefined {
  // The wallet's own EVM is one of them.
  const needed = min_witnesses - 1
  const shut = chains.filter(({ rpcUrls }) => rpcUrls.length < needed)
  if (shut.length === 0) return undefined
  return `Every transaction on ${listed(shut)} will be refused until you give it ${needed} RPCs, in Chains.`
}

export function passkeyWarning({ require_passkey }: Partial<Rules>, hasPasskey: boolean): string | undefined {
  if (!require_passkey || hasPasskey) return undefined
  return 'What needs a passkey will be refused until you set one up, in Security.'
}

export function approversWarning({ approvers }: Partial<Rules>, own: Address[]): string | undefined {
  const shut = own.find((account) => approvers?.addresses.includes(account))
  if (!shut || !approvers || approvers.threshold < approvers.addresses.length) return undefined
  return `${shut} cannot be its own approver, so whatever it needs approvers for will be refused.`
}

type Wallet = { chains: Chain[]; accounts: Address[]; hasPasskey: boolean }

export function warningsOf(policy: Policy, { chains, accounts, hasPasskey }: Wallet): string[] {
  return audiencesOf(policy).flatMap((audience) => {
    const rules = isGeneral(audience) ? effectiveRules(policy, audience) : ownRules(policy, audience)
    const warnings = [
      limitsWarning(rules, chains),
      witnessesWarning(rules, chains),
      passkeyWarning(rules, hasPasskey),
      approversWarning(rules, accounts),
    ]
    return warnings.flatMap((warning) => (warning ? [`${nameOfAudience(audience)}: ${warning}`] : []))
  })
}
