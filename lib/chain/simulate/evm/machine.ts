import { createBlock } from '@ethereumjs/block'
import { type Common, createCustomCommon, Mainnet } from '@ethereumjs/common'
import { createEVM, EVMMockBlockchain } from '@ethereumjs/evm'
import { createFeeMarket1559Tx, createLegacyTx, getCalldataFloorGas } from '@ethereumjs/tx'
import { Account, createAddressFromString, unpadBytes } from '@ethereumjs/util'
import { runTx, VM } from '@ethereumjs/vm'
import { bytesToHex, checksumAddress, type Hex, hexToBytes, keccak256, size } from 'viem'
import { feeCapOf, maxTransactionGas } from '../../../core/action/plan.ts'
import { largest, smaller } from '../../../core/action/simulation.ts'
import { isAmsterdamDue } from '../../rpc/amsterdam.ts'
import type { VerifiedBlock } from '../../rpc/state.ts'
import { Abstention, type CallResult, type Invalidity, type Run, type WitnessCall } from '../witness.ts'
import { framesRepayingStateGas, intrinsicGasOf } from './amsterdam.ts'
import type { Overlay } from './block-state.ts'
import type { Limits } from './budget.ts'
import { foreignOpcodes, gasOpcode, guardedPrecompiles, jumpdest, oversizedCode, requireCertainEnd } from './guards.ts'
import type { ForkRules } from './rules.ts'
import { Tracer } from './tracer.ts'

export type ExecutionSetup = {
  chainId: number
  rules: ForkRules
  parent: VerifiedBlock
  limits: Limits
  state: Overlay
  tick(): Promise<void> | undefined
  /** Gives the value that the GAS opcode returns to a contract. */
  adjustGas(gas: bigint, contract: string): bigint
}

/** EIP-3860 sets the first limit, and EIP-7954 raises it. */
const maxInitCodeBytes = ({ fork }: ForkRules) => (fork === 'amsterdam' ? 131_072 : 49_152)

/** Answers BLOCKHASH. A verified header gives only two hashes: its own and its parent's. */
class VerifiedBlockHashes extends EVMMockBlockchain {
  private readonly hashes: Record<number, Hex>

  constructor({ number, hash, header }: VerifiedBlock) {
    super()
    this.hashes = { [number]: hash, [number - 1]: header.parentHash }
  }

  override async getBlock(number = -1) {
    const hash = this.hashes[number]
    if (!hash) throw new Abstention(`the calls read the hash of block ${number}, which it has not checked`)
    return { hash: () => new Uint8Array(hexToBytes(hash)) }
  }
}

async function openVm(
  common: Common,
  { rules, parent, state: stateManager, tick, adjustGas }: ExecutionSetup,
): Promise<VM> {
  const blockchain = new VerifiedBlockHashes(parent)
  const customOpcodes = [
    jumpdest(tick),
    gasOpcode(adjustGas),
    ...framesRepayingStateGas(common),
    ...foreignOpcodes(rules),
  ]
  const customPrecompiles = guardedPrecompiles(common, rules, tick)
  const evm = await createEVM({ common, stateManager, blockchain, customOpcodes, customPrecompiles })
  evm.events.on('afterMessage', requireCertainEnd)
  evm.events.on('beforeMessage', (message) => stateManager.tracer?.enter(message))
  evm.events.on('afterMessage', (result) => stateManager.tracer?.leave(result))
  // The library's createVM is avoided, because it would bundle a state manager that is never used.
  return new VM({ common, stateManager, blockchain, evm })
}

function transactionOf(common: Common, { from, to, value, data, fees }: WitnessCall, gasLimit: bigint) {
  const fields = { to, value, data, gasLimit }
  const options = { common, freeze: false }
  const transaction =
    fees?.type === 'eip1559'
      ? createFeeMarket1559Tx(
          { ...fields, maxFeePerGas: fees.maxFeePerGas, maxPriorityFeePerGas: fees.maxPriorityFeePerGas },
          options,
        )
      : createLegacyTx({ ...fields, gasPrice: fees?.gasPrice ?? 0n }, options)
  const sender = createAddressFromString(from)
  const intrinsicGas = intrinsicGasOf(transaction, sender)
  // A simulated transaction has no signature to recover the sender from, so the sender is set directly.
  return Object.assign(transaction, { getSenderAddress: () => sender, getIntrinsicGas: () => intrinsicGas })
}

