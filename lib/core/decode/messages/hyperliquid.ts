import { type Address, formatUnits, zeroAddress } from 'viem'
import type { TypedData } from '../../action/hash.ts'
import { quote } from '../../action/parse.ts'
import { anyCaseAddress } from '../../action/primitives.ts'
import { z } from '../../action/zod.ts'
import { empowered, lossCautions, recipient } from '../effects.ts'
import { field } from '../fields.ts'
import { unknownParty } from '../parties.ts'
import { danger, type Field, opaque } from '../reading.ts'
import { hasDomain } from './domain.ts'
import { type TypeDraft, typesOf } from './draft.ts'

// Hyperliquid's own chain checks these signatures, whichever chain the domain names. Its balances are no asset of an
// EVM chain, so no spending limit can count them.

const type = typesOf('Hyperliquid', [
  { name: 'HyperliquidSignTransaction', version: '1', chainId: 'any', verifyingContract: zeroAddress },
])

function action<Message>(name: string, members: string, read: (message: Message) => TypeDraft) {
  const onNetwork = (message: Message & { hyperliquidChain: string }): TypeDraft => {
    const draft = read(message)
    const network = message.hyperliquidChain === 'Mainnet' ? [] : [field.foreign('Network', message.hyperliquidChain)]
    return { ...draft, service: 'Hyperliquid', summary: [...(draft.summary ?? []), ...network] }
  }
  return type(`HyperliquidTransaction:${name}`, `string hyperliquidChain,${members}`, onNetwork)
}

const malformed = (name: string, value: string, kind: string) =>
  opaque(`The ${name} of this Hyperliquid action is ${quote(value)}, which is not ${kind}.`)

type Payment = { destination: string; amount: string; token?: string; fromSubAccount?: string }

const payment =
  (intent: string) =>
  ({ destination, amount, token, fromSubAccount }: Payment): TypeDraft => {
    const to = anyCaseAddress.safeParse(destination).data
    if (!to) throw malformed('destination', destination, 'an address')
    if (!/^\d{1,40}(\.\d{1,40})?$/.test(amount)) throw malformed('amount', amount, 'a number')
    return {
      intent,
      unjudged: 'spending',
      beneficiaries: [recipient(to)],
      cautions: lossCautions('native', to),
      summary: [
        field.text('Amount', token === undefined ? `${amount} USDC` : amount),
        ...(token === undefined ? [] : [field.foreign('Token', token)]),
        ...(fromSubAccount ? [field.foreign('From the sub-account', fromSubAccount)] : []),
      ],
    }
  }

function approveAgent({ agentAddress, agentName }: { agentAddress: Address; agentName: string }): TypeDraft {
  const summary = agentName ? [field.foreign('Its name', agentName)] : []
  if (agentAddress === zeroAddress) return { intent: 'Remove a Hyperliquid agent', summary }
  return {
    intent: 'Let an agent trade on Hyperliquid',
    unjudged: 'spending',
    beneficiaries: [empowered('agency', 'May trade for you', agentAddress)],
    cautions: [danger('The agent can trade with all that you hold on Hyperliquid without asking again, and lose it.')],
    summary,
  }
}

/** In percent. Hyperliquid lets a builder charge this much on a spot order, and a tenth of it on a perp. */
const maxBuilderFee = 1

function approveBuilderFee({ builder, maxFeeRate }: { builder: Address; maxFeeRate: string }): TypeDraft {
  if (!/^\d{1,40}(\.\d{1,40})?%$/.test(maxFeeRate)) throw malformed('fee', maxFeeRate, 'a percentage')
  const tooHigh = danger(
    `This allows a fee of ${maxFeeRate} of each order. Builders ask for ${maxBuilderFee}% at most.`,
  )
  return {
    intent: "Allow a builder's fee on Hyperliquid",
    unjudged: 'spending',
    beneficiaries: [{ ...recipient(builder), label: 'Fee recipient' }],
    cautions: Number.parseFloat(maxFeeRate) > maxBuilderFee ? [tooHigh] : [],
    summary: [field.text('Fee on each order, at most', maxFeeRate)],
  }
}

const multiSig = z.object({ authorizedUsers: z.array(anyCaseAddress), threshold: z.int() }).nullable()

function parseSigners(signers: string) {
  try {
    return multiSig.parse(JSON.parse(signers))
  } catch {
    throw malformed('list of signers', signers, 'addresses with a threshold')
  }
}

