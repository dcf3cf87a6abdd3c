import { createBlock } from '@ethereumjs/block'
import { type Common, createCustomCommon, Mainnet } from '@ethereumjs/common'
import { createEVM, EVMMockBlockchain } from '@ethereumjs/evm'
import { createFeeMarket1559Tx, createLegacyTx, getCalldataFloorGas } from '@ethereumjs/tx'
import { Account, createAddressFromString } from '@ethereumjs/util'
import { runTx, VM } from '@ethereumjs/vm'
import { bytesToHex, checksumAddress, type Hex, hexToBytes, size } from 'viem'
import { largest, smaller } from '../../action/simulation.ts'
import { feeCapOf, maxTransactionGas } from '../../action/transactions.ts'
import type { Anchor } from '../../chain/state.ts'
import type { CallResult, Invalidity, Run, WitnessCall } from '../witness.ts'
import { Abstention } from './abstention.ts'
import type { Limits } from './budget.ts'
import { foreignOpcodes, gasOpcode, guardedPrecompiles, jumpdest, oversizedCode, requireCertainEnd } from './guards.ts'
import { rememberJumps } from './jumps.ts'
import type { Overlay } from './overlay.ts'
import type { Rules } from './rules.ts'

export type Setup = {
  chainId: number
  rules: Rules
  anchor: Anchor
  limits: Limits
  state: Overlay
  tick(): Promise<void> | undefined
  /** What a contract that asks is told of its gas. */
  gasReading(gas: bigint, contract: string): bigint
}

/** EIP-3860 */
const maxInitCodeBytes = 49_152

/** BLOCKHASH. The checked header names its own block and its parent. */
class TwoBlocks extends EVMMockBlockchain {
  private readonly hashes: Record<number, Hex>

  constructor({ number, hash, header }: Anchor) {
    super()
    this.hashes = { [number]: hash, [number - 1]: header.parentHash }
  }

  override async getBlock(number = -1) {
    const hash = this.hashes[number]
    if (!hash) throw new Abstention(`the calls read the hash of block ${number}, which it has not checked`)
    return { hash: () => new Uint8Array(hexToBytes(hash)) }
  }
}

async function openVm(common: Common, { rules, anchor, state: stateManager, tick, gasReading }: Setup): Promise<VM> {
  const blockchain = new TwoBlocks(anchor)
  const customOpcodes = [jumpdest(tick), gasOpcode(gasReading), ...foreignOpcodes(rules)]
  const customPrecompiles = guardedPrecompiles(common, rules, tick)
  const evm = await createEVM({ common, stateManager, blockchain, customOpcodes, customPrecompiles })
  evm.events.on('afterMessage', requireCertainEnd).on('afterMessage', rememberJumps)
  // Not createVM, which would bundle a state manager that is never used.
  return new VM({ common, stateManager, blockchain, evm })
}

function transactionOf(common: Common, { from, to, value, data, fees }: WitnessCall, gasLimit: bigint) {
  const [fields, options] = [
    { to, value, data, gasLimit },
    { common, freeze: false },
  ]
  const transaction =
    fees?.type === 'eip1559'
      ? createFeeMarket1559Tx(
          { ...fields, maxFeePerGas: fees.maxFeePerGas, maxPriorityFeePerGas: fees.maxPriorityFeePerGas },
          options,
        )
      : createLegacyTx({ ...fields, gasPrice: fees?.gasPrice ?? 0n }, options)
  // Nothing is signed in order to be simulated.
  return Object.assign(transaction, { getSenderAddress: () => createAddressFromString(from) })
}

/** Runs calls as transactions of the block after the anchor. */
export async function execute(setup: Setup, { time, calls, overrides }: Run): Promise<CallResult[] | Invalidity> {
  const { chainId, rules, anchor, state, limits } = setup
  const common = createCustomCommon({ chainId }, Mainnet, { hardfork: rules.fork })
  const vm = await openVm(common, setup)
  const baseFeePerGas = calls.every(({ fees }) => fees) ? (anchor.baseFee ?? 0n) : 0n
  const header = { number: anchor.number + 1, timestamp: time, gasLimit: anchor.gasLimit, baseFeePerGas }
  const block = createBlock({ header }, { common, skipConsensusFormatValidation: true })

  for (const [address, { balance = 0n, code = '0x' }] of Object.entries(overrides)) {
    await state.putAccount(createAddressFromString(address), new Account(0n, balance))
    await state.putCode(createAddressFromString(address), hexToBytes(code))
  }

  const results: CallResult[] = []
  let gasLeft = limits.gas
  for (const call of calls) {
    const { from, to, value, data, fees, nonce, gas = smaller(anchor.gasLimit, maxTransactionGas) } = call
    const feeCap = fees ? feeCapOf(fees) : 0n
    if (feeCap < largest([baseFeePerGas, fees?.type === 'eip1559' ? fees.maxPriorityFeePerGas : 0n])) return 'fee'
    if (gas > anchor.gasLimit) return 'block'
    if (gas > (rules.fork === 'osaka' ? smaller(gasLeft, maxTransactionGas) : gasLeft))
      throw new Abstention('the calls ask for more gas than it runs')
    if (!to && size(data) > maxInitCodeBytes) throw oversizedCode()
    const tx = transactionOf(common, call, gas)
    const sender = createAddressFromString(from)
    if (gas < largest([tx.getIntrinsicGas(), getCalldataFloorGas(tx, sender)])) return 'gas'
    if (((await state.getAccount(sender))?.balance ?? 0n) < value + gas * feeCap) return 'funds'
    // A new contract's address follows from the nonce that is signed, which may be past that of the pinned block.
    if (nonce !== undefined && !to) await state.modifyAccountFields(sender, { nonce: BigInt(nonce) })

    const { execResult, totalGasSpent } = await runTx(vm, { tx, block, skipNonce: true })
    gasLeft -= totalGasSpent
    const logs = (execResult.logs ?? []).map(([address, topics, data]) => ({
      address: checksumAddress(bytesToHex(address)),
      topics: topics.map((topic) => bytesToHex(topic)),
      data: bytesToHex(data),
    }))
    const status = !execResult.exceptionError
    results.push({
      status,
      returnData: bytesToHex(execResult.returnValue),
      logs: status ? logs : [],
      gasUsed: totalGasSpent,
    })
  }
  return results
}
