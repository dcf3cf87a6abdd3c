import { bytesToBigInt, bytesToHex, getAddress, pad, zeroAddress } from 'viem'
import { type Block, timeAfter } from '../rpc/blocks.ts'

const randomBytes = (size: number) => crypto.getRandomValues(new Uint8Array(size))
export const randomAddress = () => getAddress(bytesToHex(randomBytes(20)))

/**
 * Makes runs on this block look like a real next block. The run that `simulation_hash` covers must be reproducible, so
 * it has a zero coinbase, a zero prevrandao and a probe at a fixed address, and a contract can tell it by any of them.
 */
export function disguised(block: Block): Block {
  const { miner = zeroAddress, difficulty = '0x' } = block.header ?? {}
  const coinbase =
    miner === zeroAddress
      ? { address: randomAddress(), balance: bytesToBigInt(randomBytes(8)) }
      : { address: getAddress(miner) }
  // A chain that has no beacon chain gives its difficulty in place of prevrandao.
  const prevRandao = difficulty === '0x' ? bytesToHex(randomBytes(32)) : pad(difficulty)
  const probe = { address: randomAddress(), sender: randomAddress() }
  return { ...block, next: { time: timeAfter(block), coinbase, prevRandao, probe } }
}
