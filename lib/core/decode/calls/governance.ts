import { type Address, type Hex, zeroAddress, zeroHash } from 'viem'
import { textOf } from '../bytes.ts'
import { type CallDraft, decodersAt, decodersWherePresent, type Read } from '../decoder.ts'
import { field } from '../fields.ts'
import { onChains } from '../known-contract.ts'
import { type Beneficiary, danger, type Field } from '../reading.ts'
import { defaultChains, rawFields } from './shared.ts'

const governor = decodersWherePresent('Governor')

/** The numbering of Governor Bravo, which OpenZeppelin's governors keep. */
const choices = ['Against', 'For', 'Abstain']

type Vote = { proposal: bigint; support: number | boolean; reason?: string; params?: Hex }

const vote: Read<Vote> = ({ proposal, support, reason, params = '0x' }) => {
  const summary = [
    field.text('Vote', choices[Number(support)] ?? `Choice ${support}`),
    field.text('Proposal', proposal),
    ...(reason ? [field.foreign('Reason', reason)] : []),
  ]
  const unexplained = params === '0x' ? [] : [field.bytes('Data for the count', params)]
  return { intent: 'Vote on a proposal', summary, fields: summary, unexplained }
}

function delegation(delegate: Address | undefined, summary: Field[] = []): CallDraft {
  if (!delegate) return { intent: 'End a delegation', summary, fields: summary }
  const holder: Beneficiary = { role: 'spender', address: delegate, label: 'Delegate', power: 'votes' }
  return {
    intent: 'Delegate',
    summary,
    fields: [...summary, field.address('Delegate', delegate)],
    beneficiaries: [holder],
  }
}

const snapshot = decodersAt('Snapshot', {
  name: 'Snapshot Delegate Registry',
  at: onChains(defaultChains, '0x469788fE6E9E9681C6ebF3bF78e7Fd26Fc015446'),
})

/** A space's id is its name, padded with zeros. */
function spaceField(id: Hex): Field {
  if (id === zeroHash) return field.text('Space', 'Every space')
  const name = textOf(id.replace(/(00)+$/, '') as Hex)
  return name && /^[!-~]+$/.test(name) ? field.foreign('Space', name) : field.bytes('Space', id)
}

const registry = (version: string, address: Address) =>
  decodersAt('delegate.xyz', { name: `delegate.xyz Registry ${version}`, at: onChains(defaultChains, address) })
const v1 = registry('V1', '0x00000000000076A84feF008CDAbe6409d2FE638B')
const v2 = registry('V2', '0x00000000000000447e69651d841bD8D104Bed493')

type Appointment = { delegate: Address; holding?: Address; id?: bigint; rights?: Hex; isOn?: boolean; amount?: bigint }

/** The registry moves nothing. Other contracts let a delegate claim, mint or vote in the holder's place. */
const appoint: Read<Appointment> = ({ delegate, holding, id, ...rest }) => {
  const summary = [
    holding ? field.address('For holdings of', holding) : field.text('For', 'Your whole account'),
    ...(id === undefined ? [] : [field.text('Item', `#${id}`)]),
  ]
  const fields = [field.address('Delegate', delegate), ...summary, ...rawFields('', rest)]
  if (!rest.isOn && !rest.amount) return { intent: 'End a delegation', summary: fields.slice(0, 2), fields }
  return {
    intent: 'Delegate',
    summary,
    fields,
    beneficiaries: [{ role: 'spender', address: delegate, label: 'Delegate' }],
    cautions: [
      danger(`This lets ${delegate} claim airdrops, mint and vote in your place, wherever the registry is honoured.`),
    ],
  }
}

const ballot = 'uint256 proposal, uint8 support'
const held = 'address delegate, address holding'

export const governance = [
  governor(`castVote(${ballot})`, vote),
  governor('castVote(uint256 proposal, bool support)', vote),
  governor(`castVoteWithReason(${ballot}, string reason)`, vote),
  governor(`castVoteWithReasonAndParams(${ballot}, string reason, bytes params)`, vote),
  decodersWherePresent('ERC-5805')('delegate(address delegate)', ({ delegate }) =>
    delegation(delegate === zeroAddress ? undefined : delegate),
  ),

  snapshot('setDelegate(bytes32 space, address delegate)', ({ space, delegate }) =>
    delegation(delegate, [spaceField(space)]),
  ),
  snapshot('clearDelegate(bytes32 space)', ({ space }) => delegation(undefined, [spaceField(space)])),

  v1('delegateForAll(address delegate, bool isOn)', appoint),
  v1(`delegateForContract(${held}, bool isOn)`, appoint),
  v1(`delegateForToken(${held}, uint256 id, bool isOn)`, appoint),
  v1('revokeDelegate(address delegate)', appoint),
  v1('revokeAllDelegates()', () => ({ intent: 'End every delegation', fields: [] })),
  v2('delegateAll(address delegate, bytes32 rights, bool isOn)', appoint),
  v2(`delegateContract(${held}, bytes32 rights, bool isOn)`, appoint),
  v2(`delegateERC721(${held}, uint256 id, bytes32 rights, bool isOn)`, appoint),
  v2(`delegateERC20(${held}, bytes32 rights, uint256 amount)`, appoint),
  v2(`delegateERC1155(${held}, uint256 id, bytes32 rights, uint256 amount)`, appoint),
]
