import { type Address, encodeFunctionData, erc4626Abi, type Hex, maxUint256 } from 'viem'
import { wordOf } from '../chain/rpc/tokens.ts'
import { amountOf } from '../core/action/amount-notation.ts'
import { toAsset } from '../core/action/asset.ts'
import { quote } from '../core/action/parse.ts'
import { Refusal } from '../core/action/refusal.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { addressFrom, callInTurn, type Evidence, type Observed, observe, readBalance, type View } from './evidence.ts'
import type { IntentOf } from './intents.ts'
import { type CallPlan, planSpending, requireHeld, type Turn } from './tokens.ts'

const abi = erc4626Abi
const inUnits = (amount: bigint, token: Address) => amountOf(amount, toAsset('erc20', token))
const fails = (message: string) => new Refusal('SIMULATION_FAILED', message)

type Vault = { vault: Address; asset: Address }

/** The vault names its own asset, so that too must be in the directory. */
async function openVault(view: View, name: string, role: 'party' | 'contract'): Promise<Vault> {
  const vault = view.directory.resolve(name, role, 'vault').address
  const data = encodeFunctionData({ abi, functionName: 'asset' })
  const asset = await addressFrom(view, `the asset of the vault ${vault}`, { to: vault, data })
  if (!asset) throw invalidParams(`${quote(name)} does not answer as an ERC-4626 vault. Name the vault, not its asset.`)
  return { vault, asset: view.directory.resolve(asset, 'contract', "vault's asset").address }
}

/** Some vaults revert when asked, as for a preview while they are paused. */
async function ask(view: View, vault: Address, what: string, data: Hex): Promise<Observed<bigint | undefined>> {
  const { value, sources } = await callInTurn(view, `${what} in the vault ${vault}`, { to: vault, data })
  return observe(view, `${what} in the vault ${vault}`, { value: wordOf(value), sources })
}

const limitOn = (view: View, vault: Address, functionName: 'maxDeposit' | 'maxWithdraw' | 'maxRedeem') =>
  ask(
    view,
    vault,
    `${functionName} of ${view.account}`,
    encodeFunctionData({ abi, functionName, args: [view.account] }),
  )

type Conversion = 'previewDeposit' | 'previewWithdraw' | 'previewRedeem' | 'convertToAssets'

async function convert(view: View, vault: Address, functionName: Conversion, amount: bigint) {
  const data = encodeFunctionData({ abi, functionName, args: [amount] })
  const { value, evidence } = await ask(view, vault, `${functionName} of ${amount}`, data)
  if (value === undefined) throw fails(`The vault ${vault} does not answer ${functionName}. It may be paused.`)
  return { value, evidence }
}

/** `assets` is what the account's `shares` are worth. A limit is absent if the vault sets none, or does not say. */
export type VaultPosition = Vault & {
  shares: bigint
  assets: bigint
  max_deposit?: bigint
  max_withdraw?: bigint
  total_assets?: bigint
  evidence: Evidence[]
}

export async function readVault(view: View, name: string): Promise<VaultPosition> {
  const { vault, asset } = await openVault(view, name, 'contract')
  const [shares, deposit, withdrawal, total] = await Promise.all([
    readBalance(view, vault, view.account),
    limitOn(view, vault, 'maxDeposit'),
    limitOn(view, vault, 'maxWithdraw'),
    ask(view, vault, 'the total assets', encodeFunctionData({ abi, functionName: 'totalAssets' })),
  ])
  const worth = await convert(view, vault, 'convertToAssets', shares.value)
  return {
    vault,
    asset,
    shares: shares.value,
    assets: worth.value,
    max_deposit: deposit.value === maxUint256 ? undefined : deposit.value,
    max_withdraw: withdrawal.value,
    total_assets: total.value,
    evidence: [shares, worth, deposit, withdrawal, total].flatMap(({ evidence }) => evidence),
  }
}

/** Some working vaults give zero for every limit, so a limit only explains a call that has failed. */
async function requireWithin(
  turn: Turn,
  { vault, asset }: Vault,
  limit: Parameters<typeof limitOn>[2],
  amount: bigint,
) {
  const most = turn.hasFailed ? (await limitOn(turn, vault, limit)).value : undefined
  if (most === undefined || amount <= most) return
  const token = limit === 'maxRedeem' ? vault : asset
  const allowed = `lets the account ${limit === 'maxDeposit' ? 'deposit' : 'take out'} at most ${inUnits(most, token)}`
  throw fails(`This needs ${inUnits(amount, token)}, and the vault ${allowed} at present.`)
}

