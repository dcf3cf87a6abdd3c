import type { Address } from 'viem'
import { empowered } from '../effects.ts'
import { field, numbered } from '../fields.ts'
import { caution, opaque } from '../reading.ts'
import { domainsAt } from './domain.ts'
import { type TypeDraft, typesOf } from './draft.ts'

// The registry's descriptors read Lens's other messages. They cannot say that this one gives a power.

const type = typesOf(
  'Lens',
  domainsAt('Lens Protocol Profiles', '2', { 137: ['0xDb46d1Dc155634FbC732f92E853b10B288AD5a1d'] }),
)

type Change = { delegatorProfileId: bigint; delegatedExecutors: Address[]; approvals: boolean[]; deadline: bigint }

function read({ delegatorProfileId, delegatedExecutors, approvals, deadline }: Change): TypeDraft {
  if (approvals.length !== delegatedExecutors.length) {
    throw opaque('This Lens message does not say of each manager whether it is added or removed.')
  }
  const added = delegatedExecutors.filter((_, at) => approvals[at])
  const removed = delegatedExecutors.filter((_, at) => !approvals[at])
  return {
    intent: "Change a Lens profile's managers",
    deadline,
    beneficiaries: added.map((manager) => empowered('agency', 'May act for you', manager)),
    summary: [
      field.text('Profile', delegatorProfileId),
      ...numbered(removed, (manager) => [field.address('Removed', manager)]),
    ],
    cautions:
      added.length > 0 ? [caution('A manager can post and act as your Lens profile without asking again.')] : [],
  }
}

export const lens = [
  type(
    'ChangeDelegatedExecutorsConfig',
    'uint256 delegatorProfileId,address[] delegatedExecutors,bool[] approvals,uint64 configNumber,bool switchToGivenConfig,uint256 nonce,uint256 deadline',
    read,
  ),
]
