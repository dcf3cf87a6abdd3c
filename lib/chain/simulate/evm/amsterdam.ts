import type { Common } from '@ethereumjs/common'
import { type EVMOpts, getOpcodesForHF, paramsEVM } from '@ethereumjs/evm'
import { getEip2780RecipientRegularGas, type TypedTransaction } from '@ethereumjs/tx'
import type { Address } from '@ethereumjs/util'
import { smaller } from '../../../core/action/simulation.ts'

// Where @ethereumjs 10.1.3 departs from Amsterdam's EIPs, these bring it back, through the library's own options.

type Opcode = Extract<NonNullable<EVMOpts['customOpcodes']>[number], { logicFunction: unknown }>

/** CREATE, CALL, CALLCODE, DELEGATECALL, CREATE2 and STATICCALL. */
const frameOpcodes = [0xf0, 0xf1, 0xf2, 0xf4, 0xf5, 0xfa]

/**
 * When one frame fills a slot and another clears it, the state gas comes back to the reservoir, where code cannot spend
 * it. EIP-8037 then moves it to the gas left of the first caller that paid for it, and the library leaves that step out.
 */
export function framesRepayingStateGas(common: Common): Opcode[] {
  if (!common.isActivatedEIP(8037)) return []
  common.updateParams(paramsEVM)
  const { opcodeMap } = getOpcodesForHF(common)
  return frameOpcodes.flatMap((opcode) => {
    const entry = opcodeMap[opcode]
    if (!entry) return []
    const logicFunction: Opcode['logicFunction'] = async (frame) => {
      await entry.opHandler(frame, common)
      const evm = frame.interpreter._evm
      const repaid = smaller(evm.stateGasReservoir, frame.stateGasSpilled)
      evm.stateGasReservoir -= repaid
      frame.stateGasSpilled -= repaid
      frame.gasLeft += repaid
    }
    const { name, fee } = entry.opcodeInfo
    return [{ opcode, opcodeName: name, baseFee: fee, gasFunction: entry.gasHandler, logicFunction }]
  })
}

/** A transaction to oneself pays nothing for its recipient (EIP-2780). The library sees that only if it is signed. */
export const intrinsicGasOf = (unsigned: TypedTransaction, sender: Address) =>
  unsigned.getIntrinsicGas() - getEip2780RecipientRegularGas(unsigned) + getEip2780RecipientRegularGas(unsigned, sender)
