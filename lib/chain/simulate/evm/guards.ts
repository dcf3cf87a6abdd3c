import type { Common } from '@ethereumjs/common'
import { EVMError, type EVMOpts, type EVMResult, getActivePrecompiles, type PrecompileFunc } from '@ethereumjs/evm'
import { Abstention } from '../witness.ts'
import { type ForkRules, opcodes } from './rules.ts'

// These guards make the EVM abstain wherever the library could differ from the chain, or could block the worker.

type Opcode = NonNullable<EVMOpts['customOpcodes']>[number]

export function foreignOpcodes(rules: ForkRules): Opcode[] {
  return Object.entries(opcodes)
    .filter(([, opcode]) => rules.foreignOpcodes.includes(opcode))
    .map(([opcodeName, opcode]) => ({
      opcode,
      opcodeName,
      baseFee: 0,
      logicFunction() {
        throw new Abstention(`the calls read ${opcodeName}, which it cannot know on this chain`)
      },
    }))
}

/** Every loop passes a JUMPDEST, so that is where a run can be paused or cut off. */
export const jumpdest = (tick: () => Promise<void> | undefined): Opcode => ({
  opcode: 0x5b,
  opcodeName: 'JUMPDEST',
  baseFee: 1,
  logicFunction: tick,
})

const callOpcodes: readonly number[] = [0xf1, 0xf2, 0xf4, 0xfa]

/** GAS, with its result passed through `adjust`. A GAS directly before a call only forwards gas, and is left exact. */
export const gasOpcode = (adjust: (gas: bigint, contract: string) => bigint): Opcode => ({
  opcode: 0x5a,
  opcodeName: 'GAS',
  baseFee: 2,
  logicFunction({ stack, interpreter, code, programCounter }) {
    const gas = interpreter.getGasLeft()
    stack.push(callOpcodes.includes(code[programCounter] ?? 0) ? gas : adjust(gas, `${interpreter.getAddress()}`))
  },
})

/** A precompile cannot be paused, so its gas is capped. This much pays for nine pairings. */
const maxPrecompileGas = 400_000n
const [modexp, pointEvaluation] = [0x05, 0x0a]

export function guardedPrecompiles(common: Common, { fork }: ForkRules, tick: () => Promise<void> | undefined) {
  const hasOsaka = fork === 'osaka' || fork === 'amsterdam'
  return [...getActivePrecompiles(common)].map(([digits, run]) => {
    const address = `0x${digits}` as const
    // Osaka changed the price and limits of modexp, and a header does not show whether a chain has adopted Osaka.
    const isUnsure = Number(address) === pointEvaluation || (Number(address) === modexp && !hasOsaka)
    const guarded: PrecompileFunc = async (input) => {
      if (isUnsure) throw new Abstention(`it cannot follow the chain's precompile at ${address}`)
      await tick()
      const isCapped = input.gasLimit > maxPrecompileGas
      const result = await run({ ...input, gasLimit: isCapped ? maxPrecompileGas : input.gasLimit })
      if (isCapped && result.exceptionError?.error === EVMError.errorMessages.OUT_OF_GAS) {
        throw new Abstention(`a call to the precompile at ${address} is too costly for it`)
      }
      return result.exceptionError ? { ...result, executionGasUsed: input.gasLimit } : result
    }
    return { address, function: guarded }
  })
}

export const oversizedCode = () =>
  new Abstention("the new code is over Ethereum's size limit, and this chain's is not known")

/** Abstains if a call frame failed for a reason that may not apply on another chain or after a later fork. */
export function requireCertainEnd({ execResult: { exceptionError, runState } }: EVMResult): void {
  const { INVALID_OPCODE, CODESIZE_EXCEEDS_MAXIMUM, INITCODE_SIZE_VIOLATION } = EVMError.errorMessages
  const error = exceptionError?.error
  if (error === CODESIZE_EXCEEDS_MAXIMUM || error === INITCODE_SIZE_VIOLATION) throw oversizedCode()
  const opcode = runState?.code[runState.programCounter]
  if (error === INVALID_OPCODE && opcode !== undefined && opcode !== 0xfe) {
    throw new Abstention(`the calls use opcode 0x${opcode.toString(16)}, which a later fork may have given a meaning`)
  }
}
