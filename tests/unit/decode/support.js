import { encodeFunctionData, getAddress, parseAbiItem } from 'viem'
import { expect } from 'vitest'
import { permit2Address } from '../../../lib/core/action/asset.ts'
import { decodeCall } from '../../../lib/core/decode/call.ts'

const addressOf = (byte) => getAddress(`0x${byte.repeat(20)}`)

export const [account, bob, router, usdc, weth, nft, multi] = ['a1', 'b0', 'c0', 'd1', 'd2', 'e1', 'e2'].map(addressOf)
export const asset = (standard, contract, id) =>
  `${standard}:${contract.toLowerCase()}${id === undefined ? '' : `/${id}`}`

const standards = { [usdc]: 'erc20', [weth]: 'erc20', [nft]: 'erc721', [multi]: 'erc1155' }

export const context = {
  tokenFacts: async (contract) => ({
    standard: standards[contract] ?? 'none',
    wrapsNative: contract === weth,
    hasCode: contract in standards || contract === router || contract === permit2Address,
  }),
}

export const offline = { tokenFacts: async () => ({ standard: 'unchecked', hasCode: true }) }

export const encode = (signature, args) => encodeFunctionData({ abi: [parseAbiItem(`function ${signature}`)], args })

export const read = (target, calldata, value = 0n) => decodeCall({ account, target, value, calldata }, context)

/** Fields by label, each with its one telling value. */
export const shown = (fields) =>
  Object.fromEntries(
    fields.map(({ label, value }) => [
      label,
      value.type === 'amount' ? [value.amount, value.asset] : Object.values(value)[1],
    ]),
  )

export const refusal = (cause, reason = 'OPAQUE_PAYLOAD') => ({ reason, message: expect.stringContaining(cause) })

export const send = (asset, amount, exact = true) => ({ kind: 'send', asset, amount, exact })
export const grant = (asset, amount, spender, until) => ({ kind: 'grant', asset, amount, spender, until })
export const receive = (asset, amount, recipient, exact = true) => ({
  kind: 'receive',
  asset,
  amount,
  recipient,
  exact,
  ...(asset === 'native' && { forwardable: true }),
})

export const cautioned = (words, tone = 'caution') => ({ text: expect.stringContaining(words), tone })

export const libraryOn = (chainId) => ({ chainId, descriptorsFor: async () => [], functionsFor: async () => [] })

/** A reader of calls to a contract that a built-in decoder knows on this chain. `view` answers the contract's getters. */
export const readerAt =
  (target, { chainId = 1, view } = {}) =>
  (calldata, value = 0n) =>
    decodeCall({ account, target, value, calldata }, { ...offline, view, library: libraryOn(chainId) })
