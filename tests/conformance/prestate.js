import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { getAddress, parseTransaction } from 'viem'
import { inject } from 'vitest'
import { readCorpus } from './corpus.js'

// The replay's mainnet blocks, for tests that run them on the wallet's own EVM in this process.

export const blocks = readdirSync(join(inject('corpus'), 'traffic/replay'))
  .sort()
  .map((file) => readCorpus(`traffic/replay/${file}`))
  .map((block) => ({ ...block, number: Number(block.header.number) }))

/** The call that makes this transaction, unless it has an access list, blobs or authorizations, which the wallet never signs. */
export function callOf({ raw, from, nonce }, { dropsAccessList = false } = {}) {
  const {
    type,
    to,
    value = 0n,
    data = '0x',
    gas,
    gasPrice,
    maxFeePerGas,
    maxPriorityFeePerGas = 0n,
    accessList,
  } = parseTransaction(raw)
  if ((accessList?.length > 0 && !dropsAccessList) || type === 'eip4844' || type === 'eip7702') return undefined
  const fees = type === 'eip1559' ? { type, maxFeePerGas, maxPriorityFeePerGas } : { type: 'legacy', gasPrice }
  return { from: getAddress(from), to: to ?? undefined, value, data, gas, fees, nonce }
}

/** A run in the real block, with its time, base fee, gas limit, coinbase and prevrandao. */
export function runIn({ header }, parent, calls) {
  const time = Number(header.timestamp)
  const next = { time, coinbase: { address: getAddress(header.coinbase) }, prevRandao: header.mixHash }
  const block = { ...parent, baseFee: BigInt(header.baseFeePerGas), gasLimit: BigInt(header.gasLimit), next }
  return { block, time, calls, overrides: {} }
}
