import { type Address, type Hex, zeroAddress } from 'viem'
import { empowered } from '../effects.ts'
import { field } from '../fields.ts'
import { caution, danger } from '../reading.ts'
import { domainsAt } from './domain.ts'
import { type TypeContext, type TypeDraft, typesOf } from './draft.ts'

// The messages that give a power or name no contract. descriptors/farcaster/ has the others.

const onOptimism = (contract: string, address: Address) =>
  typesOf('Farcaster', domainsAt(`Farcaster ${contract}`, '1', { 10: [address] }))

const idGateway = onOptimism('IdGateway', '0x00000000Fc25870C6eD6b6c7E41Fb078b7656f69')
const idRegistry = onOptimism('IdRegistry', '0x00000000Fc6c5F01Fc30151999387Bb99A9f489b')
const keyGateway = onOptimism('KeyGateway', '0x00000000fC56947c7E7183f8Ca4B62398CaAdf0B')
const gasless = typesOf('Farcaster', [{ name: 'Farcaster KeyAdd', version: '1', chainId: 1 }])

const claimDomain = {
  name: 'Farcaster Verify Ethereum Address',
  version: '2.0.0',
  salt: '0xf2d857f4a3edcb9b78b4d503bfe733db1e3f6cdc2b7971ee739626c97e86a558',
} as const
// A contract account's claim names its chain.
const claims = typesOf('Farcaster', [claimDomain, { ...claimDomain, chainId: 'any' }])

const idFields = (fid?: bigint) => (fid === undefined ? [] : [field.text('Farcaster id', fid)])

type Change = { fid?: bigint; to: Address; recovery?: Address; deadline: bigint }

/** The recovery address can move the id to any owner. */
function recoveredBy(recovery: Address | undefined, account: Address | undefined) {
  if (!recovery || recovery === zeroAddress || recovery === account) return { beneficiaries: [], cautions: [] }
  return {
    beneficiaries: [empowered('administration', 'Recovery address', recovery)],
    cautions: [caution('The recovery address can take over the Farcaster account at any time.')],
  }
}

const register = ({ to, recovery, deadline }: Change, { account }: TypeContext): TypeDraft => ({
  intent: 'Register a Farcaster account',
  deadline,
  summary: [field.address('Owner', to)],
  ...recoveredBy(recovery, account),
})

/** The old owner and the new one sign the same message. */
function transfer({ fid, to, recovery, deadline }: Change, { account }: TypeContext): TypeDraft {
  const { beneficiaries, cautions } = recoveredBy(recovery, account)
  const common = { deadline, summary: idFields(fid) }
  if (to === account) return { intent: 'Accept a Farcaster account', ...common, beneficiaries, cautions }
  return {
    intent: 'Give away a Farcaster account',
    ...common,
    beneficiaries: [empowered('ownership', 'New owner', to), ...beneficiaries],
    cautions: [danger('This hands over your Farcaster account. Only the new owner can hand it back.')],
  }
}

const changeRecovery = ({ fid, to, deadline }: Change, { account }: TypeContext): TypeDraft => ({
  intent: to === zeroAddress ? 'Remove a Farcaster recovery address' : 'Change a Farcaster recovery address',
  deadline,
  summary: idFields(fid),
  ...recoveredBy(to, account),
})

type Key = { fid?: bigint; requestFid?: bigint; key: Hex; deadline: bigint }

const aboutKey =
  (intent: string, more: Partial<TypeDraft> = {}) =>
  ({ fid, requestFid, key, deadline }: Key, { verifier }: TypeContext): TypeDraft => ({
    intent,
    deadline,
    ...(!verifier && { service: 'Farcaster' }),
    summary: [...idFields(fid ?? requestFid), field.bytes('Key', key)],
    ...more,
  })

const addKey = aboutKey('Add a key to your Farcaster account', {
  unjudged: 'party',
  cautions: [caution('Whoever holds this key can act in your name on Farcaster, without asking again.')],
})

const verifyAddress = ({ fid, address }: { fid: bigint; address: Address }): TypeDraft => ({
  intent: 'Link your address to a Farcaster account',
  service: 'Farcaster',
  summary: [...idFields(fid), field.address('Shown publicly as its address', address)],
})

const expiring = 'uint256 nonce,uint256 deadline'

export const farcaster = [
  idGateway('Register', `address to,address recovery,${expiring}`, register),
  idRegistry('Transfer', `uint256 fid,address to,${expiring}`, transfer),
  idRegistry('TransferAndChangeRecovery', `uint256 fid,address to,address recovery,${expiring}`, transfer),
  idRegistry('ChangeRecoveryAddress', `uint256 fid,address from,address to,${expiring}`, changeRecovery),
  keyGateway('Add', `address owner,uint32 keyType,bytes key,uint8 metadataType,bytes metadata,${expiring}`, addKey),
  gasless(
    'KeyAdd',
    'uint256 fid,bytes key,uint32 keyType,uint32[] scopes,uint32 ttl,uint32 nonce,uint256 deadline',
    addKey,
  ),
  gasless('KeyRemove', 'uint256 fid,bytes key,uint32 nonce,uint256 deadline', aboutKey('Remove a Farcaster key')),
  gasless('SignedKeyRequest', 'uint256 requestFid,bytes key,uint256 deadline', aboutKey('Request a Farcaster key')),
  claims('VerificationClaim', 'uint256 fid,address address,bytes32 blockHash,uint8 network', verifyAddress),
]
