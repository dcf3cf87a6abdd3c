import type { Hex } from 'viem'
import { isAgent } from '../action/agent.ts'
import { type SignerKind, signsAuthorizations } from '../action/device.ts'
import { outcomes, type Reason, type RefusalJson, type Unread } from '../action/refusal.ts'
import type { Rules } from '../policy/document.ts'
import { type SimpleRule, simpleRules } from '../policy/wording.ts'
import type { Card, RefusalCard, Row } from './model.ts'
import { foreign } from './values.ts'

type Wording = { title: string; wayOut: string }

function wordingsFor(who: 'site' | 'agent' | 'wallet'): Record<Reason, Wording> {
  const askAgain = `Go back to the ${who} and ask again.`
  const distrust = `The ${who} may be broken or compromised. Do not sign this in another wallet.`

  return {
    HASH_MISMATCH: { title: 'The request was altered', wayOut: distrust },
    REQUESTER_MISMATCH: { title: 'The request was made for someone else', wayOut: distrust },
    CHAIN_MISMATCH: {
      title: 'The request is for another chain',
      wayOut: `Switch the ${who} to the chain that you meant, or correct the chain's RPCs in Settings. Then ask again.`,
    },
    INTENT_ALREADY_SIGNED: {
      title: 'You have already signed this',
      wayOut: `Check your activity. To do it a second time, the ${who} must ask under a new intent.`,
    },
    POLICY_UNAVAILABLE: {
      title: 'Your policy or a setting cannot be read',
      wayOut: 'Nothing can be signed until you restore or replace what is damaged, in Settings.',
    },
    OPAQUE_PAYLOAD: {
      title: 'Countersign cannot read this',
      wayOut: `Countersign signs only what it can explain to you. If the ${who} offers another way to do this, try that.`,
    },
    SIMULATION_UNAVAILABLE: {
      title: 'This could not be checked',
      wayOut:
        "Check your connection and try again, or check the chain's RPCs in Settings and add one that can do more.",
    },
    PROVIDER_CONFLICT: {
      title: 'The answers conflict',
      wayOut: 'An RPC is faulty or lying. Try again, and if this repeats, replace the wrong one in Settings.',
    },
    SIMULATION_FAILED: {
      title: 'This would fail',
      wayOut: `You paid no fee. Check that the account holds the amount and the fee. If this is a trade, get a fresh quote from the ${who}.`,
    },
    CLAIM_MISMATCH: { title: 'The request does not do what it claims', wayOut: distrust },
    SIMULATION_MISMATCH: {
      title: 'The outcome is not the one promised',
      wayOut: `The ${who} simulated something else. Ask it for a fresh quote; if this repeats, do not trust it.`,
    },
    POLICY_DENIED: {
      title: 'Your policy does not allow this',
      wayOut: 'If you do want this, change the request, or the policy or address book in Settings. Then ask again.',
    },
    APPROVAL_MISMATCH: { title: 'Your approval was for something else', wayOut: askAgain },
    DOMAIN_MISMATCH: {
      title: 'This sign-in is not for this site',
      wayOut: 'This is how sign-ins are stolen. Close the site, and go to the real one yourself.',
    },
    JOURNAL_UNAVAILABLE: {
      title: 'The journal cannot be written',
      wayOut:
        'Countersign signs nothing that it cannot record. Free some disk space or restart the browser, and ask again.',
    },
    GUARD_UNAVAILABLE: {
      title: 'The guard is not in place',
      wayOut: 'Nothing was sent. In Settings, under Guard, turn it on again or turn it off. Then ask again.',
    },
    AGENT_PAUSED: {
      title: 'This agent is paused',
      wayOut: 'Nothing was signed. You can resume it in Settings, under Agents.',
    },
    EXPIRED: { title: 'The request expired', wayOut: askAgain },
    POLICY_CHANGED: { title: 'Your settings changed meanwhile', wayOut: askAgain },
    STATE_STALE: { title: 'The request is out of date', wayOut: askAgain },
    NONCE_CHANGED: {
      title: 'Another transaction came first',
      wayOut: `Check your activity, in case that one already did this. If it is pending, wait until it is mined. ${askAgain}`,
    },
    STATE_CHANGED: { title: 'The outcome changed while you read', wayOut: `Get a fresh quote from the ${who}.` },
    LIMIT_REACHED: {
      title: 'The daily limit is reached',
      wayOut: 'Wait until it fits, or raise the limit in Settings.',
    },
    SUPERSEDED: { title: 'A newer request replaced this', wayOut: 'Review the newer one.' },
    CANCELLED: { title: 'The request was cancelled', wayOut: askAgain },
  }
}

