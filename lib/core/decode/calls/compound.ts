import { type Address, type Hex, maxUint256, stringToHex } from 'viem'
import { type Asset, toAsset } from '../../action/asset.ts'
import { decodeCanonical } from '../abi.ts'
import {
  type CallContext,
  type CallDraft,
  type CallInput,
  complete,
  decodersAt,
  parseSignature,
  type Read,
} from '../decoder.ts'
import { receives, sends } from '../effects.ts'
import { field } from '../fields.ts'
import { isKnownAs, type KnownContract } from '../known-contract.ts'
import { maxInnerCalls, readEach } from '../nested.ts'
import { unknownParty } from '../parties.ts'
import { builtInSource, caution, OtherContract, opaque, type Reading } from '../reading.ts'
import { addressInWord, viewWords } from '../views.ts'
import { deliveredTo, rawFields, zipped } from './shared.ts'

// Compound V3. Each market lends one token, its base, against several others.

const protocol = 'Compound V3'

const marketsByBase: Record<string, Record<number, Address>> = {
  USDC: {
    1: '0xc3d688B66703497DAA19211EEdff47f25384cdc3',
    10: '0x2e44e174f7D53F0212823acC11C01A11d58c5bCB',
    8453: '0xb125E6687d4313864e53df431d5425969c15Eb2F',
    42161: '0x9c4ec768c28520B50860ea7a15bd7213a9fF58bf',
  },
  'USDC.e': { 137: '0xF25212E676D1F7F89Cd72fFEe66158f541246445', 42161: '0xA5EDBDD9646f8dFF606d7448e414884C7d905dCA' },
  USDT: {
    1: '0x3Afdc9BCA9213A35503b077a6072F3D0d5AB0840',
    10: '0x995E394b8B2437aC8Ce61Ee0bC610D617962B214',
    137: '0xaeB318360f27748Acb200CE616E389A6C9409a07',
    42161: '0xd98Be00b5D27fc98112BdE293e487f8D4cA57d07',
  },
  WETH: {
    1: '0xA17581A9E3356d9A858b789D68B4d866e593aE94',
    10: '0xE36A30D249f7761327fd973001A32010b521b6Fd',
    8453: '0x46e6b214b524310239732D51387075E0e70970bf',
    42161: '0x6f7D514bbD4aFf3BcD1140B7344b32f063dEe486',
  },
  USDS: { 1: '0x5D409e56D886231aDAf00c8775665AD0f9897b56', 8453: '0x2c776041CCFe903071AF44aa147368a9c8EEA518' },
  wstETH: { 1: '0x3D0bb1ccaB520A66e607822fC55BC921738fAFE3' },
  WBTC: { 1: '0xe85Dc543813B8c2CFEaAc371517b925a166a9293' },
  USDbC: { 8453: '0x9c4ec768c28520B50860ea7a15bd7213a9fF58bf' },
  AERO: { 8453: '0x784efeB622244d2348d4F2522f8860B96fbEcE89' },
}

const markets = Object.entries(marketsByBase).map(
  ([base, addresses]): KnownContract => ({
    name: `Compound V3 ${base} market`,
    at: Object.fromEntries(Object.entries(addresses).map(([chainId, address]) => [chainId, [address]])),
  }),
)

const bulker: KnownContract = {
  name: 'Compound V3 Bulker',
  at: {
    1: ['0xa397a8C2086C554B531c02E29f3291c9704B00c7', '0x2c776041CCFe903071AF44aa147368a9c8EEA518'],
    10: ['0xcb3643CC8294B23171272845473dEc49739d4Ba3'],
    137: ['0x59e242D352ae13166B4987aE5c990C232f7f7CD6'],
    8453: ['0x78D0677032A35c63D142a48A2037048871212a8C'],
    42161: ['0xbdE8F31D2DdDA895264e27DD990faB3DC87b372d'],
  },
}

