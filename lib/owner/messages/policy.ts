import { assetSchema } from '../../action/asset.ts'
import { chainId, listOf } from '../../action/primitives.ts'
import { parseAddress } from '../../action/typed.ts'
import { z } from '../../action/zod.ts'
import { describeChanges } from '../../policy/changes.ts'
import { audiencesOf, loosens, ownRules } from '../../policy/comparison.ts'
import { type Policy, policySchema } from '../../policy/document.ts'
import { defaultPolicy } from '../../policy/edits.ts'
import { warningsOf } from '../../policy/warnings.ts'
import { listChains, requireChain } from '../../settings/chains.ts'
import { policyIfReadable, setPolicy } from '../../settings/policy.ts'
import { findAsset, loadNames, suggestAssets } from '../../settings/policy-assets.ts'
import { latestVersion, listVersions } from '../../settings/policy-history.ts'
import { read } from '../../store/database.ts'
import { command, nothing, query } from '../message.ts'

const saving = z.strictObject({ policy: policySchema, replaces: z.int().optional() })
const places = listOf(z.strictObject({ chain_id: chainId, asset: assetSchema }), 0, 1000)

const limitsIn = (policy: Policy) => audiencesOf(policy).flatMap((audience) => ownRules(policy, audience).limits ?? [])

async function changesBetween(before: Policy, after: Policy) {
  return describeChanges(before, after, await loadNames([after, before].flatMap(limitsIn)))
}

/** A policy that cannot be read has no rules to compare with, so the changes are then from the defaults. */
async function preview(policy: Policy) {
  const [stored, replaces, chains] = await read((reader) =>
    Promise.all([policyIfReadable(reader), latestVersion(reader), listChains(reader)]),
  )
  return {
    replaces,
    isRepair: stored === null,
    needsPassword: loosens(stored, policy),
    groups: await changesBetween(stored ?? defaultPolicy, policy),
    warnings: warningsOf(policy, chains),
  }
}

export const policyMessages = {
  /** `policy` is null if it cannot be read. */
  'policy.get': query('unlocked', nothing, async () => ({ policy: await read(policyIfReadable) })),
  'policy.preview': command('unlocked', z.strictObject({ policy: policySchema }), ({ policy }) => preview(policy)),
  'policy.set': command('password', saving, (params) => setPolicy(params, { mayLoosen: true })),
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
