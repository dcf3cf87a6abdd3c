import { keccak256, stringToHex } from 'viem'
import type { Send } from '../action.ts'
import { assetSchema } from '../asset.ts'
import { address } from '../primitives.ts'
import { z } from '../zod.ts'

// An action has no field for the guard. So the settings that its transaction depends on are named by a digest at the
// end of `policy_version`, which the review hash covers.

const gas = z.int().min(0)

export const guardTermsSchema = z.strictObject({
  /** Assets that are bound at zero if the action calls `target`, which could take them, itself or `via` another. */
  exposed: z.array(z.strictObject({ asset: assetSchema, target: address, via: address.optional() })),
  /** Calls that are sent as they are when they stand alone, because a known contract keeps their bounds. */
  plain: z.array(z.strictObject({ target: address, method: z.string() })),
  /** Tokens that keep shares, and so round each balance. */
  rounding: z.array(assetSchema),
  /** Those of them whose bound is all that the account holds. Such a balance grows, so no fixed cap would fit it. */
  whole: z.array(assetSchema),
  /** Balances that cannot be read before the calls: of a token that they create, or of what is no token at all. */
  unreadable: z.array(assetSchema).optional(),
  /**
   * What the search for `exposed` left open, which changes no signed byte. The targets could take `assets`, which get no
   * check. With `partial`, not all of the account's history was read or a call was not traced, so
   * other allowances may stand.
   */
  gaps: z.strictObject({ assets: z.array(assetSchema), partial: z.boolean() }).optional(),
  /** What is added to the calls' own gas limits, and the most that one transaction may have. */
  gas: z.strictObject({ base: gas, per_call: gas, per_check: gas, cap: gas }),
  /** How many seconds the chain's clock is ahead. Only a development chain's can be moved. */
  clock_offset: z.int(),
  /** Set on the owner's own action that delegates the account to this address. Zero removes a delegation. */
  delegate: address.optional(),
})

export type GuardTerms = z.output<typeof guardTermsSchema>

/**
 * `caps` are the account's balances at the pinned block, for the assets whose bound is above them. An enforcer panics
 * at such a bound. A cap can only lower a bound, and changes no gas limit.
 */
export type Guard = { terms: GuardTerms; caps: Send[] }

const separator = '-g'

function digestOf(terms: GuardTerms): string {
  const { exposed, plain, rounding, whole, unreadable = [], gaps, gas, clock_offset, delegate } = terms
  const values = [
    exposed.map(({ asset, target, via }) => (via ? [asset, target, via] : [asset, target])),
    plain.map(({ target, method }) => [target, method]),
    rounding,
    whole,
    [gas.base, gas.per_call, gas.per_check, gas.cap],
    clock_offset,
    delegate ?? null,
    unreadable,
    gaps ? [gaps.assets, gaps.partial] : null,
  ]
  return keccak256(stringToHex(JSON.stringify(values))).slice(2, 34)
}

/** The part of a policy version that advances when a setting changes. */
export const settingsVersionOf = (policyVersion: string) => policyVersion.replace(/-g[0-9a-f]{32}$/, '')

export const namesTerms = (policyVersion: string) => settingsVersionOf(policyVersion) !== policyVersion

export const versionWithTerms = (policyVersion: string, terms: GuardTerms) =>
  settingsVersionOf(policyVersion) + separator + digestOf(terms)

/** Whether these are the very terms that the version names, or it names none and there are none. */
export const matchesTerms = (policyVersion: string, terms: GuardTerms | undefined) =>
  terms ? versionWithTerms(policyVersion, terms) === policyVersion : !namesTerms(policyVersion)
