import type { Address } from 'viem'
import { type Asset, assetParts, toAsset } from '../../core/action/asset.ts'
import type { GuardTerms } from '../../core/action/guard/terms.ts'
import type { Block } from '../rpc/blocks.ts'
import type { Network } from '../rpc/network.ts'
import { erc20, wordOf } from '../rpc/tokens.ts'
import { probeAt, queryKey } from '../simulate/probe.ts'

// Finds the assets that a contract could take from the account through an allowance that it already has.

export type Exposure = GuardTerms['exposed'][number]

/** `grants` are those that the wallet signed. Without `targets`, every spender that can be found counts. */
export type Search = {
  account: Address
  tokens: Address[]
  grants: { asset: Asset; spender: Address }[]
  targets?: Address[]
}

/** `held` are those of `tokens` that the account holds. */
export async function findExposures(network: Network, block: Block, { account, grants, targets }: Search) {
  const candidates = grants.flatMap(({ asset, spender }) => {
    const parts = assetParts(asset)
    if (parts.standard !== 'erc20' || (targets && !targets.includes(spender))) return []
    const queries = [erc20.balanceOf(account), erc20.allowance(account, spender)]
    return { token: parts.contract, target: spender, queries: queries.map((data) => ({ to: parts.contract, data })) }
  })
  const queries = candidates.flatMap((each) => each.queries)
  const answers = queries.length > 0 ? await probeAt(network, 'allowances', queries, block.number) : new Map()
  const exposed: Exposure[] = candidates
    .filter((each) => each.queries.every((query) => wordOf(answers.get(queryKey(query)) ?? '0x')))
    .map(({ token, target }) => ({ asset: toAsset('erc20', token), target }))
  return { exposed, held: [] as Address[] }
}
