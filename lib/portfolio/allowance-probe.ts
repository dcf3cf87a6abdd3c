import { type Address, concatHex, type Hex, hexToBytes, numberToHex, pad, size, slice, zeroAddress } from 'viem'
import { askFirst, unavailable } from '../chain/rpc/network.ts'
import { readReply } from '../chain/rpc/reply.ts'
import { allowanceReader } from '../chain/simulate/allowances.ts'
import { probeAddress } from '../chain/simulate/probe.ts'
import type { Asset } from '../core/action/asset.ts'
import { bytes } from '../core/action/primitives.ts'
import type { ChainView } from './chain-view.ts'

// Asks every asset about every spender inside one eth_call. The general probe would need 192 bytes each way for each
// pair, and there are thousands. Every getter of an allowance takes the spender last, so this one is given each list once.
//
// Its input is the offset of the rows, the spenders, and a 160-byte row for each asset: the contract, and the length
// and bytes of the calldata before the spender. It returns a byte for each pair that it reached: 1 unless the answer
// was zero or a failure.
const code = concatHex([
  '0x60a0600035', // 00: out = 0xa0; row = the first row
  '0x5b36811015606557', // 05: if no row is left, go to 65
  '0x606081604001600037', // 0d: copy the row's calldata to memory
  '0x6020', // 16: spender = the first spender
  '0x5b62030d405a10606357', // 18: if under 200,000 gas is left, go to 63
  '0x80358260200135908152', // 22: put the spender after the calldata
  '0x6000608052', // 2c: clear the answer
  '0x602001602060808260008635620186a0fa', // 31: STATICCALL the contract with 100,000 gas
  '0x90506080511515168353', // 42: store at out whether it succeeded with an answer above zero
  '0x9160010191602001', // 4c: out += 1; spender += 32
  '0x6000358110601857', // 54: if a spender is left, go to 18
  '0x5060a001600556', // 5c: row += 160; go to 05
  '0x5b50', // 63
  '0x5b5060a0900360a0f3', // 65: return the bytes
])

/** This is below the gas cap that nodes commonly put on eth_call, and is enough for some 5,000 pairs. */
const gas = numberToHex(25_000_000)
const maxCalls = 4

const word = (number: number) => numberToHex(number, { size: 32 })

function rowOf(account: Address, asset: Asset): Hex[] {
  const query = allowanceReader(account, { asset, spender: zeroAddress })?.queries[0]
  if (!query) throw new Error(`${asset} has no allowances.`)
  const start = slice(query.data, 0, size(query.data) - 32)
  return [pad(query.to), word(size(start)), pad(start, { dir: 'right', size: 96 })]
}

/** The pairs that have an allowance. What one RPC says is only a lead: every RPC is asked before it is listed. */
export async function probeAllowances(view: ChainView, account: Address, assets: Asset[], spenders: Address[]) {
  const { network, block } = view
  const found: { asset: Asset; spender: Address }[] = []
  const unasked: Asset[] = []
  let left = assets
  for (let calls = 0; calls < maxCalls && left.length > 0; calls += 1) {
    const rows = left.flatMap((asset) => rowOf(account, asset))
    const data = concatHex([word(32 + 32 * spenders.length), ...spenders.map((each) => pad(each)), ...rows])
    const params = [{ to: probeAddress, data, gas }, numberToHex(block.number), { [probeAddress]: { code } }]
    const reply = readReply(await askFirst(network, 'eth_call', params), bytes)
    if (reply.status !== 'ok') throw unavailable(network.chain, 'allowances', [{ ...reply, from: 'The RPC' }])
    const answers = hexToBytes(reply.value)
    for (const [index, answer] of answers.entries()) {
      const [asset, spender] = [left[Math.floor(index / spenders.length)], spenders[index % spenders.length]]
      if (answer === 1 && asset && spender) found.push({ asset, spender })
    }
    const done = Math.floor(answers.length / spenders.length)
    // A contract that burns all the gas by itself is passed over.
    if (done === 0) unasked.push(...left.slice(0, 1))
    left = left.slice(Math.max(done, 1))
  }
  return { found, unasked: [...unasked, ...left] }
}
