import type { Address } from 'viem'
import { audiencesOf, effectiveRules, isAt, isGeneral, ownRules } from './comparison.ts'
import type { Policy, Rules } from './document.ts'
import { nameOfAudience } from './wording.ts'

// Warnings for the policy editor, about valid rules that are unlikely to do what the owner means.

type Chain = { id: number; name: string; rpcUrls: string[] }

const listed = (chains: Chain[]) => new Intl.ListFormat('en-GB').format(chains.map(({ name }) => name))

export function limitsWarning({ limits }: Partial<Rules>, chains: Chain[]): string | undefined {
  const blocked = chains.filter(({ id }) => limits && !limits.some(isAt({ chain_id: id, asset: 'native' })))
  if (blocked.length === 0) return undefined
  return `Every transaction on ${listed(blocked)} will be refused: fees count as spending. Add a limit for the chain's own coin.`
}

export function witnessesWarning({ min_witnesses = 1 }: Partial<Rules>, chains: Chain[]): string | undefined {
  // The wallet's own EVM is one of the witnesses.
  const needed = min_witnesses - 1
  const blocked = chains.filter(({ rpcUrls }) => rpcUrls.length < needed)
  if (blocked.length === 0) return undefined
  return `Every transaction on ${listed(blocked)} will be refused until you give it ${needed} RPCs, in Chains.`
}

function passkeyWarning({ require_passkey }: Partial<Rules>, { hasPasskey, isKeyless }: Wallet): string | undefined {
  if (!require_passkey || hasPasskey) return undefined
  if (isKeyless)
    return 'What needs a passkey will be refused until you turn this rule off: a wallet that stores no key can have none.'
  return 'What needs a passkey will be refused until you set one up, in Security.'
}

function approversWarning({ approvers }: Partial<Rules>, own: Address[]): string | undefined {
  const ours = own.find((account) => approvers?.addresses.includes(account))
  if (!ours || !approvers) return undefined
  return approvers.threshold < approvers.addresses.length
    ? `${ours} is an account of this wallet, so whoever has the wallet can approve with it for the others.`
    : `${ours} cannot be its own approver, so whatever it needs approvers for will be refused.`
}

function uncoveredWarning(policy: Policy): string[] {
  const uncovered = audiencesOf(policy).filter((audience) => !effectiveRules(policy, audience).approvers)
  if (uncovered.length === 0 || uncovered.length === audiencesOf(policy).length) return []
  const names = new Intl.ListFormat('en-GB').format(uncovered.map((audience) => `“${nameOfAudience(audience)}”`))
  return [`No approvers are needed under ${names}, so whoever has this wallet can still sign alone that way.`]
}

type Wallet = { chains: Chain[]; accounts: Address[]; hasPasskey: boolean; isKeyless: boolean }

export function warningsOf(policy: Policy, wallet: Wallet): string[] {
  const { chains, accounts } = wallet
  const ofRules = audiencesOf(policy).flatMap((audience) => {
    const rules = isGeneral(audience) ? effectiveRules(policy, audience) : ownRules(policy, audience)
    const warnings = [
      limitsWarning(rules, chains),
      witnessesWarning(rules, chains),
      passkeyWarning(rules, wallet),
      approversWarning(rules, accounts),
    ]
    return warnings.flatMap((warning) => (warning ? [`${nameOfAudience(audience)}: ${warning}`] : []))
  })
  return [...ofRules, ...uncoveredWarning(policy)]
}
