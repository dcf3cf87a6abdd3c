import type { Address, Hash } from 'viem'
import { bundledJson } from '../platform/files.ts'

/** A block explorer's pages, as EIP-3091 lays them out. `host` is what a link should say that it opens. */
export type Explorer = { host: string; transaction(hash: Hash): string; address(address: Address): string }

/** Only the bundled list is used. An explorer that a site named when adding a chain could be a phishing page. */
export async function explorerOf(chainId: number): Promise<Explorer | undefined> {
  const url = (await bundledJson<Record<number, string>>('explorers.json'))[chainId]
  if (!url) return undefined
  return {
    host: new URL(url).host,
    transaction: (hash) => `${url}/tx/${hash}`,
    address: (address) => `${url}/address/${address}`,
  }
}
