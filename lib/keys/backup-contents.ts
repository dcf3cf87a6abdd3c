import { assetSchema } from '../core/action/asset.ts'
import { address, chainId } from '../core/action/primitives.ts'
import { z } from '../core/action/zod.ts'
import { importedDecoderSchema } from '../core/decode/imported/decoder.ts'
import { policySchema } from '../core/policy/document.ts'
import { bookEntry } from '../storage/settings/book.ts'
import { chainList } from '../storage/settings/chains.ts'
import { chainsVersion, upgradeChains } from '../storage/settings/default-chains.ts'
import { guardScope } from '../storage/settings/guards.ts'
import { nftChoice } from '../storage/settings/nfts.ts'
import { preferencesSchema } from '../storage/settings/preferences.ts'
import { originSchema } from '../storage/settings/sites.ts'
import { usedSchema } from '../storage/settings/used-approvals.ts'
import { vaultSchema } from '../storage/vault.ts'
import { confirmedSchema } from './confirmed-settings.ts'

const contents = z.strictObject({
  createdAt: z.iso.datetime(),
  vault: vaultSchema,
  confirmed: confirmedSchema.optional(),
  usedApprovals: usedSchema,
  chains: chainList,
  chainsVersion: z.literal([1, chainsVersion]).default(1),
  policy: policySchema,
  preferences: preferencesSchema,
  tokens: z.record(z.string(), z.array(address)),
  // It is left out when empty, because a release refuses a backup with a field that it does not know.
  nfts: z.array(nftChoice).optional(),
  guards: z.array(guardScope).default([]),
  book: z.array(bookEntry),
  // The file format calls an imported decoder a lesson.
  lessons: z.array(z.object({ group: z.string(), lesson: importedDecoderSchema })),
  sites: z.array(
    z.object({ origin: originSchema, accounts: z.array(address), chainId, connectedAt: z.number().optional() }),
  ),
  deployments: z.array(z.object({ chainId, address, name: z.string(), artifact: z.string().optional() })),
  familiar: z.array(z.object({ address })),
  grants: z.array(z.object({ chainId, account: address, asset: assetSchema, spender: address, grantedAt: z.number() })),
})

export const backupSchema = contents.transform(
  (backup): z.output<typeof contents> => ({
    ...backup,
    chains: upgradeChains(backup.chains, backup.chainsVersion),
    chainsVersion,
  }),
)

export type Backup = z.output<typeof backupSchema>