function convertToMultiSig({ signers }: { signers: string }): TypeDraft {
  const parsed = parseSigners(signers)
  if (!parsed) return { intent: 'Make a Hyperliquid account single-signature' }
  return {
    intent: 'Hand your Hyperliquid account to signers',
    unjudged: 'spending',
    beneficiaries: parsed.authorizedUsers.map((signer) => empowered('ownership', 'Signer', signer)),
    cautions: [danger('These signers will control all that you hold on Hyperliquid, in place of your key.')],
    summary: [field.text('Signatures needed', parsed.threshold)],
  }
}

/** The trading account asks for the link and names the staking account, which then accepts it. */
function linkStaking({ user, isFinalize }: { user: Address; isFinalize: boolean }): TypeDraft {
  if (isFinalize) {
    return { intent: 'Accept a Hyperliquid staking link', beneficiaries: [unknownParty(user)] }
  }
  return {
    intent: 'Link to a Hyperliquid staking account',
    unjudged: 'spending',
    beneficiaries: [empowered('ownership', 'Staking account', user)],
    cautions: [danger('The staking account gains full control of your funds on Hyperliquid. This cannot be undone.')],
  }
}

const hype = (wei: bigint): Field => field.text('Amount', `${formatUnits(wei, 8)} HYPE`)
const staking = (intent: string) => (message: { wei: bigint }) => ({ intent, summary: [hype(message.wei)] })

const delegate = (message: { validator: Address; wei: bigint; isUndelegate: boolean }): TypeDraft => ({
  intent: message.isUndelegate ? 'Undelegate HYPE' : 'Delegate HYPE',
  beneficiaries: message.isUndelegate ? [] : [unknownParty(message.validator)],
  summary: [hype(message.wei), field.address('Validator', message.validator)],
})

const moveUsdc = ({ amount, toPerp }: { amount: string; toPerp: boolean }): TypeDraft => ({
  intent: `Move USDC to your ${toPerp ? 'perps' : 'spot'} balance`,
  summary: [field.foreign('Amount', amount)],
})

const setMode = (user: Address, mode: Field): TypeDraft => ({
  intent: "Change a Hyperliquid account's mode",
  summary: [field.address('Account', user), mode],
})

const toggle = (name: string, label: string) =>
  action(name, 'address user,bool enabled,uint64 nonce', (message: { user: Address; enabled: boolean }) =>
    setMode(message.user, field.flag(label, message.enabled)),
  )

export const hyperliquid = [
  action('UsdSend', 'string destination,string amount,uint64 time', payment('Send on Hyperliquid')),
  action('SpotSend', 'string destination,string token,string amount,uint64 time', payment('Send on Hyperliquid')),
  action(
    'SendAsset',
    'string destination,string sourceDex,string destinationDex,string token,string amount,string fromSubAccount,uint64 nonce',
    payment('Send on Hyperliquid'),
  ),
  action('Withdraw', 'string destination,string amount,uint64 time', payment('Withdraw from Hyperliquid')),
  action('ApproveAgent', 'address agentAddress,string agentName,uint64 nonce', approveAgent),
  action('ApproveBuilderFee', 'string maxFeeRate,address builder,uint64 nonce', approveBuilderFee),
  action('ConvertToMultiSigUser', 'string signers,uint64 nonce', convertToMultiSig),
  action('LinkStakingUser', 'address user,bool isFinalize,uint64 nonce', linkStaking),
  action('UsdClassTransfer', 'string amount,bool toPerp,uint64 nonce', moveUsdc),
  action('CDeposit', 'uint64 wei,uint64 nonce', staking('Move HYPE to your staking balance')),
  action('CWithdraw', 'uint64 wei,uint64 nonce', staking('Move HYPE out of your staking balance')),
  action('TokenDelegate', 'address validator,uint64 wei,bool isUndelegate,uint64 nonce', delegate),
  action(
    'UserSetAbstraction',
    'address user,string abstraction,uint64 nonce',
    (message: { user: Address; abstraction: string }) =>
      setMode(message.user, field.foreign('Mode', message.abstraction)),
  ),
  toggle('UserDexAbstraction', 'DEX abstraction'),
  toggle('UserPortfolioMargin', 'Portfolio margin'),
]

/** An order, a cancellation or a vault's transfer is signed as a hash, in a domain that names chain 1337. */
export function refuseTradingAction(typedData: TypedData): void {
  const domain = { name: 'Exchange', version: '1', chainId: 1337, verifyingContract: zeroAddress }
  if (typedData.primaryType !== 'Agent' || !hasDomain(typedData, domain)) return
  throw opaque(
    'This is a Hyperliquid trading action, of which only a hash is signed, so its type cannot be trusted either. Approve an agent (an API wallet) on Hyperliquid, which then signs such actions itself.',
  )
}
