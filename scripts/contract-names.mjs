import { builtIn } from '../lib/core/decode/built-in.ts'
import { reactors } from '../lib/core/decode/messages/uniswapx.ts'
import { bundledDescriptors } from './registry.mjs'

/** The name of each contract that a built-in decoder or a bundled descriptor knows by its address, by chain. */
export function contractNamesAsset() {
  const names = {}
  function add(chainId, address, name) {
    names[chainId] ??= {}
    names[chainId][address] ??= name
  }
  for (const { name, at } of [...builtIn.flatMap(({ contracts = [] }) => contracts), ...reactors]) {
    for (const [chainId, addresses] of Object.entries(at)) for (const address of addresses) add(chainId, address, name)
  }
  for (const { name, descriptor, contracts } of bundledDescriptors()) {
    // A message's verifier may be any token, and a descriptor without an owner is named only by its file.
    if (!descriptor.context.contract || !descriptor.metadata.owner) continue
    for (const { chainId, address } of contracts) add(chainId, address, name)
  }
  return { relativeDest: 'contracts.json', contents: JSON.stringify(names) }
}
