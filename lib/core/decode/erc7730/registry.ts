import type { Address } from 'viem'
import type { FoundDescriptor } from '../reading.ts'

// The build writes an index, and one pack of descriptors for each project in the registry (scripts/registry.mjs).

export const indexPath = 'erc7730/index.json'
export const packPath = (project: string) => `erc7730/projects/${project}.json`
export const contractKey = (chainId: number, contract: Address) => `${chainId}:${contract.toLowerCase()}`

/** Lists each contract's descriptors, by project and by index in that project's pack. */
type Index = Record<string, [project: string, place: number][]>
/** `isOwn` marks a descriptor that Countersign wrote, and not the contract's makers. */
type Pack = { name: string; descriptor: unknown; isOwn?: true }[]

type Registry = (chainId: number, contract: Address | undefined) => Promise<FoundDescriptor[]>

/** `readAsset` gives the parsed JSON at a path relative to the built extension's folder. */
export function bundledRegistry(readAsset: (path: string) => Promise<unknown>): Registry {
  const assets = new Map<string, unknown>()
  async function read(path: string): Promise<unknown> {
    if (!assets.has(path)) assets.set(path, await readAsset(path))
    return assets.get(path)
  }
  return async (chainId, contract) => {
    if (!contract) return []
    const index = (await read(indexPath)) as Index
    const found: FoundDescriptor[] = []
    for (const [project, place] of index[contractKey(chainId, contract)] ?? []) {
      const entry = ((await read(packPath(project))) as Pack)[place]
      const kind = entry?.isOwn ? "Countersign's descriptor" : 'Bundled ERC-7730 descriptor'
      if (entry) found.push({ descriptor: entry.descriptor, source: `${kind}: ${entry.name}`, isBundled: true })
    }
    return found
  }
}