const forSites = wordingsFor('site')

const forOwner: Record<Reason, Wording> = {
  ...wordingsFor('wallet'),
  SIMULATION_FAILED: {
    ...forSites.SIMULATION_FAILED,
    wayOut: 'You paid no fee. Check that the account holds the amount and the fee, and that the recipient accepts it.',
  },
}

const forAgents: Record<Reason, Wording> = {
  ...wordingsFor('agent'),
  CHAIN_MISMATCH: {
    ...forSites.CHAIN_MISMATCH,
    wayOut: "If you meant that chain, grant it in Settings, under Agents, or correct the chain's RPCs. Then ask again.",
  },
  DOMAIN_MISMATCH: {
    title: 'An agent cannot sign in as you',
    wayOut: 'A sign-in is signed only for the site that it names. Go to that site yourself.',
  },
}

const forRules: Record<string, Wording> = {
  'POLICY_UNAVAILABLE service': {
    title: 'Your policy service gave no decision',
    wayOut: 'Check the service: it must be running, at the address given in Settings → Policy. Then ask again.',
  },
  'POLICY_DENIED service': {
    title: 'Your policy service does not allow this',
    wayOut: 'If you do want this, change the request, or the rules that the service holds. Then ask again.',
  },
  'SIMULATION_UNAVAILABLE min_witnesses': {
    title: 'Too few simulations answered',
    wayOut:
      'Try again. If this repeats, add an RPC for this chain in Settings, or ask for fewer simulations in your policy.',
  },
  'SIMULATION_UNAVAILABLE require_proofs': {
    title: 'This could not be proven',
    wayOut: 'Add an RPC that gives proofs for this chain in Settings, or allow unproven simulations in your policy.',
  },
  'POLICY_UNAVAILABLE require_passkey': {
    title: 'Some settings lack your passkey',
    wayOut:
      'If you did not make these changes, something has controlled this browser. See Settings → Security → Check my settings.',
  },
  'POLICY_DENIED require_passkey': {
    title: 'This needs a passkey',
    wayOut: 'Set one up in Settings → Security. Then ask again.',
  },
  'POLICY_DENIED approvers': {
    title: 'This needs second approvers',
    wayOut: 'Only a proposal can wait for their signatures. The rule is in Settings → Policy.',
  },
}

const otherRules: Record<Exclude<keyof Rules, SimpleRule> | 'service', { title: string }> = {
  max_fee: { title: 'Fee caps' },
  limits: { title: 'Spending limits' },
  require_passkey: { title: 'Passkey' },
  approvers: { title: 'Second approvers' },
  service: { title: 'Policy service' },
}

const rules: Record<string, { title: string }> = { ...simpleRules, ...otherRules }

/** A rule under the name that it has in Settings. */
export const titleOfRule = (rule: string) => rules[rule]?.title ?? rule

function adviceOn(unread: Unread): string {
  if ('calldata' in unread && unread.lookUp === 'failed')
    return 'Ask again later, when the look-up may work. Or, if you trust this contract, teach Countersign to read it.'
  if ('calldata' in unread) return 'If you trust this contract, teach Countersign to read it. Then ask again.'
  if ('site' in unread) return 'If you know what this is for, you can trust its type for this site. Then ask again.'
  if (!unread.conceals) return 'If you know what this is for, you can trust its type for this contract. Then ask again.'
  return `Ask for a plain transaction instead, which can be read. Trusting this type for its contract would let you sign it, but with the ${unread.conceals} in it still unread.`
}

/** `asked`: the request was to turn the guard on. `mayHelp`: the wallet could bind its calls under the guard. */
export type GuardStanding = 'asked' | 'mayHelp' | 'on'

const cannotTurnOn: Wording = {
  title: 'The guard cannot be turned on here',
  wayOut: 'Nothing was sent, and the account works as before. If this chain should have the guard, check its RPCs.',
}

/** What decides which ways out are open. `isKeyless`: the wallet stores no secret, and so can have no passkey. */
export type Means = { guard?: GuardStanding; signer?: SignerKind; isKeyless?: boolean }

type Cause = Pick<RefusalJson, 'reason' | 'rule'>

