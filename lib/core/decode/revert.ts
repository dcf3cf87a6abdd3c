import { type AbiFunction, type Hex, slice, toFunctionSelector } from 'viem'
import { quote } from '../action/parse.ts'
import type { FieldValue } from './reading.ts'
import { decodeTree, leafNodes, rawValue } from './value-tree.ts'

// A contract's own error is encoded as a call is: a selector, and then its arguments.

/** Finds the errors with a selector among the ABIs that the owner imported. The SDK's library has none. */
export type ErrorLibrary = { errorsFor?(selector: Hex): Promise<AbiFunction[]> }

/** The standard token errors of ERC-6093, by selector. */
export const tokenErrors: Record<string, string> = {
  [toFunctionSelector('ERC20InsufficientBalance(address,uint256,uint256)')]: 'because a token balance is too low',
  [toFunctionSelector('ERC20InsufficientAllowance(address,uint256,uint256)')]: 'because an allowance is too low',
  [toFunctionSelector('ERC1155InsufficientBalance(address,uint256,uint256,uint256)')]: 'because a balance is too low',
  [toFunctionSelector('ERC721InsufficientApproval(address,uint256)')]: 'because the sender may not move that NFT',
}

const standardErrors = [toFunctionSelector('Error(string)'), toFunctionSelector('Panic(uint256)')]

/** Whether only the contract's ABI can explain this revert. */
export function isOwnError(data: Hex): boolean {
  const selector = data.slice(0, 10) as Hex
  return selector.length === 10 && !standardErrors.includes(selector) && !(selector in tokenErrors)
}

const maxArguments = 8
const maxLength = 80

function written(value: FieldValue): string {
  if (value.type === 'address') return value.address
  if (value.type === 'time') return String(value.seconds)
  if (value.type === 'bytes') return value.hex.length > maxLength ? `${value.hex.slice(0, maxLength)}…` : value.hex
  if (value.type === 'foreign') return quote(value.text, maxLength)
  return value.type === 'text' ? value.text : ''
}

/** Such as `TooEarly(opensAt: 1900000000)`. Returns undefined unless an imported error encodes to exactly `data`. */
export async function nameError(data: Hex, library: ErrorLibrary): Promise<string | undefined> {
  if (!isOwnError(data)) return undefined
  for (const { name, inputs } of (await library.errorsFor?.(slice(data, 0, 4))) ?? []) {
    const decoded = decodeTree(inputs, `0x${data.slice(10)}`)
    if (decoded?.trailing !== '0x') continue
    const all = leafNodes(decoded.tree)
    const shown = all.slice(0, maxArguments).map((node) => `${node.path}: ${written(rawValue(node))}`)
    return `${name}(${[...shown, ...(all.length > maxArguments ? ['…'] : [])].join(', ')})`
  }
  return undefined
}
