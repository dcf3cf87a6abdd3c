import type { EVMResult } from '@ethereumjs/evm'

// The library looks for a contract's jump destinations anew at each call into it, which takes longer than most calls.

type Interpreter = { _evm: object; _getValidJumpDestinations(this: Interpreter, code: Uint8Array): unknown }

/** An analysis holds the opcodes of the EVM that made it, so no other may use it. */
const analyses = new WeakMap<object, Map<Uint8Array, unknown>>()
let isRemembering = false

/** The library does not export its interpreter, so that is reached through the first frame that ends. */
export function rememberJumps({ execResult: { runState } }: EVMResult): void {
  if (isRemembering || !runState) return
  isRemembering = true
  const prototype: Interpreter = Object.getPrototypeOf(runState.interpreter)
  const analyse = prototype._getValidJumpDestinations
  prototype._getValidJumpDestinations = function (code) {
    const known = analyses.get(this._evm) ?? new Map()
    const analysis = known.get(code) ?? analyse.call(this, code)
    analyses.set(this._evm, known.set(code, analysis))
    return analysis
  }
}
