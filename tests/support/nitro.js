import {
  decodeFunctionData,
  encodeFunctionResult,
  hexToBytes,
  isAddressEqual,
  parseAbi,
  parseTransaction,
  size,
  toHex,
} from 'viem'

// What Arbitrum's node does differently from anvil, as read in OffchainLabs/go-ethereum (internal/ethapi/simulate.go and
// core/types/arb_types.go) and OffchainLabs/nitro (arbos/tx_processor.go and NodeInterface.go).

const sequencer = '0xa4b000000000000000000073657175656e636572'
const nodeInterface = '0x00000000000000000000000000000000000000c8'
const nodeInterfaceAbi = parseAbi([
  'function gasEstimateL1Component(address, bool, bytes) payable returns (uint64, uint256, uint256)',
])

const intrinsicGas = 21_000n
const tooLow = (code) => ({ error: { code, message: 'intrinsic gas too low' } })

/** TLOAD, TSTORE, MCOPY and PUSH0, which ArbOS 0 lacks. */
const isModern = (opcode) => opcode >= 0x5c && opcode <= 0x5f

function hasModernOpcode(code) {
  const bytes = hexToBytes(code)
  for (let at = 0; at < bytes.length; at += bytes[at] >= 0x60 && bytes[at] <= 0x7f ? bytes[at] - 0x5e : 1) {
    if (isModern(bytes[at])) return true
  }
  return false
}

/** The version is read from the mix digest, which `prevRandao` replaces, and only if the block has a base fee. */
function erasesArbOs({ validation }, { prevRandao, baseFeePerGas }) {
  return prevRandao !== undefined || (baseFeePerGas === undefined ? !validation : BigInt(baseFeePerGas) === 0n)
}

/**
 * Makes a proxy in front of anvil answer as Nitro does. Give the chain an id of Arbitrum's, such as 42161.
 *
 * - A simulated block without its ArbOS version fails each call to a contract that has a modern opcode.
 * - Posting a transaction to L1 takes `l1Gas`, and `l1GasPerByte` more for each byte of calldata, out of its gas limit.
 *   eth_estimateGas and NodeInterface count that gas, and eth_simulateV1 does only if the sequencer gets the fees.
 * - A raw transaction is rejected if its limit does not cover that gas and 21,000.
 *
 * Headers stay anvil's, and the L1 gas is not paid for. Returns `l1GasOf(calldata)`.
 */
export function actAsNitro(proxy, { l1Gas = 30_000n, l1GasPerByte = 200n } = {}) {
  const l1GasOf = (data = '0x') => l1Gas + l1GasPerByte * BigInt(size(data))

  proxy.intercept('web3_clientVersion', () => ({ result: 'nitro/v3' }))

  proxy.rewrite('eth_estimateGas', (gas, { params: [{ data, input }] }) => toHex(BigInt(gas) + l1GasOf(data ?? input)))

  proxy.intercept(
    ({ method, params }) => method === 'eth_call' && params[0].to?.toLowerCase() === nodeInterface,
    ({ params: [{ data, input }] }) => {
      const [, , calldata] = decodeFunctionData({ abi: nodeInterfaceAbi, data: data ?? input }).args
      return { result: encodeFunctionResult({ abi: nodeInterfaceAbi, result: [l1GasOf(calldata), 0n, 0n] }) }
    },
  )

  proxy.intercept('eth_sendRawTransaction', ({ params: [raw] }, forward) => {
    const { gas, data } = parseTransaction(raw)
    return gas < intrinsicGas + l1GasOf(data) ? tooLow(-32000) : forward()
  })

  proxy.intercept('eth_simulateV1', async (call, forward) => {
    const [request, parent] = call.params
    const [{ blockOverrides = {}, calls: asked, ...block }] = request.blockStateCalls
    const postsToL1 = isAddressEqual(blockOverrides.feeRecipient ?? sequencer, sequencer)
    const gasLeftOf = ({ gas, data, input }) => BigInt(gas) - (postsToL1 ? l1GasOf(data ?? input) : 0n)
    if (asked.some((each) => each.gas && gasLeftOf(each) < intrinsicGas)) return tooLow(-38013)
    const calls = asked.map((each) => (each.gas ? { ...each, gas: toHex(gasLeftOf(each)) } : each))
    const blockStateCalls = [{ ...block, blockOverrides, calls }]
    const reply = await forward({ ...call, params: [{ ...request, blockStateCalls }, parent] })
    if (!reply.result || !erasesArbOs(request, blockOverrides)) return reply

    async function underArbOsZero(result, index) {
      const { to, data, input } = calls[index]
      const code = to
        ? (await forward({ ...call, method: 'eth_getCode', params: [to, parent] })).result
        : (data ?? input)
      const error = { code: -32015, message: 'invalid opcode: PUSH0' }
      return hasModernOpcode(code ?? '0x') ? { ...result, status: '0x0', returnData: '0x', logs: [], error } : result
    }
    const [simulated] = reply.result
    return { result: [{ ...simulated, calls: await Promise.all(simulated.calls.map(underArbOsZero)) }] }
  })

  return { l1GasOf }
}
