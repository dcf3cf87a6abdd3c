import { assetSchema } from '../../../core/action/asset.ts'
import { chainId, listOf } from '../../../core/action/primitives.ts'
import { parseAddress } from '../../../core/action/user-input.ts'
import { z } from '../../../core/action/zod.ts'
import { needsPassword } from '../../../core/policy/comparison.ts'
import { type Policy, policySchema } from '../../../core/policy/document.ts'
import { defaultPolicy } from '../../../core/policy/edits.ts'
import { rebaseDraft } from '../../../core/policy/merge.ts'
import { warningsOf } from '../../../core/policy/warnings.ts'
import { nameOfAudience } from '../../../core/policy/wording.ts'
import { read } from '../../../storage/database.ts'
import { listChains, requireChain } from '../../../storage/settings/chains.ts'
import { policyIfReadable, quorumsToReplace, setPolicy } from '../../../storage/settings/policy.ts'
import { changesBetween, findAsset, loadNames, suggestAssets } from '../../../storage/settings/policy-assets.ts'
import { latestVersion, listVersions } from '../../../storage/settings/policy-history.ts'
import { mismatchesOf } from '../../../storage/settings/policy-mismatches.ts'
import { isWatched, requireVault } from '../../../storage/vault.ts'
import { addAddresses, describeException, makeException } from '../exceptions.ts'
import { byId, command, guarded, noParams, query } from '../message.ts'

const saveParams = z.strictObject({ policy: policySchema, replaces: z.int().optional() })
const refusalId = byId.extend({ requester: z.string() })
const places = listOf(z.strictObject({ chain_id: chainId, asset: assetSchema }), 0, 1000)

/**
 * Describes what saving a policy would change. If the stored policy is unreadable, it is compared with the default.
 * With the `base` that it was edited from, what was saved since is kept, and the result is `policy`.
 */
async function preview(edited: Policy, base?: Policy) {
  const [stored, replaces] = await read((reader) => Promise.all([policyIfReadable(reader), latestVersion(reader)]))
  const { policy, conflicts } = rebaseDraft(
    { base: base ?? stored ?? defaultPolicy, policy: edited },
    stored ?? base ?? defaultPolicy,
  )
  const [chains, vault, quorums] = await read((reader) =>
    Promise.all([listChains(reader), requireVault(reader), quorumsToReplace(reader, policy)]),
  )
  const wallet = {
    chains,
    accounts: vault.accounts.filter((each) => !isWatched(each)).map(({ address }) => address),
    isKeyless: vault.secrets.length === 0,
    hasPasskey: vault.passkeys.length > 0,
  }
  return {
    policy,
    conflicts,
    replaces,
    isRepair: stored === null,
    needsPassword: needsPassword(stored, policy),
    needsApprovers: quorums.length > 0,
    groups: await changesBetween(stored ?? defaultPolicy, policy),
    warnings: [
      ...warningsOf(policy, wallet),
      ...(await mismatchesOf(policy)).map(({ audience, text }) => `${nameOfAudience(audience)}: ${text}`),
    ],
  }
}

export const policyMessages = {
  /** `policy` is null if it cannot be read. */
  'policy.get': query('unlocked', noParams, async () => ({ policy: await read(policyIfReadable) })),
  'policy.preview': command(
    'unlocked',
    z.strictObject({ policy: policySchema, base: policySchema.optional() }),
    ({ policy, base }) => preview(policy, base),
  ),
  'policy.mismatches': query('unlocked', z.strictObject({ policy: policySchema }), ({ policy }) =>
    mismatchesOf(policy),
  ),
  'policy.set': guarded('password', saveParams, (params) => setPolicy(params, { mayLoosen: true })),
  'policy.tighten': command('unlocked', saveParams, (params) => setPolicy(params, { mayLoosen: false })),

  // Like the refusal that it belongs to, an exception is shown while the wallet is locked.
  'refusals.exception': query('none', refusalId, describeException),
  'refusals.makeException': guarded('password', refusalId, makeException),
  'refusals.addAddresses': guarded('password', refusalId.extend({ names: z.array(z.string()) }), addAddresses),

  'policy.history': query('unlocked', noParams, () => read(listVersions)),
  'policy.compare': query('unlocked', z.strictObject({ before: policySchema, after: policySchema }), (pair) =>
    changesBetween(pair.before, pair.after),
  ),

  'policy.units': query('unlocked', z.strictObject({ places }), async (asked) =>
    asked.places.map((await loadNames(asked.places)).unit),
  ),
  'policy.suggestAssets': query('unlocked', z.strictObject({ chainId, text: z.string() }), async (search) =>
    suggestAssets(await requireChain(search.chainId), search.text),
  ),
  /** Without an address, this finds the chain's native coin. */
  'policy.findAsset': command('unlocked', z.strictObject({ chainId, address: z.string().optional() }), async (typed) =>
    findAsset(await requireChain(typed.chainId), typed.address === undefined ? undefined : parseAddress(typed.address)),
  ),
}
