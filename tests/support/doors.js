import { encodeFunctionData, zeroHash } from 'viem'
import { entryPoint08Address, getUserOperationTypedData } from 'viem/account-abstraction'
import { accountAbi, enforcerAbi } from '../../lib/core/action/guard/batch.ts'

// Requests that would use an account's delegation to get around the guard.

const executing = ({ to, data = '0x', value = 0 }) =>
  encodeFunctionData({ abi: accountAbi, args: [[{ target: to, value: BigInt(value), data }]] })

export const selfCall = (inner) => ({ from: inner.from, to: inner.from, data: executing(inner) })

export function hookCall(from, to) {
  const args = ['0x', '0x', zeroHash, '0x', zeroHash, from, from]
  return { from, to, data: encodeFunctionData({ abi: enforcerAbi, functionName: 'beforeHook', args }) }
}

/** The typed data that viem has an owner sign for EntryPoint 0.8, as JSON. */
export function userOperation(chainId, sender, inner, entryPointAddress = entryPoint08Address) {
  const gas = { callGasLimit: 100_000n, verificationGasLimit: 100_000n, preVerificationGas: 50_000n }
  const fees = { maxFeePerGas: 1n, maxPriorityFeePerGas: 1n }
  const operation = { sender, nonce: 0n, callData: executing(inner), signature: '0x', ...gas, ...fees }
  const typedData = getUserOperationTypedData({ chainId, entryPointAddress, userOperation: operation })
  return JSON.parse(JSON.stringify(typedData, (_, value) => (typeof value === 'bigint' ? `${value}` : value)))
}
