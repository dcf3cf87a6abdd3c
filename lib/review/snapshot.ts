import { findChain } from '../settings/chains.ts'
import { policyVersion } from '../settings/commit.ts'
import { loadPolicy } from '../settings/policy.ts'
import { read } from '../store/database.ts'
import { requireVault } from '../vault/record.ts'
import { type Asker, requireConnected, requireCurrentChain, requireUnusedIntent } from './standing.ts'

/**
 * What the checks ask of the database, all read in one transaction, so that the policy and its version belong together.
 * Each is a promise, and its failure is met by the check that awaits it.
 */
export function takeSnapshot(asker: Asker) {
  return read(async (reader) => {
    const snapshot = {
      chain: findChain(reader, asker.chainId),
      policy: loadPolicy(reader),
      policyVersion: policyVersion(reader, asker.chainId),
      vault: requireVault(reader),
      isConnected: requireConnected(reader, asker),
      isOnChain: requireCurrentChain(reader, asker),
      isIntentUnused: requireUnusedIntent(reader, asker),
    }
    await Promise.allSettled(Object.values(snapshot))
    return snapshot
  })
}
