import { type Address, type Hex, zeroAddress } from 'viem'
import { field } from '../fields.ts'
import { caution } from '../reading.ts'
import { type TypeContext, type TypeDraft, typesOf } from './draft.ts'

// The types of Compound's and OpenZeppelin's governors and voting tokens, which each project deploys for itself.

const type = typesOf('governance')

type Ballot = { proposalId: bigint; support: bigint | boolean; voter?: Address; reason?: string; params?: Hex }

/** A governor can count in its own way, so the signed number is shown too. */
function voteOf(support: Ballot['support']): string {
  if (typeof support === 'boolean') return support ? 'For' : 'Against'
  const usual = ['Against', 'For', 'Abstain'][Number(support)]
  return usual ? `${usual} (${support}, as governors usually count)` : `Option ${support}`
}

function readBallot(ballot: Ballot, { account }: TypeContext): TypeDraft | undefined {
  const { proposalId, support, voter = account, reason, params = '0x' } = ballot
  // Parameters can split the vote, in a way that each governor defines.
  if (params !== '0x') return undefined
  return {
    intent: 'Vote on a proposal',
    summary: [
      field.text('Your vote', voteOf(support)),
      field.text('Proposal', proposalId),
      ...(reason ? [field.foreign('Reason', reason)] : []),
    ],
    cautions: account && voter !== account ? [caution(`This is the vote of ${voter}, not of your account.`)] : [],
  }
}

type Delegation = { delegatee: Address; expiry: bigint }

async function readDelegation({ delegatee, expiry }: Delegation, { verifier, context }: TypeContext) {
  // On a contract that is no token, a delegate may gain more than votes.
  if (!verifier || (await context.tokenFacts(verifier)).standard === 'none') return undefined
  if (delegatee === zeroAddress) return { intent: 'Stop delegating votes', deadline: expiry }
  return {
    intent: 'Delegate votes',
    deadline: expiry,
    beneficiaries: [{ role: 'spender', address: delegatee, label: 'Delegate', power: 'votes' }],
  } satisfies TypeDraft
}

const vote = 'uint256 proposalId,uint8 support'
const byVoter = `${vote},address voter,uint256 nonce`

export const governance = [
  type('Ballot', 'uint256 proposalId,bool support', readBallot),
  type('Ballot', vote, readBallot),
  type('Ballot', byVoter, readBallot),
  type('ExtendedBallot', `${vote},string reason,bytes params`, readBallot),
  type('ExtendedBallot', `${byVoter},string reason,bytes params`, readBallot),
  type('OverrideBallot', `${byVoter},string reason`, readBallot),
  type('Delegation', 'address delegatee,uint256 nonce,uint256 expiry', readDelegation),
]
