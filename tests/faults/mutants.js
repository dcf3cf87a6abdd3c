// Each is one removal from the source: [name, file, the text that is there, what takes its place]. A fifth
// member narrows the tests that are run for it.

const table = 'lib/signing/checks/table.ts'
const pipeline = 'lib/signing/pipeline.ts'
const gather = 'lib/signing/gather.ts'

/** Takes one row of the table of checks out of one phase. */
function without(phase, check, phases = 'always') {
  const row = `.${check}, phases: ${phases}`
  return [table, row, `${row}.filter((phase) => phase !== '${phase}')`]
}

const beforeCard = [
  ['1', ...without('card', 'hashMatches')],
  ['2', ...without('card', 'requesterIsCaller')],
  ['3', ...without('card', 'rpcsServeChain')],
  ['4', ...without('card', 'intentIsUnused')],
  ['5', ...without('card', 'hasNotExpired')],
  ['6', ...without('card', 'policyLoads')],
  ['7', ...without('card', 'policyIsCurrent')],
  ['8', ...without('card', 'blockIsFresh')],
  ['9', ...without('card', 'nonceIsNext', 'exceptDryRun')],
  [
    '10',
    'lib/core/decode/call.ts',
    'return readFunction(call, context)',
    'return readFunction(call, context).catch(() => readPayment(call))',
  ],
  ['11', ...without('card', 'enoughWitnessesAnswered')],
  ['12', ...without('card', 'witnessesAgree')],
  // Every later check asks for the simulation through this one, so its row alone could go unnoticed.
  [
    '13',
    'lib/chain/simulate/consensus.ts',
    "throw new Refusal('SIMULATION_FAILED', outcome.cause, { revert: outcome.revert?.data })",
    'return { simulation: { steps: [] }, results: [] }',
  ],
  ['14', ...without('card', 'claimsAreTrue', 'beforeApproval')],
  ['15', ...without('card', 'simulationMatches')],
  ['16', ...without('card', 'policyAllows')],
].map(([name, ...rest]) => [`check ${name}`, ...rest])

const always = `hashMatches requesterIsCaller accountIsConnected chainIsGranted rpcsServeChain intentIsUnused hasNotExpired
  policyLoads policyIsCurrent blockIsFresh replacesWhatWasSigned enoughWitnessesAnswered witnessesAgree simulationMatches
  policyAllows passkeyExists`
const rows = (names, phases) => names.split(/\s+/).map((name) => [name, ...without('approval', name, phases)])

const atApproval = [
  ['the hash in front', pipeline, ' || review.hash !== approval.review_hash', ''],
  ['simulating at the head', gather, 'readsHead(facts.phase) ? unwrap(facts.head) : undefined', 'undefined'],
  ...rows(always, 'always'),
  ...rows('nonceIsNext approversHaveSigned', 'exceptDryRun'),
  ...rows('hashersAgree callsStillSucceed boundsStillHold passkeyAnswered walletIsUnlocked', 'atApproval'),
  ['a redrawn card', ...without('redraw', 'effectsAreUnchanged', "['redraw']")],
  ["a redrawn card's claims", ...without('redraw', 'claimsAreTrue', 'beforeApproval')],
].map(([name, ...rest]) => [`at approval: ${name}`, ...rest])

const last = `reviewIsUnchanged accountIsConnected chainIsGranted intentIsUnused hasNotExpired policyIsCurrent
  nothingIsPending fitsLimits`
const consuming = rows(last, 'atApproval').map(([name, ...rest]) => [`in the last transaction: ${name}`, ...rest])

const records = [
  ['tracing again', ...without('approval', 'recordsAreTracedAgain', 'afterCard')],
  ['an appointee that was not shown', ...without('approval', 'nobodyElseGainsPower', 'afterCard')],
  ['a redrawn card', ...without('redraw', 'redrawnCardShowsEveryone', "['redraw']")],
].map(([name, ...rest]) => [`records: ${name}`, ...rest])

const unverified = [
  [
    'the function in the code',
    'lib/core/decode/by-signature.ts',
    'implementationOf && !(await implementationOf(call))',
    'false',
  ],
  ['the rule', 'lib/core/policy/verdict.ts', 'unverified: all.find(isUnverified),', ''],
].map(([name, ...rest]) => [`unverified readings: ${name}`, ...rest])

const execution = 'lib/core/action/execution.ts'
const guardChecks = 'lib/core/action/guard/checks.ts'
const repeat = 'lib/core/action/guard/repeat.ts'

