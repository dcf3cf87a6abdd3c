// Each is one removal from the source: [name, file, the text that is there, what takes its place].

const checks = 'lib/review/checks.ts'
const recheck = 'lib/review/recheck.ts'
const sign = 'lib/review/sign.ts'
const panel = 'lib/simulate/panel.ts'

const bound =
  'hashIsTrue requesterIsCaller chainIsCurrent intentIsUnused isUnexpired policyLoads policyIsCurrent blockIsFresh nonceIsNext'.split(
    ' ',
  )

const beforeCard = [
  ...bound.map((name, index) => [
    `check ${index + 1} (${name})`,
    checks,
    "['bound', actionIsBound]",
    `['bound', actionIsBound.toSpliced(${index}, 1)]`,
  ]),
  [
    'check 10',
    'lib/decode/call.ts',
    'if (reading) return reading',
    "return reading ?? complete(nativeSend(call), call, { method: '', source: '' }, '0x')",
  ],
  ['check 11', panel, 'outcomes.length < minWitnesses', 'false'],
  ['check 12', panel, 'new Set(outcomes.map(whatMatters)).size > 1', 'false'],
  [
    'check 13',
    panel,
    "throw new Refusal('SIMULATION_FAILED', outcome.cause)",
    'return { simulation: { steps: [] }, results: [] }',
  ],
  ['check 14', checks, 'callsSucceed, claimsAreTrue]', 'callsSucceed]'],
  ['check 15', checks, '...readingChecks, simulationIsSame]', '...readingChecks]'],
  ['check 16', checks, "['allowed', [policyAllows, ", "['allowed', ["],
]

const lastLook =
  'requireConnected requireCurrentChain requireUnusedIntent requireUnexpired requireCurrentPolicy requireNonePending reserve'.split(
    ' ',
  )

const atApproval = [
  ['the hash in front', 'lib/review/approve.ts', ' || review.hash !== review_hash', ''],
  ['the passkey', recheck, 'await passkeyAnswered(subject, passkeyKey)', ''],
  ...bound.map((name, index) => [name, recheck, '[...actionIsBound, ', `[...actionIsBound.toSpliced(${index}, 1), `]),
  ['the second hasher', recheck, 'actionIsBound, hashersAgree,', 'actionIsBound,'],
  ['a true replacement', recheck, ', replacesWhatWasSigned]', ']'],
  ['enough witnesses', recheck, '...quorumOf(rules)', 'minWitnesses: 1'],
  [
    'witnesses agreeing',
    recheck,
    'simulate(bench, trial)',
    'simulate({ panel: { ...bench.panel, examiners: bench.panel.examiners.map((_, __, all) => all.at(-1)) } }, trial)',
  ],
  ['simulating at the head', recheck, 'subject.bench(), subject.head(),', 'subject.bench(), subject.pinned(),'],
  ['the stored simulation', recheck, '[simulationIsSame, policyAllows]', '[policyAllows]'],
  ['the policy', recheck, '[simulationIsSame, policyAllows]', '[simulationIsSame]'],
  ['the approvers', recheck, 'await approversAgree(approved)', 'undefined'],
  ['a revert', recheck, 'if (!outcome.ok)', 'if (!outcome.ok) return { spending: [] }; if (false)'],
  ['the bounds', recheck, 'if (breach)', 'if (false)'],
].map(([name, ...rest]) => [`at approval: ${name}`, ...rest])

const consuming = [
  ['the hash', sign, 'review.hash !== checked.hash', 'false'],
  ...lastLook.map((name) => [name, sign, `    await ${name}(`, '    void (']),
].map(([name, ...rest]) => [`in the last transaction: ${name}`, ...rest])

export const mutants = [...beforeCard, ...atApproval, ...consuming]
