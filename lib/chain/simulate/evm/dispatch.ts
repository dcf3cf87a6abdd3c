import { createCustomCommon, Mainnet } from '@ethereumjs/common'
import { createEVM, type EVMOpts } from '@ethereumjs/evm'
import { createAddressFromString } from '@ethereumjs/util'
import { type Address, bytesToHex, checksumAddress, hexToBytes, keccak256, slice, zeroAddress } from 'viem'
import { lowerHex } from '../../../core/action/primitives.ts'
import type { DispatchedCall, Implementation } from '../../../core/decode/reading.ts'
import type { Overlay } from './block-state.ts'
import { jumpdest } from './guards.ts'

// Finds the code that holds a call's function, by running the call until a dispatcher matches its selector. Proxies
// come in too many kinds to recognise one by one, but each ends in a delegatecall to such a dispatcher.

/** A proxy needs a small part of this to find its implementation, even through a registry. */
const gasLimit = 300_000n

/** Small numbers are compared all the time, so a match with one shows nothing. */
const smallestSelector = 0x10000n

/** Compilers test a selector with EQ, or by whether XOR or SUB gives zero. */
const comparisons = [
  { opcode: 0x03, opcodeName: 'SUB', result: (a: bigint, b: bigint) => BigInt.asUintN(256, a - b) },
  { opcode: 0x14, opcodeName: 'EQ', result: (a: bigint, b: bigint) => BigInt(a === b) },
  { opcode: 0x18, opcodeName: 'XOR', result: (a: bigint, b: bigint) => a ^ b },
]

class Dispatched extends Error {
  readonly implementation: Implementation

  constructor(implementation: Implementation) {
    super()
    this.implementation = implementation
  }
}

/** The comparisons, which end the run once the target's own code, or code that it delegates to, matches the selector. */
function watchingFor({ target, calldata }: DispatchedCall): NonNullable<EVMOpts['customOpcodes']> {
  const selector = BigInt(slice(calldata, 0, 4))
  const digits = selector.toString(16)
  return comparisons.map(({ result, ...opcode }) => ({
    ...opcode,
    baseFee: 3,
    logicFunction({ stack, env, code }) {
      const [a = 0n, b = 0n] = stack.popN(2)
      const isMatch = a === selector && b === selector && `${env.address}` === lowerHex(target)
      if (isMatch && bytesToHex(code).includes(digits))
        throw new Dispatched({ address: checksumAddress(env.codeAddress.toString()), codeHash: keccak256(code) })
      stack.push(result(a, b))
    },
  }))
}

/** An account with an EIP-7702 delegation runs code that another address holds. */
async function holderOf(address: Address, state: Overlay): Promise<Address> {
  const code = bytesToHex(await state.getCode(createAddressFromString(address)))
  return code.startsWith('0xef0100') ? checksumAddress(slice(code, 3)) : address
}

/** Dispatchers use nothing that differs between chains or forks, so one set of rules serves them all. */
export async function findImplementation(
  chainId: number,
  call: DispatchedCall,
  state: Overlay,
  tick: () => Promise<void> | undefined,
): Promise<Implementation | undefined> {
  if (BigInt(slice(call.calldata, 0, 4)) < smallestSelector) return undefined
  const common = createCustomCommon({ chainId }, Mainnet, { hardfork: 'osaka' })
  const evm = await createEVM({ common, stateManager: state, customOpcodes: [jumpdest(tick), ...watchingFor(call)] })
  const [caller, to] = [call.account ?? zeroAddress, call.target].map(createAddressFromString)
  try {
    // The value is left out, because a contract without payable functions reverts on it before it dispatches.
    await evm.runCall({ caller, origin: caller, to, data: hexToBytes(call.calldata), gasLimit, skipBalance: true })
    return undefined
  } catch (error) {
    if (!(error instanceof Dispatched)) throw error
    return { ...error.implementation, address: await holderOf(error.implementation.address, state) }
  }
}