const guard = [
  ['the setting', 'setting', ...without('approval', 'termsAreTheWallets')],
  ['the contracts', 'enforcer is gone', ...without('approval', 'guardIsInPlace')],
  ['the run before the card', 'before its card', ...without('card', 'guardedRunKeepsBounds', 'beforeApproval')],
  ['the run at approval', 'after its card', ...without('approval', 'guardedRunKeepsBounds', 'atApproval')],
  ['terms that suffice', 'older than an allowance', ...without('card', 'termsSuffice', "['card']")],
  ['terms that the hash names', 'cut off', execution, '!matchesTerms(policy_version, guard?.terms)', 'false'],
  ['the pinned delegate', 'another contract', execution, '!mayDelegate(action, guard.terms.delegate)', 'false'],
  ['the amount of a send', 'are checked', guardChecks, '- totalOf(asset, sends)', '- 2n * totalOf(asset, sends)'],
  ['a check of each receipt', 'are checked', guardChecks, '    ...receive_min,\n', ''],
  ['a check of what is exposed', 'are checked', guardChecks, '...reachableBy(action, terms)', ''],
  ["a speed-up's bounds", 'loosens', repeat, 'return isAsTight && ', 'return '],
  ["a speed-up's calls", 'changes a call', repeat, 'checks }) === signed', "checks }) !== ''"],
].map(([name, title, ...rest]) => [`guard: ${name}`, ...rest, title])

const [doorsFile, unnamedFile] = ['lib/core/decode/doors.ts', 'lib/signing/checks/unnamed.ts']

const doors = [
  ['a call to an enforcer', doorsFile, 'if (isEnforcer(target))', 'if (false)', 'a call to an enforcer'],
  ['a call to the account', doorsFile, 'target === account && ', 'false && ', 'data for the account itself'],
  ['a user operation', doorsFile, 'account && senderOfOperation(', 'false && senderOfOperation(', 'a user operation'],
].map(([name, ...rest]) => [`doors: ${name}`, ...rest])

const unnamed = [
  ['the conditions', ...without('card', 'unnamedCallsAreHeld'), 'cannot hold'],
  ['the conditions at approval', ...without('approval', 'unnamedCallsAreHeld'), 'starts to change'],
  ['an allowance', unnamedFile, '...step.grants.map(allowance),', '', 'cannot hold'],
  ['a record', unnamedFile, '...records.map(record),', '', 'cannot hold'],
  ['a bound on each asset', unnamedFile, 'return isBound && ', 'return true || ', 'without a bound'],
  ['the guarded run', unnamedFile, '[whyCallFails, whyRunFails]', '[whyCallFails]', 'cannot hold'],
].map(([name, ...rest]) => [`unnamed calls: ${name}`, ...rest])

const [handover, steps] = ['lib/signing/handover.ts', 'lib/core/action/device-steps.ts']

const devices = [
  ['the signer', steps, 'if (isAddressEqual(signer, account))', 'if (signer)', 'another key'],
  ['a low s', steps, 'BigInt(s) > maxS', 'false', 'high s'],
  ['the request id', handover, 'request !== requestIdOf(review, handover)', 'false', 'earlier request'],
  ['the consumed payload', steps, ' && verifiedSignature(step, account, given) === given', '', 'swapped'],
  ['the last checks first', 'lib/signing/records.ts', '    await lastChecks(writer, stored)\n', '', 'never reaches'],
  ['the nonce afterwards', ...without('approval', 'nonceIsNext', 'exceptDryRun'), 'the nonce'],
  ['a watched account', ...without('approval', 'accountCanSign', 'atApproval'), 'watched'],
].map(([name, ...rest]) => [`devices: ${name}`, ...rest])

const checks = 'tests/faults/checks.test.js'

/** Each group of mutants, with the file and the titles of the tests that must catch them. */
export const groups = [
  { mutants: beforeCard, file: checks, titles: 'before the card' },
  { mutants: atApproval, file: checks, titles: 'at approval' },
  { mutants: consuming, file: checks, titles: 'in the transaction' },
  { mutants: records, file: 'tests/scenarios/records.test.js', titles: '' },
  { mutants: unverified, file: 'tests/unit/signing/unverified.test.js', titles: '' },
  { mutants: guard, file: 'tests/faults/guard-checks.test.js', titles: '' },
  { mutants: devices, file: 'tests/faults/device-checks.test.js', titles: '' },
  { mutants: doors, file: 'tests/scenarios/guard/doors.test.js', titles: 'enforcer|itself|user operation' },
  {
    mutants: unnamed,
    file: 'tests/scenarios/guard/unnamed.test.js',
    titles: 'cannot hold|starts to change|without a bound',
  },
]