/** Without a token, the bulker moves the native asset. */
type Move = { token?: Address; amount: bigint; from?: Address; to?: Address }

function termsOf({ token, amount, from, to }: Move, all: string, { account }: CallInput) {
  const asset: Asset = token ? toAsset('erc20', token) : 'native'
  const isAll = amount === maxUint256
  const fields = [
    ...(isAll ? [field.text('Amount', all), field.asset('Asset', asset)] : [field.amount('Amount', asset, amount)]),
    ...(from ? [field.address('From', from)] : []),
    ...(to ? [field.address('Recipient', to)] : []),
  ]
  const isOwn = (from ?? account) === account
  const foreign = account && !isOwn ? [caution(`This acts for ${from}, and not for your account.`)] : []
  return { asset, isAll, isOwn, fields, foreign, summary: isAll ? fields.slice(0, 1) : [] }
}

const supply: Read<Move> = (move, call) => {
  const { asset, isAll, isOwn, fields, foreign, summary } = termsOf(move, 'All that is owed', call)
  const { beneficiaries, cautions } = deliveredTo('The deposit is credited', move.to, call.account)
  const limits = isOwn && !isAll && move.token ? [sends(asset, move.amount, true)] : []
  const intent = isAll ? 'Repay a loan' : 'Supply or repay'
  return { intent, summary, fields, limits, paysForRecord: true, beneficiaries, cautions: [...cautions, ...foreign] }
}

/** Taking more of the base token than one has supplied opens a loan. Collateral cannot be overdrawn. */
async function loanIn(
  { token, amount, from }: Move,
  { account, target }: CallInput,
  context: CallContext,
): Promise<keyof typeof titles> {
  const holder = from ?? account
  const [[base], [supplied]] = await Promise.all([
    viewWords(context, target, 'baseToken()'),
    holder ? viewWords(context, target, 'balanceOf(address)', holder) : [],
  ])
  const taken = token ?? context.library?.wrappedNative
  if (amount === maxUint256 || (base !== undefined && taken && addressInWord(context, base) !== taken)) return 'none'
  if (base === undefined || supplied === undefined || !taken) return 'unknown'
  return amount > supplied ? 'certain' : 'notYet'
}

const titles = { none: 'Withdraw', notYet: 'Withdraw', unknown: 'Withdraw or borrow', certain: 'Borrow' }
const loanRow = field.text('Loan', 'Whatever exceeds your supply is borrowed against your collateral, at interest')

const withdraw: Read<Move> = async (move, call, context) => {
  const { asset, isAll, fields, foreign, summary } = termsOf(move, 'All that is supplied', call)
  const [to, loan] = [move.to ?? call.account, await loanIn(move, call, context)]
  const { beneficiaries, cautions } = deliveredTo('The withdrawal goes', to, call.account)
  return {
    intent: titles[loan],
    summary: loan === 'none' ? summary : [loanRow],
    fields,
    limits: to && !isAll ? [receives(asset, move.amount, to, true)] : [],
    beneficiaries,
    cautions: [...cautions, ...foreign],
  }
}

const transfer: Read<Move> = async (move, call, context) => {
  const { fields, foreign } = termsOf(move, 'All that is supplied', call)
  const { beneficiaries, cautions } = deliveredTo('Part of the position goes', move.to, call.account)
  const summary = [...fields.slice(0, 1), ...((await loanIn(move, call, context)) === 'none' ? [] : [loanRow])]
  return { intent: 'Transfer within Compound', summary, fields, beneficiaries, cautions: [...cautions, ...foreign] }
}

/** The bulker wraps stETH, so the amounts that the market sees are not the ones in the call. */
const withStEth =
  (intent: string): Read<Move> =>
  ({ amount, to }, { account }) => ({
    intent,
    fields: [field.text('Amount', `${amount} base units`), ...(to ? [field.address('Recipient', to)] : [])],
    ...deliveredTo('It goes', to, account),
  })