/** A VM with the wallet's guards, and the block after `parent` for it to run transactions in. */
export async function openMachine(setup: ExecutionSetup, { block: { next }, time }: Run, baseFeePerGas: bigint) {
  const { chainId, rules, parent, state } = setup
  if (isAmsterdamDue(chainId, parent, time))
    throw new Abstention('Amsterdam is due in the next block, and no header shows it yet')
  const customCrypto = { keccak256: (input: Uint8Array) => state.tracer?.hash(input) ?? keccak256(input, 'bytes') }
  const common = createCustomCommon({ chainId }, Mainnet, { hardfork: rules.fork, customCrypto })
  const vm = await openVm(common, setup)
  const header = {
    number: parent.number + 1,
    timestamp: time,
    gasLimit: parent.gasLimit,
    baseFeePerGas,
    coinbase: next?.coinbase?.address,
    mixHash: next?.prevRandao,
  }
  return { common, vm, block: createBlock({ header }, { common, skipConsensusFormatValidation: true }) }
}

/** Runs the calls as the transactions of the block after `parent`. */
export async function execute(setup: ExecutionSetup, run: Run): Promise<CallResult[] | Invalidity> {
  const [{ rules, parent, state, limits }, { calls, overrides }] = [setup, run]
  const hasStateGas = rules.fork === 'amsterdam'
  const baseFeePerGas = calls.every(({ fees }) => fees) ? (parent.baseFee ?? 0n) : 0n
  const { common, vm, block } = await openMachine(setup, run, baseFeePerGas)

  for (const [address, { balance = 0n, code = '0x', slots }] of Object.entries(overrides)) {
    const at = createAddressFromString(address)
    for (const [slot, value] of Object.entries(slots ?? {})) {
      await state.putStorage(at, hexToBytes(slot as Hex), unpadBytes(hexToBytes(value)))
    }
    // An override of storage is for a real contract. Any other makes an account up.
    if (slots) continue
    await state.putAccount(at, new Account(0n, balance))
    await state.putCode(at, hexToBytes(code))
  }

  const results: CallResult[] = []
  const defaultGas = hasStateGas ? parent.gasLimit : smaller(parent.gasLimit, maxTransactionGas)
  let gasLeft = limits.gas
  for (const call of calls) {
    const { from, to, value, data, fees, nonce, gas = defaultGas } = call
    const feeCap = fees ? feeCapOf(fees) : 0n
    if (feeCap < largest([baseFeePerGas, fees?.type === 'eip1559' ? fees.maxPriorityFeePerGas : 0n])) return 'fee'
    if (gas > parent.gasLimit) return 'block'
    // Under Amsterdam, gas above the cap can pay only for new state, which takes no time to run.
    const executionGas = hasStateGas ? smaller(gas, maxTransactionGas) : gas
    if (executionGas > (rules.fork === 'osaka' ? smaller(gasLeft, maxTransactionGas) : gasLeft))
      throw new Abstention('the calls ask for more gas than it runs')
    if (!to && size(data) > maxInitCodeBytes(rules)) throw oversizedCode()
    const tx = transactionOf(common, call, gas)
    const sender = createAddressFromString(from)
    if (gas < largest([tx.getIntrinsicGas(), getCalldataFloorGas(tx, sender)])) return 'gas'
    if (((await state.getAccount(sender))?.balance ?? 0n) < value + gas * feeCap) return 'funds'
    // A new contract's address depends on the transaction's nonce, which may be ahead of the nonce at the pinned block.
    if (nonce !== undefined && !to) await state.modifyAccountFields(sender, { nonce: BigInt(nonce) })

    const tracer = run.isTraced ? new Tracer() : undefined
    state.tracer = tracer
    const { execResult, totalGasSpent, txRegularGas } = await runTx(vm, { tx, block, skipNonce: true })
    state.tracer = undefined
    const trace = await tracer?.finish((contract, key) => state.getStorage(createAddressFromString(contract), key))
    gasLeft -= txRegularGas ?? totalGasSpent
    const status = !execResult.exceptionError
    const logs = (execResult.logs ?? []).map(([address, topics, data]) => ({
      address: checksumAddress(bytesToHex(address)),
      topics: topics.map((topic) => bytesToHex(topic)),
      data: bytesToHex(data),
    }))
    const returnData = bytesToHex(execResult.returnValue)
    results.push({ status, returnData, logs: status ? logs : [], gasUsed: totalGasSpent, ...(trace && { trace }) })
  }
  return results
}
