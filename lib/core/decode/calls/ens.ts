import { type Address, type Hex, numberToHex, size, zeroAddress } from 'viem'
import { type CallDraft, type CallInput, decodersAt, type Read } from '../decoder.ts'
import { field, numbered } from '../fields.ts'
import { isKnownAs, type KnownContract } from '../known-contract.ts'
import { readEach } from '../nested.ts'
import { unknownParty } from '../parties.ts'
import { caution, danger, type Field } from '../reading.ts'
import { decodersWithCopies, deliveredTo, rawFields } from './shared.ts'

const onEthereum = (name: string, ...addresses: Address[]): KnownContract => ({ name, at: { 1: addresses } })
const at = (name: string, ...addresses: Address[]) => decodersAt('ENS', onEthereum(name, ...addresses))

const controller = at(
  'ENS Registrar Controller',
  '0x59E16fcCd424Cc24e280Be16E11Bcd56fb0CE547',
  '0x253553366Da8546fC250F225fe3d25d0C782303b',
  '0x283Af0B28c62C092C9727F1Ee09c02CA627EB7F5',
)
const bulkRenewal = at(
  'ENS Bulk Renewal',
  '0xc649947a460B135e6B9a70Ee2FB429aDBB529290',
  '0xa12159e5131b1eEf6B4857EEE3e1954744b5033A',
)
const reverse = at(
  'ENS Reverse Registrar',
  '0xa58E81fe9b61B5c3fE2AFD33CF304c454AbFc7Cb',
  '0x283F227c4Bd38ecE252C4Ae7ECE650B0e913f1f9',
)
const registry = at('ENS Registry', '0x00000000000C2E074eC69A0dFb2997BA6C7d2e1e')
const registrar = at('ENS .eth Registrar', '0x57f1887a8BF19b14fC0dF6Fd9B2acc9Af147eA85')
const wrapper = at('ENS Name Wrapper', '0xD4416b13d2b3a9aBae7AcD5D6C2BbDBE25686401')
const resolvers = onEthereum(
  'ENS Public Resolver',
  '0xF29100983E058B709F3D539b0c765937B804AC15',
  '0x231b0Ee14048e9dCcD1d247744d114a4EB5E8E63',
  '0x4976fb03C32e5B8cfe2b6cCB31c09Ba78EBaBa41',
)

const day = 86_400n
const nameField = (label: string) => field.foreign('Name', `${label}.eth`)
const nodeField = (node: Hex) => field.bytes('Name, as its hash', node)
const termFields = (seconds: bigint) => [field.text('For', `${seconds / day} days`), field.text('In seconds', seconds)]

/** The controller returns what it does not need of the value. */
const payment = { label: 'Price at most', exact: true }

function pointing(address: Address | undefined, { account }: CallInput) {
  const isOwn = !address || !account || address === account || address === zeroAddress
  return {
    beneficiaries: isOwn ? [] : [unknownParty(address)],
    cautions: isOwn ? [] : [caution(`Payments to this name will go to ${address}, and not to this account.`)],
  }
}

/** A name's resolver answers for all of its records, so any but ENS's own can send its payments anywhere. */
function resolving(resolver: Address | undefined) {
  if (!resolver || resolver === zeroAddress) return { beneficiaries: [], cautions: [] }
  const text = `The resolver ${resolver} is not one of ENS's public resolvers. It decides where payments to the name go.`
  return {
    beneficiaries: [unknownParty(resolver)],
    cautions: isKnownAs([resolvers], 1, resolver) ? [] : [caution(text)],
  }
}

type Registration = {
  label: string
  owner: Address
  duration: bigint
  resolver?: Address
  address?: Address
  records?: readonly Hex[]
}

const register: Read<Registration> = async (args, call, context) => {
  const { label, owner, duration, resolver, address, records = [], ...rest } = args
  const fields = [
    nameField(label),
    ...termFields(duration),
    field.address('Owner', owner),
    ...(resolver ? [field.address('Resolver', resolver)] : []),
    ...(address ? [field.address('Points to', address)] : []),
    ...rawFields('', rest),
  ]
  const [delivery, pointer] = [deliveredTo('The name goes', owner, call.account), pointing(address, call)]
  const custom = resolving(resolver)
  return {
    intent: 'Register an ENS name',
    payment,
    summary: fields.slice(0, 2),
    fields,
    beneficiaries: [...delivery.beneficiaries, ...pointer.beneficiaries, ...custom.beneficiaries],
    cautions: [...delivery.cautions, ...pointer.cautions, ...custom.cautions],
    children: await readEach(records, (calldata) =>
      context.inner({ account: call.account, target: resolver ?? zeroAddress, value: 0n, calldata }),
    ),
  }
}

const renew: Read<{ label?: string; labels?: readonly string[]; duration: bigint }> = (args) => {
  const { label = '', labels = [label], duration, ...rest } = args
  const fields = [...numbered(labels, (each) => [nameField(each)]), ...termFields(duration)]
  const intent = labels.length === 1 ? 'Renew an ENS name' : `Renew ${labels.length} ENS names`
  return {
    intent,
    payment,
    paysForRecord: true,
    summary: fields.slice(0, -1),
    fields: [...fields, ...rawFields('', rest)],
  }
}

const showing = (intent: string, ...fields: Field[]): CallDraft => ({ intent, summary: fields, fields })

function setAddress(node: Hex, address: Address | undefined, record: Field[], call: CallInput): CallDraft {
  return { ...showing('Set the address of an ENS name', nodeField(node), ...record), ...pointing(address, call) }
}