/** The least that the account will hold at this turn, however the prices of the earlier lines move. */
async function wholeBalance(turn: Turn, token: Address): Promise<Observed<bigint>> {
  const { value, evidence } = await readBalance(turn, token, turn.account)
  const sure = value - turn.doubtOf(token)
  if (sure > 0n) return { value: sure, evidence }
  throw fails(`"all" is nothing, because the account holds no ${toAsset('erc20', token)}.`)
}

async function amountToDeposit(turn: Turn, asset: Address, amount: IntentOf<'deposit'>['amount']) {
  if (amount === 'all') return wholeBalance(turn, asset)
  const value = amount === 'received' ? turn.receivedOf(asset) : amount
  if (value > 0n) return { value, evidence: await requireHeld(turn, asset, value) }
  const lack = `no earlier swap, wrap or withdrawal leaves the account any ${toAsset('erc20', asset)}`
  throw invalidParams(
    `"received" is nothing, because ${lack}, the vault's asset. Put that line first, or give an amount.`,
  )
}

const marginOn = (amount: bigint, bps: number) => (amount * BigInt(bps)) / 10_000n

export async function planDeposit(turn: Turn, intent: IntentOf<'deposit'>): Promise<CallPlan> {
  const { vault, asset } = await openVault(turn, intent.vault, 'party')
  const { value: amount, evidence } = await amountToDeposit(turn, asset, intent.amount)
  await requireWithin(turn, { vault, asset }, 'maxDeposit', amount)
  const [shares, approval] = await Promise.all([
    convert(turn, vault, 'previewDeposit', amount),
    planSpending(turn, asset, vault, amount),
  ])
  if (shares.value === 0n) throw fails(`The vault gives no shares for ${inUnits(amount, asset)}, which would be lost.`)
  const calldata = encodeFunctionData({ abi, functionName: 'deposit', args: [amount, turn.account] })
  return {
    calls: [...approval.calls, { target: vault, value: 0n, calldata }],
    evidence: [...shares.evidence, ...evidence, ...approval.evidence],
    spends: { token: asset, amount, margin: 0n },
    brings: { token: vault, amount: shares.value, margin: marginOn(shares.value, intent.slippage_bps) },
  }
}

/** `redeem` names the shares, so it leaves none behind however their price moves. */
async function planRedemption(turn: Turn, { vault, asset }: Vault, bps: number): Promise<CallPlan> {
  const shares = await wholeBalance(turn, vault)
  await requireWithin(turn, { vault, asset }, 'maxRedeem', shares.value)
  const { value: amount, evidence } = await convert(turn, vault, 'previewRedeem', shares.value)
  if (amount === 0n) throw fails(`The vault gives nothing for ${inUnits(shares.value, vault)}, which would be lost.`)
  const calldata = encodeFunctionData({ abi, functionName: 'redeem', args: [shares.value, turn.account, turn.account] })
  return {
    calls: [{ target: vault, value: 0n, calldata }],
    evidence: [...evidence, ...shares.evidence],
    spends: { token: vault, amount: shares.value, margin: 0n },
    brings: { token: asset, amount, margin: marginOn(amount, bps) },
  }
}

export async function planWithdrawal(turn: Turn, intent: IntentOf<'withdraw'>): Promise<CallPlan> {
  const { vault, asset } = await openVault(turn, intent.vault, 'contract')
  const { amount, slippage_bps } = intent
  if (amount === 'all') return planRedemption(turn, { vault, asset }, slippage_bps)
  await requireWithin(turn, { vault, asset }, 'maxWithdraw', amount)
  const { value: shares, evidence } = await convert(turn, vault, 'previewWithdraw', amount)
  const calldata = encodeFunctionData({ abi, functionName: 'withdraw', args: [amount, turn.account, turn.account] })
  return {
    calls: [{ target: vault, value: 0n, calldata }],
    evidence,
    spends: { token: vault, amount: shares, margin: marginOn(shares, slippage_bps) },
    brings: { token: asset, amount, margin: 0n },
  }
}
