import { assetSchema } from '../../action/asset.ts'
import { chainId, listOf } from '../../action/primitives.ts'
import { parseAddress } from '../../action/typed.ts'
import { z } from '../../action/zod.ts'
import { needsPassword } from '../../policy/comparison.ts'
import { type Policy, policySchema } from '../../policy/document.ts'
import { defaultPolicy } from '../../policy/edits.ts'
import { warningsOf } from '../../policy/warnings.ts'
import { listChains, requireChain } from '../../settings/chains.ts'
import { demandsToReplace, policyIfReadable, setPolicy } from '../../settings/policy.ts'
import { changesBetween, findAsset, loadNames, suggestAssets } from '../../settings/policy-assets.ts'
import { latestVersion, listVersions } from '../../settings/policy-history.ts'
import { read } from '../../store/database.ts'
import { requireVault } from '../../vault/record.ts'
import { command, guarded, nothing, query } from '../message.ts'

const saving = z.strictObject({ policy: policySchema, replaces: z.int().optional() })
const places = listOf(z.strictObject({ chain_id: chainId, asset: assetSchema }), 0, 1000)

/** A policy that cannot be read has no rules to compare with, so the changes are then from the defaults. */
async function preview(policy: Policy) {
  const [stored, replaces, chains, vault, demands] = await read((reader) =>
    Promise.all([
      policyIfReadable(reader),
      latestVersion(reader),
      listChains(reader),
      requireVault(reader),
      demandsToReplace(reader, policy),
    ]),
  )
  const wallet = {
    chains,
    accounts: vault.accounts.map(({ address }) => address),
    hasPasskey: vault.passkeys.length > 0,
  }
  return {
    replaces,
    isRepair: stored === null,
    needsPassword: needsPassword(stored, policy),
    needsApprovers: demands.length > 0,
    groups: await changesBetween(stored ?? defaultPolicy, policy),
    warnings: warningsOf(policy, wallet),
  }
}

export const policyMessages = {
  /** `policy` is null if it cannot be read. */
  'policy.get': query('unlocked', nothing, async () => ({ policy: await read(policyIfReadable) })),
  'policy.preview': command('unlocked', z.strictObject({ policy: policySchema }), ({ policy }) => preview(policy)),
  'policy.set': guarded('password', saving, (params) => setPolicy(params, { mayLoosen: true })),
  'policy.tighten': command('unlocked', saving, (params) => setPolicy(params, { mayLoosen: false })),

  'policy.history': query('unlocked', nothing, () => read(listVersions)),
  'policy.compare': query('unlocked', z.strictObject({ before: policySchema, after: policySchema }), (pair) =>
    changesBetween(pair.before, pair.after),
  ),

  'policy.units': query('unlocked', z.strictObject({ places }), async (asked) =>
    asked.places.map((await loadNames(asked.places)).unit),
  ),
  'policy.suggestAssets': query('unlocked', z.strictObject({ chainId, text: z.string() }), async (search) =>
    suggestAssets(await requireChain(search.chainId), search.text),
  ),
  /** Without an address, the chain's own coin. */
  'policy.findAsset': command('unlocked', z.strictObject({ chainId, address: z.string().optional() }), async (typed) =>
    findAsset(await requireChain(typed.chainId), typed.address === undefined ? undefined : parseAddress(typed.address)),
  ),
}
