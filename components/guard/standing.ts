import type { Address } from 'viem'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import type { SignerKind } from '../../lib/core/action/device.ts'
import { delegate as guardContract } from '../../lib/core/action/guard/contracts.ts'
import type { Tone } from '../../lib/core/card/model.ts'

// Puts the owner's setting and what the chain says together, in the words that Settings and the popup share.

export type GuardStatus = OwnerResult<'guard.status'>
export type Step = 'turnOn' | 'remove' | 'turnOff' | 'show'

/** `unknown` is a delegate other than the guard's contract. `steps` are what the owner can do next. */
export type Standing = { label: string; tone: Tone; text: string; unknown?: Address; steps: Step[] }

const refused = 'Requests that need the guard are refused until you'
const enforced = 'A transaction that breaks a bound which the guard enforces is reverted.'
const unknownDelegate =
  'This account has delegated to a contract that Countersign does not know. It can move everything that the account holds.'

function whilePending({ turnsOn, isSent }: NonNullable<GuardStatus['pending']>): Standing {
  const label = turnsOn ? 'Turning on' : 'Removing'
  return isSent
    ? {
        label,
        tone: 'plain',
        text: 'Its transaction is waiting to be mined. You can follow it in Activity.',
        steps: [],
      }
    : { label, tone: 'plain', text: 'Its card is waiting for your answer.', steps: ['show'] }
}

function atRest({ isOn, delegate, lacking }: GuardStatus): Standing {
  const isPossible = lacking.length === 0
  const turnOn: Step[] = isPossible ? ['turnOn'] : []
  if (delegate && delegate !== guardContract.address) {
    const text = `${unknownDelegate} ${isOn ? `${refused} put the guard back or turn it off.` : 'Remove it, unless you chose it.'}`
    const steps: Step[] = ['remove', ...turnOn, ...(isOn ? ['turnOff' as const] : [])]
    return { label: 'Unknown delegation', tone: 'danger', text, unknown: delegate, steps }
  }
  if (!isPossible) {
    const fact = "This chain does not have the guard's contracts."
    const remove: Step[] = delegate ? ['remove'] : []
    return isOn
      ? {
          label: 'On, but not in place',
          tone: 'caution',
          text: `${fact} ${refused} turn it off.`,
          steps: ['turnOff', ...remove],
        }
      : { label: 'Not available', tone: 'plain', text: fact, steps: remove }
  }
  if (isOn && delegate)
    return {
      label: 'On',
      tone: 'good',
      text: enforced,
      steps: ['remove'],
    }
  if (isOn) {
    const text = `The account's delegation is gone. ${refused} turn it on again, or off.`
    return { label: 'On, but not in place', tone: 'caution', text, steps: ['turnOn', 'turnOff'] }
  }
  if (delegate) {
    const text =
      "The account has delegated to the guard's contract, but this wallet adds no checks until you turn the guard on."
    return { label: 'Delegated, but off', tone: 'caution', text, steps: ['turnOn', 'remove'] }
  }
  return {
    label: 'Off',
    tone: 'plain',
    text: 'Transactions are simulated, and sent without checks of their own.',
    steps: turnOn,
  }
}

const limits = {
  qr: 'A QR signer cannot sign the authorisation (EIP-7702) that adds or removes a delegation.',
  watch: 'This account is watch-only, so its delegation cannot be changed here.',
}

/** For an account that cannot sign an authorisation. Only the wallet's own setting can be changed, and only to off. */
function withoutAuthorization(status: GuardStatus, kind: keyof typeof limits): Standing {
  const { isOn, delegate, lacking } = status
  const { label, tone, unknown } = atRest(status)
  const steps: Step[] = isOn ? ['turnOff'] : []
  const say = (...facts: (string | false)[]) => [...facts, limits[kind]].filter(Boolean).join(' ')
  const untilOff = isOn && `${refused} turn the guard off.`
  if (unknown) {
    const text = `${say(unknownDelegate, untilOff)} Only a wallet that can sign its removal can take it away.`
    return { label, tone, text, unknown, steps }
  }
  if (isOn && delegate && lacking.length === 0) return { label, tone, text: say(enforced), steps }
  if (isOn) return { label, tone, text: say(untilOff), steps }
  const fact = delegate ? "The account has delegated to the guard's contract, but this wallet adds no checks." : false
  return { label: delegate ? 'Delegated, but off' : 'Not available', tone: 'plain', text: say(fact), steps }
}

/**
 * `live` is the change that is under way now. `status` is older, and stays pending until it has been read again, so that
 * a transaction that has just been mined does not show as a mismatch. An unknown delegate is shown until it has gone.
 */
export function standingOf(status: GuardStatus, live: GuardStatus['pending'], kind: SignerKind): Standing {
  const pending = live ?? (status.pending?.isSent ? status.pending : undefined)
  const standing = kind === 'qr' || kind === 'watch' ? withoutAuthorization(status, kind) : atRest(status)
  return pending ? { ...whilePending(pending), unknown: standing.unknown } : standing
}
