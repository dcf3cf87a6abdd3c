import type { GuardTerms } from '../../core/action/guard/terms.ts'
import { maxTransactionGas } from '../../core/action/plan.ts'
import { smaller } from '../../core/action/simulation.ts'
import type { Block } from '../rpc/blocks.ts'

/** Unused gas costs nothing, so each figure has room for a token whose `balanceOf` goes through a proxy and an oracle. */
const batchGas = { base: 25_000, per_call: 20_000, per_check: 100_000 }

/** EIP-7702 charges this for each authorisation. */
const authorizationGas = 25_000

/** What a guarded transaction, or one that delegates, needs beyond its calls' own gas limits. */
export async function guardGasAt(block: Block, isDelegation: boolean): Promise<GuardTerms['gas']> {
  const cap = Number(smaller(block.gasLimit, maxTransactionGas))
  return isDelegation ? { base: authorizationGas, per_call: 0, per_check: 0, cap } : { ...batchGas, cap }
}