const claim: Read<{ rewards: Address }> = (args) => ({
  intent: 'Claim rewards',
  fields: rawFields('', args),
  beneficiaries: [unknownParty(args.rewards)],
})

const [ofToken, ofNative] = ['address to, address token, uint256 amount', 'address to, uint256 amount']

const actionList: [name: string, inputs: string, read: Read<never>][] = [
  ['SUPPLY_ASSET', ofToken, supply],
  ['SUPPLY_NATIVE_TOKEN', ofNative, supply],
  ['SUPPLY_STETH', ofNative, withStEth('Supply stETH')],
  ['TRANSFER_ASSET', ofToken, transfer],
  ['WITHDRAW_ASSET', ofToken, withdraw],
  ['WITHDRAW_NATIVE_TOKEN', ofNative, withdraw],
  ['WITHDRAW_STETH', ofNative, withStEth('Withdraw or borrow stETH')],
  ['CLAIM_REWARD', 'address rewards, address owner, bool accrues', claim],
]

const actions = new Map(
  actionList.map(([name, inputs, read]) => [
    stringToHex(`ACTION_${name}`, { size: 32 }),
    { ...parseSignature(`${name}(address market, ${inputs})`), read },
  ]),
)

async function readAction(name: Hex, data: Hex, call: CallInput, context: CallContext): Promise<Reading> {
  const action = actions.get(name)
  const decoded = action && decodeCanonical(action.inputs, data, context.checksum)
  if (!decoded) throw new OtherContract(`Countersign cannot read the action ${name} for ${call.target}.`)
  const { market, ...args } = action.byName(decoded.values) as { market: Address }
  const inMarket = { ...call, target: market, value: 0n }
  const draft: CallDraft = await action.read(args as never, inMarket, context)
  const reading = complete(draft, inMarket, { method: action.method, ...builtInSource(protocol) }, decoded.trailing)
  if (isKnownAs(markets, context.library?.chainId, market)) return reading
  const unknown = caution(`Countersign does not know ${market} as a Compound market.`)
  return { ...reading, cautions: [unknown, ...reading.cautions] }
}

const market = decodersAt(protocol, ...markets)
const moved = 'address token, uint256 amount'

export const compound = [
  market(`supply(${moved})`, supply),
  market(`supplyTo(address to, ${moved})`, supply),
  market(`supplyFrom(address from, address to, ${moved})`, supply),
  market(`withdraw(${moved})`, withdraw),
  market(`withdrawTo(address to, ${moved})`, withdraw),
  market(`withdrawFrom(address from, address to, ${moved})`, withdraw),
  market(`transferAsset(address to, ${moved})`, transfer),
  market(`transferAssetFrom(address from, address to, ${moved})`, transfer),

  market('allow(address manager, bool isAllowed)', ({ manager, isAllowed }) => ({
    intent: isAllowed ? 'Allow managing your position' : 'Revoke a manager',
    summary: isAllowed ? [] : [field.address('Manager', manager)],
    fields: [field.address('Manager', manager), field.flag('Allowed', isAllowed)],
    beneficiaries: isAllowed ? [{ role: 'spender', address: manager, label: 'May act for you', power: 'agency' }] : [],
  })),

  decodersAt(protocol, bulker)('invoke(bytes32[] names, bytes[] inputs)', async ({ names, inputs }, call, context) => {
    if (names.length > maxInnerCalls) throw opaque(`This gives the bulker more than ${maxInnerCalls} actions.`)
    const children = await readEach(zipped(names, inputs), ([name, data]) => readAction(name, data, call, context))
    const [first = 'Use Compound', ...rest] = new Set(children.map(({ intent }) => intent))
    return {
      intent: [first, ...rest.map((intent) => intent.charAt(0).toLowerCase() + intent.slice(1))].join(', then '),
      // The bulker returns the value that it does not use.
      payment: { label: 'Value sent', exact: true },
      fields: [],
      children,
    }
  }),
]
