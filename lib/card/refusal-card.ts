import type { Hex } from 'viem'
import { isAgent } from '../action/agent.ts'
import { outcomes, type Reason, type RefusalJson } from '../action/refusal.ts'
import type { RefusalCard } from './model.ts'
import { foreign } from './values.ts'

const askAgain = 'Go back to the site and ask again.'
const distrust = 'The site may be broken or compromised. Do not sign this in another wallet.'

const wordings: Record<Reason, { title: string; wayOut: string }> = {
  HASH_MISMATCH: { title: 'The request was altered', wayOut: distrust },
  REQUESTER_MISMATCH: { title: 'The request was made for someone else', wayOut: distrust },
  CHAIN_MISMATCH: {
    title: 'The request is for another chain',
    wayOut: "Switch the site to the chain that you meant, or correct the chain's RPCs in Settings. Then ask again.",
  },
  INTENT_ALREADY_SIGNED: {
    title: 'You have already signed this',
    wayOut: 'Check your activity. To do it a second time, the site must ask under a new intent.',
  },
  POLICY_UNAVAILABLE: {
    title: 'Your policy cannot be read',
    wayOut: 'Nothing can be signed until you restore or replace the policy in Settings.',
  },
  OPAQUE_PAYLOAD: {
    title: 'Countersign cannot read this',
    wayOut: 'Countersign signs only what it can explain to you. If the site offers another way to do this, try that.',
  },
  SIMULATION_UNAVAILABLE: {
    title: 'This could not be checked',
    wayOut: "Check your connection and try again, or check the chain's RPCs in Settings and add one that can do more.",
  },
  PROVIDER_CONFLICT: {
    title: 'The answers conflict',
    wayOut: 'An RPC is faulty or lying. Try again, and if this repeats, replace the wrong one in Settings.',
  },
  SIMULATION_FAILED: {
    title: 'This would fail',
    wayOut:
      'You paid no fee. Check that the account holds the amount and the fee. If a site set the price or the fee, get a fresh one.',
  },
  CLAIM_MISMATCH: { title: 'The request does not do what it claims', wayOut: distrust },
  SIMULATION_MISMATCH: {
    title: 'The outcome is not the one promised',
    wayOut: 'The site simulated something else. Ask it for a fresh quote; if this repeats, do not trust it.',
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
  EXPIRED: { title: 'The request expired', wayOut: askAgain },
  POLICY_CHANGED: { title: 'Your settings changed meanwhile', wayOut: askAgain },
  STATE_STALE: { title: 'The request is out of date', wayOut: askAgain },
  NONCE_CHANGED: { title: 'Another transaction came first', wayOut: `Wait until it is mined. ${askAgain}` },
  STATE_CHANGED: { title: 'The outcome changed while you read', wayOut: 'Get a fresh quote from the site.' },
  SUPERSEDED: { title: 'A newer request replaced this', wayOut: 'Review the newer one.' },
  CANCELLED: { title: 'The request was cancelled', wayOut: askAgain },
}

const forAgents: Partial<typeof wordings> = {
  CHAIN_MISMATCH: {
    ...wordings.CHAIN_MISMATCH,
    wayOut: "If you meant that chain, grant it in Settings, under Agents, or correct the chain's RPCs. Then ask again.",
  },
  DOMAIN_MISMATCH: {
    title: 'An agent cannot sign in as you',
    wayOut: 'A sign-in is signed only for the site that it names. Go to that site yourself.',
  },
}

function wordingFor(reason: Reason, requester: string) {
  const usual = wordings[reason]
  if (!isAgent(requester)) return usual
  const wayOut = usual.wayOut.replace(/\ba site\b/g, 'the agent').replace(/\bsite\b/g, 'agent')
  return forAgents[reason] ?? { ...usual, wayOut }
}

const forRules: Record<string, { title: string; wayOut: string }> = {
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

export function refusalCard(
  { reason, message, rule, details, unread }: RefusalJson,
  about: { requester: string; chain: string; reviewHash?: Hex },
): RefusalCard {
  const rows = details.map(({ label, value }) => ({ label, value: foreign(value) }))
  const teaching = unread && { wayOut: 'If you trust this contract, teach Countersign to read it. Then ask again.' }
  return {
    outcome: outcomes[reason],
    reason,
    rule,
    ...wordingFor(reason, about.requester),
    ...teaching,
    ...(rule && forRules[`${reason} ${rule}`]),
    ...about,
    cause: message,
    rows,
  }
}
