import { parseTransaction, recoverTransactionAddress, type TransactionSerialized, zeroAddress } from 'viem'
import type { Action } from '../action/action.ts'
import { Refusal } from '../action/refusal.ts'
import { read } from '../store/database.ts'
import { pendingOf } from '../track/delivery.ts'
import type { ActionCase } from './case.ts'

async function repeats(
  { account, chain_id, nonce, calls: [call] }: Action,
  raw: TransactionSerialized,
): Promise<boolean> {
  const { to = zeroAddress, value = 0n, data = '0x', ...sent } = parseTransaction(raw)
  const isSameCall = to === call?.target.toLowerCase() && value === call.value && data === call.calldata
  const isSamePlace = sent.chainId === chain_id && (sent.nonce ?? 0) === nonce
  return isSameCall && isSamePlace && (await recoverTransactionAddress({ serializedTransaction: raw })) === account
}

/** A replacement is spared most of the policy, so it must do nothing, or what the key has already signed at that nonce. */
export async function replacesWhatWasSigned({ bound, review: { subject } }: ActionCase): Promise<void> {
  if (subject.kind !== 'action' || !subject.replaces) return
  const [call, ...more] = bound.calls
  const isNothing = call?.target === bound.account && call.value === 0n && call.calldata === '0x'
  const pending = await read((reader) => pendingOf(reader, bound.chain_id, bound.account))
  const raws = pending.flatMap(({ delivery }) => delivery?.transactions.flatMap(({ raw }) => raw ?? []) ?? [])
  const matches = await Promise.all(raws.map((raw) => repeats(bound, raw as TransactionSerialized)))
  if (more.length === 0 && (subject.replaces.cancels ? isNothing : matches.includes(true))) return
  throw new Refusal('NONCE_CHANGED', 'The transaction that this would speed up is no longer waiting to be mined.')
}
