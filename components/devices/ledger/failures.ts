// Why a Ledger did not answer, in words that name a way out.

const inSettings = 'in the settings of its Ethereum app'
const upgradeSetting = `“Smart account upgrade” (“Smart accounts” on a Nano) ${inSettings}`

const messages = {
  noneChosen:
    'No Ledger was chosen. Plug it in and unlock it, then try again and pick it from the list that the browser shows.',
  absent:
    'No Ledger was found. Plug it in and unlock it, then try again. If it is plugged in already, the browser needs you to choose it.',
  unplugged: 'The Ledger was disconnected. Plug it in again and unlock it, then try again.',
  heldByProgram:
    'The Ledger could not be opened. Close Ledger Live and any other wallet that uses it, then try again. On Linux, it also needs Ledger’s udev rules.',
  heldByWindow: 'Another Countersign window needs the Ledger. Finish there, then try again.',
  busy: 'The Ledger is busy, or still shows an earlier request. Reject that on the Ledger, or unplug it and plug it in again. Then try again.',
  locked: 'The Ledger is locked. Enter its PIN, then try again.',
  dashboard: 'The Ledger is on its home screen. Open the Ethereum app on it, then try again.',
  wrongApp: 'Another app is open on the Ledger. Quit it and open the Ethereum app, then try again.',
  noApp: 'This Ledger has no Ethereum app. Install it with Ledger Live, then try again.',
  oldApp: 'The Ledger’s Ethereum app is too old for this request. Update it with Ledger Live, then try again.',
  otherDevice:
    'This Ledger does not hold this account: it has another recovery phrase or passphrase. Connect the right Ledger, or enter the right passphrase on it, then try again.',
  otherAddress:
    'The Ledger gave another address than the one that was listed, so the list was removed. Do not use that address. Check which Ledger and passphrase you are using, then try again.',
  blindSigningOff: `The Ledger needs blind signing for this request. Turn on “Blind signing” ${inSettings}, then try again.`,
  upgradeOff: `The Ledger does not allow smart accounts yet. Turn on ${upgradeSetting}, then try again.`,
  refused: 'You rejected this on the Ledger, so it signed nothing. Try again, or reject the request here too.',
  upgradeRefused: `The authorisation was rejected on the Ledger. If it did not ask you, turn on ${upgradeSetting}. Then try again.`,
  addressRefused: 'You rejected the address on the Ledger. If it differed from the one here, do not add this account.',
  tooLong: 'This message is too long for the Ledger to show. Reject it, and ask its sender for a shorter one.',
  domainOnly:
    'A Ledger cannot sign typed data that has a domain and no message. Reject it, and use an account that is not on a Ledger.',
  unknown: 'The Ledger gave an unexpected answer. Unplug it and plug it in again, or update its app. Then try again.',
}

export type Reason = keyof typeof messages

export class LedgerFailure extends Error {
  readonly reason: Reason

  constructor(reason: Reason, status?: string) {
    super(status ? `${messages[reason]} Its status code was ${status}.` : messages[reason])
    this.reason = reason
  }
}

/** By the status word that ends the device's answer, or else by the tag of the kit's error. */
export type Reasons = Record<string, Reason | undefined>

const usualReasons: Reasons = {
  '5303': 'locked',
  '5515': 'locked',
  '6982': 'locked',
  '6985': 'refused',
  '6501': 'oldApp',
  '6d00': 'oldApp',
  '6e00': 'wrongApp',
  '6601': 'busy',
  '6901': 'busy',
  '6980': 'busy',
  DeviceLockedError: 'locked',
  SendApduTimeoutError: 'busy',
  SendCommandTimeoutError: 'busy',
  ConnectionOpeningError: 'heldByProgram',
  DeviceDisconnectedBeforeSendingApdu: 'unplugged',
  DeviceDisconnectedWhileSendingError: 'unplugged',
  DeviceSessionNotFound: 'unplugged',
  WebHidSendReportError: 'unplugged',
}

type KitError = { _tag?: string; errorCode?: string; originalError?: { errorCode?: string } }

/** A status word means different things after different commands, so `reasons` comes before the usual ones. */
export function failureOf(error: unknown, reasons: Reasons = {}): LedgerFailure {
  if (error instanceof LedgerFailure) return error
  // The kit wraps a status word that it does not know in a second error.
  const { _tag = '', errorCode, originalError } = (error ?? {}) as KitError
  const status = errorCode ?? originalError?.errorCode
  const reason = reasons[status ?? _tag] ?? usualReasons[status ?? _tag]
  if (reason) return new LedgerFailure(reason)
  console.error(error)
  return new LedgerFailure('unknown', status)
}

export const failWith =
  (reasons: Reasons) =>
  (error: unknown): never => {
    throw failureOf(error, reasons)
  }
