import { type Address, type Hex, isHash } from 'viem'
import { quote } from '../../action/parse.ts'
import { empowered } from '../effects.ts'
import { field } from '../fields.ts'
import { caution, danger, type Field } from '../reading.ts'
import { type TypeContext, type TypeDraft, typesOf } from './draft.ts'

// Snapshot's server checks these signatures, and no contract does. It accepts each type in several versions.

const domain = { name: 'snapshot', version: '0.1.4' }
// Its library adds the current chain's id for some wallets.
const type = typesOf('Snapshot', [domain, { ...domain, chainId: 'any' }])

type Message = Record<string, unknown> & { from: string }

/** The members that the card shows first, in its order. */
const labels = {
  choice: 'Your choice',
  space: 'Space',
  title: 'Title',
  proposal: 'Proposal',
  choices: 'Choices',
  start: 'Voting starts',
  end: 'Voting ends',
  reason: 'Reason',
  body: 'Text',
  plugins: 'Plugins',
  settings: 'Settings',
  profile: 'Profile',
  about: 'About',
  statement: 'Statement',
}

/** A vote names its options by their places in the proposal, from 1. A weighted or an encrypted vote is text. */
function choiceField(label: string, choice: unknown): Field {
  if (typeof choice === 'string') return field.foreign(label, choice)
  const places = [choice].flat()
  if (places.length === 0) return field.text(label, 'None of the options')
  return field.text(label, `${places.length > 1 ? 'Options' : 'Option'} ${places.join(', ')} of the proposal`)
}

function summaryOf(message: Message): Field[] {
  return Object.entries(labels).flatMap(([name, label]): Field[] => {
    const value = message[name]
    if (value === undefined || value === '' || value === '{}') return []
    if (name === 'choice') return [choiceField(label, value)]
    if (name === 'proposal' && isHash(`${value}`)) return [field.bytes(label, value as Hex)]
    if (typeof value === 'bigint') return [field.time(label, value)]
    if (Array.isArray(value)) return [field.foreign(label, value.map((one, at) => `${at + 1}. ${one}`).join('\n'))]
    return [field.foreign(label, `${value}`)]
  })
}

function reader(intent: string, more: (message: never) => Partial<TypeDraft> = () => ({})) {
  return (message: Message, { account }: TypeContext): TypeDraft => {
    const { cautions = [], ...rest } = more(message as never)
    // An alias signs in the name of the account that appointed it.
    const isForOther = account !== undefined && message.from.toLowerCase() !== account.toLowerCase()
    const forOther = caution(`This is in the name of ${quote(message.from, 66)}, not of your account.`)
    return {
      intent,
      service: 'Snapshot',
      summary: summaryOf(message),
      cautions: [...cautions, ...(isForOther ? [forOther] : [])],
      ...rest,
    }
  }
}

const alias = ({ alias: holder }: { alias: Address }) => ({
  beneficiaries: [empowered('agency', 'Alias', holder)],
  cautions: [caution('The alias can vote and propose in your name on Snapshot, without asking again.')],
})

const settings = () => ({
  unjudged: 'party' as const,
  cautions: [caution("This replaces all of the space's settings, among them its admins and how votes are counted.")],
})

const spaceDeletion = () => ({ cautions: [danger('This deletes the space for all of its members.')] })
const proposalDeletion = () => ({ cautions: [caution('This deletes the proposal, and ends any vote on it.')] })

/** In `members`, "a|b name" is a member of either type, and a final "?" marks one that some versions lack. */
function versionsOf(members: string): RegExp {
  const patterns = members.split(',').map((member) => {
    const [, types = '', name, optional] = /^(\S+) (\w+)(\??)$/.exec(member) ?? []
    return `((${types.replaceAll('[]', '\\[\\]')}) ${name}(,|$))${optional}`
  })
  return new RegExp(`^${patterns.join('')}$`)
}

const from = 'address|string from'
const inSpace = `${from},string space,uint64 timestamp`
const proposal = 'string|bytes32 proposal'
const text = 'string type,string title,string body,string discussion?,string[] choices,string[] labels?'
const following = `${from},string network?,string space,uint64 timestamp?`
const spaceAlone = `${from},string space,uint64 timestamp?`

const types: [primaryType: string, members: string, read: ReturnType<typeof reader>][] = [
  [
    'Vote',
    `${inSpace},${proposal},uint32|uint32[]|string choice,string reason?,string app?,string metadata?`,
    reader('Vote on Snapshot'),
  ],
  [
    'Proposal',
    `${inSpace},${text},uint64 start,uint64 end,uint64 snapshot,string network?,string strategies?,string plugins,string metadata?,string privacy?,string app?`,
    reader('Make a proposal on Snapshot'),
  ],
  [
    'UpdateProposal',
    `${proposal},${inSpace},${text},string plugins,string privacy?`,
    reader('Edit a proposal on Snapshot'),
  ],
  ['CancelProposal', `${inSpace},${proposal}`, reader('Delete a proposal on Snapshot', proposalDeletion)],
  ['FlagProposal', `${from},string space,${proposal},uint64 timestamp?`, reader('Flag a proposal on Snapshot')],
  ['Follow', following, reader('Follow a space on Snapshot')],
  ['Unfollow', following, reader('Unfollow a space on Snapshot')],
  ['Subscribe', spaceAlone, reader('Subscribe to a space on Snapshot')],
  ['Unsubscribe', spaceAlone, reader('Unsubscribe from a space on Snapshot')],
  ['Profile', `${from},uint64 timestamp,string profile`, reader('Edit your Snapshot profile')],
  [
    'Statement',
    `${from},uint64 timestamp,string space,string about,string statement,string discourse?,string status?,string network?`,
    reader('Edit your statement on Snapshot'),
  ],
  ['Alias', `${from},address alias,uint64 timestamp?`, reader('Appoint a Snapshot alias', alias)],
  ['Space', `${inSpace},string settings`, reader('Set up a space on Snapshot', settings)],
  ['DeleteSpace', spaceAlone, reader('Delete a space on Snapshot', spaceDeletion)],
]

export const snapshot = types.map(([primaryType, members, read]) => type(primaryType, versionsOf(members), read))
