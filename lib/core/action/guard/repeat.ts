import { decodeFunctionData, type Hex } from 'viem'
import { accountAbi, encodeBatch, enforcerAbi, type GuardedBatch } from './batch.ts'

/** Every hook's terms end in its one number. A balance's begin with whether that is a decrease. */
function figureIn(hook: Hex): bigint {
  const [terms] = decodeFunctionData({ abi: enforcerAbi, data: hook }).args
  const figure = BigInt(`0x${terms.slice(-64)}`)
  return terms.startsWith('0x01') ? -figure : figure
}

/**
 * Whether `batch` makes the calls of the signed calldata, between the same checks, none of which is looser. Only the
 * deadline is free. The signed figures are put into `batch`, which must then give those very bytes.
 */
export function keepsChecksOf(signed: Hex, batch: GuardedBatch): boolean {
  try {
    const [steps] = decodeFunctionData({ abi: accountAbi, data: signed }).args
    const [deadline, ...figures] = steps.slice(0, 1 + batch.checks.length).map(({ data }) => figureIn(data))
    const checks = batch.checks.map((check, at) => ({ ...check, least: figures[at] ?? 0n }))
    const isAsTight = batch.checks.every(({ least }, at) => least >= (figures[at] ?? 0n))
    return isAsTight && encodeBatch({ ...batch, deadline: Number(deadline), checks }) === signed
  } catch {
    return false
  }
}
