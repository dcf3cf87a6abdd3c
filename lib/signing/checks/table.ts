import type { ChainFacts, EffectFacts, Facts, LastFacts, OwnerFacts, Phase, RequestFacts } from '../facts.ts'
import * as records from './account-records.ts'
import * as effects from './effects.ts'
import * as fees from './fees.ts'
import * as guard from './guard.ts'
import * as policy from './policy.ts'
import * as request from './request.ts'
import * as safes from './safes.ts'
import * as unnamed from './unnamed.ts'

type Check<Of> = { check: (facts: Of) => void; phases: Phase[] }

const always: Phase[] = ['dryRun', 'card', 'redraw', 'approval']
const beforeApproval: Phase[] = ['dryRun', 'card', 'redraw']
/** A proposal gets its nonce when the owner opens it, and its approvers sign while it waits. */
const exceptDryRun: Phase[] = ['card', 'redraw', 'approval']
const afterCard: Phase[] = ['redraw', 'approval']
const atApproval: Phase[] = ['approval']

/**
 * Every check, in the order in which it runs, under the step of gather.ts that gives its facts. A check is a pure
 * function that returns or throws a refusal, and the first to fail gives the reason. The numbers are docs/protocol.md's.
 */
export const checks = {
  request: [
    { check: request.hashMatches, phases: always }, // 1
    { check: request.requesterIsCaller, phases: always }, // 2
    { check: request.accountIsConnected, phases: always }, // 2
    { check: request.agentIsActive, phases: always }, // 2
    { check: request.accountCanSign, phases: atApproval },
    { check: request.deviceCanAuthorize, phases: always },
    { check: request.messageIsForChain, phases: always }, // 3
    { check: request.chainIsGranted, phases: always }, // 3
  ] satisfies Check<RequestFacts>[],
  chain: [
    { check: request.rpcsServeChain, phases: always }, // 3
    { check: request.intentIsUnused, phases: always }, // 4
    { check: request.hasNotExpired, phases: always }, // 5
    { check: request.policyLoads, phases: always }, // 6
    { check: request.policyIsCurrent, phases: always }, // 7
    { check: guard.termsAreTheWallets, phases: always }, // 7
    { check: request.blockIsFresh, phases: always }, // 8
    { check: request.nonceIsNext, phases: exceptDryRun }, // 9
    { check: request.nothingIsPending, phases: exceptDryRun }, // 9
    { check: request.hashersAgree, phases: atApproval },
    { check: request.replacesWhatWasSigned, phases: always },
    { check: request.coapprovalMatchesDigest, phases: always },
  ] satisfies Check<ChainFacts>[],
  // Check 10, that everything can be decoded, is the decoders' own refusal in gatherEffects.
  effects: [
    { check: guard.guardIsInPlace, phases: always },
    { check: effects.witnessesAgree, phases: always }, // 12
    { check: effects.enoughWitnessesAnswered, phases: always }, // 11
    { check: effects.effectsAreUnchanged, phases: ['redraw'] },
    { check: effects.callsSucceed, phases: beforeApproval }, // 13
    { check: fees.nodesTakeTip, phases: beforeApproval }, // 13
    { check: fees.rollupFeesAreCovered, phases: beforeApproval }, // 13
    { check: effects.claimsAreTrue, phases: beforeApproval }, // 14
    { check: effects.coapprovedActionStillPasses, phases: atApproval },
    { check: effects.simulationMatches, phases: always }, // 15
    { check: guard.termsSuffice, phases: ['card'] },
    { check: unnamed.unnamedCallsAreHeld, phases: always }, // 10
    { check: guard.guardedRunKeepsBounds, phases: beforeApproval },
    { check: safes.safeWitnessesAgree, phases: always }, // 11 and 12
    { check: safes.safesDoAsShown, phases: atApproval },
    { check: records.recordsAreTracedAgain, phases: afterCard },
    { check: records.nobodyElseGainsPower, phases: afterCard },
    { check: records.redrawnCardShowsEveryone, phases: ['redraw'] },
  ] satisfies Check<EffectFacts>[],
  policy: [
    { check: policy.policyAllows, phases: always }, // 16
    { check: policy.fitsLimits, phases: exceptDryRun }, // 16
    { check: policy.passkeyExists, phases: always }, // 16
    { check: policy.enoughApproversAreListed, phases: always }, // 16
    { check: policy.approversHaveSigned, phases: exceptDryRun }, // 16
    { check: effects.callsStillSucceed, phases: atApproval },
    { check: effects.boundsStillHold, phases: atApproval },
    { check: guard.guardedRunKeepsBounds, phases: atApproval },
  ] satisfies Check<Facts>[],
  owner: [
    { check: policy.passkeyAnswered, phases: atApproval },
    { check: policy.walletIsUnlocked, phases: atApproval },
  ] satisfies Check<OwnerFacts>[],
  // These run inside the transaction that consumes the approval, so nothing can change between them and the signature.
  // For a device they run twice: before it gets the request, and after it has signed.
  last: [
    { check: request.reviewIsUnchanged, phases: atApproval },
    { check: request.accountIsConnected, phases: atApproval },
    { check: request.agentIsActive, phases: atApproval },
    { check: request.chainIsGranted, phases: atApproval },
    { check: request.intentIsUnused, phases: atApproval },
    { check: request.hasNotExpired, phases: atApproval },
    { check: request.policyIsCurrent, phases: atApproval },
    { check: request.nothingIsPending, phases: atApproval },
    { check: request.keepsToProposal, phases: atApproval },
    { check: policy.fitsLimits, phases: atApproval },
  ] satisfies Check<LastFacts>[],
}

/** Returns the facts, if every check of their phase passes. */
export function runChecks<Of extends RequestFacts>(rows: Check<NoInfer<Of>>[], facts: Of): Of {
  for (const { check, phases } of rows) if (phases.includes(facts.phase)) check(facts)
  return facts
}
