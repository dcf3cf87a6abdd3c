import type { Chain } from '../../lib/chain/rpc/chain.ts'
import { bundledJson } from '../../lib/platform/files.ts'

/** What scripts/known-chains.mjs writes. `otherNames` are only for the search. */
export type ChainPreset = Chain & { isTestnet: boolean; otherNames: string[] }

export const loadPresets = () => bundledJson<ChainPreset[]>('chain-presets.json')

/** Finds presets by a chain id, in decimal or hex, or else by words of a name or a currency, in any case and order. */
export function searchPresets(presets: ChainPreset[], typed: string): ChainPreset[] {
  const digits = typed.replace(/[\s,._']/g, '')
  if (/^0x[\da-f]+$/i.test(digits)) return presets.filter(({ id }) => id === Number(digits))
  if (/^\d+$/.test(digits)) return presets.filter(({ id }) => String(id).startsWith(digits))
  const words = typed.toLowerCase().match(/[\p{L}\d]+/gu) ?? []
  return presets.filter(({ name, otherNames, currency, isTestnet }) => {
    const text = [name, ...otherNames, currency.symbol, isTestnet ? 'testnet' : 'mainnet'].join('|')
    return words.every((word) => text.toLowerCase().replaceAll(' ', '').includes(word))
  })
}
