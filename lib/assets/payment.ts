import { type Address, encodeFunctionData, erc20Abi, formatUnits } from 'viem'
import { maxFeeOf } from '../action/action.ts'
import { toAsset } from '../action/asset.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { toTransactions } from '../action/transactions.ts'
import { parseAmount } from '../action/typed.ts'
import type { DraftCall } from '../bind/draft.ts'
import { chooseFees, chooseGas } from '../bind/gas.ts'
import { amountValue, unitOf } from '../card/values.ts'
import { dataFeeOf, marketAt } from '../chain/fees.ts'
import { wordOf } from '../chain/tokens.ts'
import type { Directory } from '../policy/directory.ts'
import { ownEvm } from '../simulate/evm/witness.ts'
import { openPanel } from '../simulate/panel.ts'
import { balanceQuery } from './balances.ts'
import { requirePayable } from './recipient.ts'
import { readMany, type View } from './view.ts'
import { readVocabulary } from './vocabulary.ts'

/** Without a `token`, it is in the native asset. */
type Payment = { account: Address; to: Address; token?: Address }

async function readFunds(view: View, directory: Directory, { account, to, token }: Payment) {
  requirePayable(to)
  if (to === token) throw invalidParams("The recipient is this token's own contract, where tokens are lost for good.")
  const query = balanceQuery(account, token)
  const [answerTo, vocabulary] = await Promise.all([
    readMany(view, 'the balance', [query]),
    readVocabulary(view, directory, token ? [token] : []),
  ])
  const balance = wordOf(answerTo(query))
  if (balance === undefined) throw invalidParams(`The contract at ${token} gives no balance, so it cannot be sent.`)
  const asset = token ? toAsset('erc20', token) : 'native'
  const { number, unit } = amountValue(vocabulary, asset, balance)
  // A token without decimals() is counted in base units, as on its card.
  return { balance, inWords: `${number} ${unit}`, decimals: unitOf(vocabulary, asset).decimals ?? 0 }
}

/** The card is bound a little later, at the prices of then. So this is the fast fee, where the card starts at normal. */
async function feeReserve({ network, block }: View, { account, to }: Payment, balance: bigint): Promise<bigint> {
  const call: DraftCall = { target: to, value: 1n, calldata: '0x' }
  const [market, [gas_limit = 0]] = await Promise.all([
    marketAt(network, block),
    chooseGas({ network, panel: openPanel(network, ownEvm(network)), block, account }, [call]),
  ])
  const sendable = {
    chain_id: network.chain.id,
    nonce: 0,
    calls: [{ ...call, value: balance, method: '', gas_limit }],
    ...chooseFees(market, { calls: [call], feeLevel: 'fast' }),
  }
  return maxFeeOf(sendable) + 2n * (await dataFeeOf(network, toTransactions(sendable, block.baseFee), block))
}

/** The most that can be sent, written as `paymentCall` reads it. */
export async function largestAmount(view: View, directory: Directory, payment: Payment): Promise<string> {
  const { balance, inWords, decimals } = await readFunds(view, directory, payment)
  if (balance === 0n) throw invalidParams(`This account has ${inWords}.`)
  const reserve = payment.token ? 0n : await feeReserve(view, payment, balance)
  if (balance <= reserve) throw invalidParams(`This account has ${inWords}, which does not cover the network fee.`)
  return formatUnits(balance - reserve, decimals)
}

export async function paymentCall(
  view: View,
  directory: Directory,
  payment: Payment,
  typedAmount: string,
): Promise<DraftCall> {
  const { balance, inWords, decimals } = await readFunds(view, directory, payment)
  const amount = parseAmount(typedAmount, decimals)
  if (amount === 0n) throw invalidParams('Enter an amount above zero.')
  if (amount > balance) throw invalidParams(`That is more than this account's ${inWords}.`)
  const { to, token } = payment
  if (!token && amount === balance)
    throw invalidParams('That leaves nothing for the network fee. Max sends the most that can be sent.')
  if (!token) return { target: to, value: amount, calldata: '0x' }
  const calldata = encodeFunctionData({ abi: erc20Abi, functionName: 'transfer', args: [to, amount] })
  return { target: token, value: 0n, calldata }
}
