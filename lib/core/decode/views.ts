import { type Address, concat, type Hex, numberToHex, toFunctionSelector } from 'viem'
import type { CallContext } from './decoder.ts'

/** The words that a view function returns. There are none if it reverts, and none offline. */
export async function viewWords(
  { view }: CallContext,
  contract: Address,
  signature: string,
  ...args: (bigint | Hex)[]
): Promise<bigint[]> {
  const words = args.map((arg) => numberToHex(BigInt(arg), { size: 32 }))
  const answer = (await view?.(contract, concat([toFunctionSelector(signature), ...words]))) ?? '0x'
  return (answer.slice(2).match(/.{64}/g) ?? []).map((digits) => BigInt(`0x${digits}`))
}

export const addressInWord = ({ checksum }: CallContext, word: bigint | undefined): Address | undefined =>
  word !== undefined && word < 2n ** 160n ? checksum(numberToHex(word, { size: 20 })) : undefined