/** Coin type 60 is Ethereum, and those from 2^31 are the other EVM chains. */
const isEvmCoin = (coinType: bigint) => coinType === 60n || coinType >= 2n ** 31n

const records = decodersWithCopies('ENS', [resolvers], (decoder) => [
  decoder('setAddr(bytes32 node, address to)', ({ node, to }, call) =>
    setAddress(node, to, [field.address('Points to', to)], call),
  ),
  decoder('setAddr(bytes32 node, uint256 coinType, bytes to)', ({ node, coinType, to }, call, { checksum }) => {
    const address = isEvmCoin(coinType) && size(to) === 20 ? checksum(to) : undefined
    const record = address ? field.address('Points to', address) : field.bytes('Points to', to)
    return setAddress(
      node,
      address,
      [record, field.text('Coin type', coinType === 60n ? '60 (Ethereum)' : coinType)],
      call,
    )
  }),
  decoder('setText(bytes32 node, string key, string value)', ({ node, key, value }) =>
    showing(
      'Set a record of an ENS name',
      nodeField(node),
      field.foreign('Record', key),
      field.foreign('Value', value),
    ),
  ),
  decoder('setContenthash(bytes32 node, bytes hash)', ({ node, hash }) =>
    showing('Set the website of an ENS name', nodeField(node), field.bytes('Content hash', hash)),
  ),
  decoder('clearRecords(bytes32 node)', ({ node }) => showing('Clear the records of an ENS name', nodeField(node))),
])

type Control = { node: Hex; label?: string; owner?: Address; manager?: Address; resolver?: Address; fuses?: number }

/** An owner or a manager can change every record of a name, and a resolver answers for all of them. */
function control(intent: string): Read<Control> {
  return ({ node, label, owner, manager, resolver, ...rest }, { account }) => {
    const holders = [...new Set([owner, manager])].flatMap((holder) => (holder && holder !== account ? [holder] : []))
    const strangers = holders.filter((holder) => holder !== zeroAddress)
    const summary = [
      nodeField(node),
      ...(label === undefined ? [] : [field.foreign('Subname', label)]),
      ...(resolver ? [field.address('Resolver', resolver)] : []),
    ]
    return {
      intent,
      summary,
      fields: [
        ...summary,
        ...(owner ? [field.address('Owner', owner)] : []),
        ...(manager ? [field.address('Manager', manager)] : []),
        ...rawFields('', rest),
      ],
      beneficiaries: [
        ...strangers.map((address) => ({ role: 'spender' as const, address, label: 'Gains control' })),
        ...resolving(resolver).beneficiaries,
      ],
      cautions: [
        ...strangers.map((holder) =>
          danger(`This gives ${holder} control of the name, and of where payments to it go.`),
        ),
        ...resolving(resolver).cautions,
        ...(holders.includes(zeroAddress) ? [caution('This leaves the name without an owner.')] : []),
        ...(rest.fuses ? [caution('This burns fuses, which gives up rights over the name until it expires.')] : []),
      ],
    }
  }
}

const [transfer, subname] = [control('Transfer control of an ENS name'), control('Set an ENS subname')]
const registered = 'string label, address owner, uint256 duration, bytes32 secret'
const withRecords = `${registered}, address resolver, bytes[] records` as const
const record = 'address owner, address resolver, uint64 ttl'
const fuses = 'uint32 fuses, uint64 expiry'

export const ens = [
  controller('commit(bytes32 commitment)', ({ commitment }) => ({
    intent: 'Start registering an ENS name',
    fields: [field.bytes('Commitment', commitment)],
  })),
  controller(`register(${registered})`, register),
  controller(`registerWithConfig(${registered}, address resolver, address to)`, ({ to, ...args }, call, context) =>
    register({ ...args, address: to }, call, context),
  ),
  controller(`register(${withRecords}, bool reverseRecord, uint16 fuses)`, register),
  controller(`register((${withRecords}, uint8 reverseRecord, bytes32 referrer) terms)`, ({ terms }, call, context) =>
    register(terms, call, context),
  ),
  ...(['uint256 duration', 'uint256 duration, bytes32 referrer'] as const).flatMap((term) => [
    controller(`renew(string label, ${term})`, renew),
    bulkRenewal(`renewAll(string[] labels, ${term})`, renew),
  ]),
  reverse('setName(string name)', ({ name }) => showing('Set your primary ENS name', field.foreign('Name', name))),
  ...records,

  ...[registry, wrapper].flatMap((decoder) => [
    decoder('setResolver(bytes32 node, address resolver)', control('Set the resolver of an ENS name')),
    decoder(`setRecord(bytes32 node, ${record})`, transfer),
  ]),
  registry('setOwner(bytes32 node, address owner)', transfer),
  registry('setSubnodeOwner(bytes32 node, bytes32 labelHash, address owner)', subname),
  registry(`setSubnodeRecord(bytes32 node, bytes32 labelHash, ${record})`, subname),
  registrar('reclaim(uint256 id, address manager)', ({ id, manager }, call, context) =>
    transfer({ node: numberToHex(id, { size: 32 }), manager }, call, context),
  ),
  wrapper(`setSubnodeOwner(bytes32 node, string label, address owner, ${fuses})`, subname),
  wrapper(`setSubnodeRecord(bytes32 node, string label, ${record}, ${fuses})`, subname),
  wrapper('setFuses(bytes32 node, uint16 fuses)', control('Restrict an ENS name')),
  wrapper('unwrapETH2LD(bytes32 node, address owner, address manager)', control('Unwrap an ENS name')),
  wrapper('unwrap(bytes32 node, bytes32 labelHash, address manager)', control('Unwrap an ENS name')),
]