const forWatched: Partial<Record<Reason, Partial<Wording>>> = {
  APPROVAL_MISMATCH: {
    title: 'This account is watch-only',
    wayOut: 'To sign for it, import its key or connect its device, in Settings → Accounts.',
  },
  NONCE_CHANGED: { wayOut: 'If that one is pending, wait until it is mined. Then ask again.' },
}

function withoutGuard({ guard, signer }: Means): Partial<Wording> {
  if (signsAuthorizations(signer)) return guard === 'asked' ? cannotTurnOn : {}
  if (guard === 'on') return { wayOut: 'Nothing was sent. In Settings, under Guard, turn it off. Then ask again.' }
  return {
    title: `This account cannot ${guard === 'asked' ? 'change its delegation' : 'turn the guard on'}`,
    wayOut:
      'Nothing was sent, and the account works as before. For the guard, use an account on a Ledger, or one whose key this wallet holds.',
  }
}

/** Replaces a way out that this account or this wallet could not take. */
function withinMeans(means: Means, { reason, rule }: Cause): Partial<Wording> | undefined {
  if (reason === 'GUARD_UNAVAILABLE') return withoutGuard(means)
  if (reason === 'POLICY_DENIED' && rule === 'require_passkey' && means.isKeyless)
    return {
      wayOut:
        'This wallet stores no key, so it can have no passkey. Turn the Passkey rule off in Settings → Policy. Then ask again.',
    }
  return means.signer === 'watch' ? forWatched[reason] : undefined
}

function furtherAdvice({ guard, signer }: Means, { reason, rule }: Cause): string {
  if (signer === 'watch')
    return reason === 'APPROVAL_MISMATCH'
      ? ''
      : ' This account is watch-only, so even a request that passes cannot be signed here.'
  if (guard === 'mayHelp' && rule === 'max_slippage_bps' && signsAuthorizations(signer))
    return ' Or turn on the guard in Settings, which can add a limit that the chain enforces.'
  if (guard !== 'on' || reason !== 'SIMULATION_FAILED') return ''
  const removal = signsAuthorizations(signer)
    ? 'remove it in Settings first'
    : 'use another account, since a QR signer cannot remove it'
  return ` A few contracts refuse any account that has the guard. For those, ${removal}.`
}

export function refusalCard(
  { reason, message, rule, details, unread, exception, unknownAddresses }: RefusalJson,
  about: Pick<RefusalCard, 'requester' | 'chain' | 'chainId' | 'reviewHash' | 'asked'>,
  means: Means = {},
): RefusalCard {
  const rows = details.map(({ label, value }) => ({ label, value: foreign(value) }))
  const importAdvice = unread && { wayOut: adviceOn(unread) }
  const exceptionAdvice = exception && {
    wayOut: 'Change the request or, if you trust this site, make an exception for it. Then ask again.',
  }
  const bookAdvice = unknownAddresses && {
    wayOut: 'Change the request or, if you know whom it deals with, add them to your address book. Then ask again.',
  }
  const card = {
    outcome: outcomes[reason],
    reason,
    rule,
    ...(isAgent(about.requester) ? forAgents : about.requester === 'owner' ? forOwner : forSites)[reason],
    ...exceptionAdvice,
    ...bookAdvice,
    ...importAdvice,
    ...(rule && forRules[`${reason} ${rule}`]),
    ...withinMeans(means, { reason, rule }),
    ...about,
    cause: message,
    rows,
  }
  return { ...card, wayOut: card.wayOut + furtherAdvice(means, card) }
}

// Notices for an approved action that failed or was mined outside its bounds. They are drawn like refusals.

export function aboutAction({ requester, chain, chainId, reviewHash, rows }: Card, mined: Hex[]) {
  const approved = rows
    .filter(({ flow }) => flow)
    .map(({ label, value }): Row => ({ label: `Approved: ${label}`, value }))
  const hashes = mined.map((hex): Row => ({ label: 'Mined', value: { type: 'hex', hex } }))
  return { requester, chain, chainId, reviewHash, rows: [...approved, ...hashes] }
}

export function differenceCard(card: Card, difference: string, mined: Hex[]): RefusalCard {
  return {
    ...aboutAction(card, mined),
    outcome: 'MINED',
    reason: 'OUTSIDE_BOUNDS',
    title: 'This did not end as you approved',
    cause: `${difference}.`,
    wayOut:
      'It cannot be undone: the chain changed first, or a contract acted otherwise than in the simulation. Check your balances, and revoke any allowance that you do not trust.',
  }
}
