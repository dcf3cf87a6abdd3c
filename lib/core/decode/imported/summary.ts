import { formatAbiItem } from 'viem/utils'
import type { SiteScope } from '../../action/refusal.ts'
import { type Contract, type ImportedDecoder, siteOf } from './decoder.ts'

/** What the owner is shown of a decoder, before adding it and afterwards. */
export type Summary = {
  kind: ImportedDecoder['kind']
  name: string
  contracts: Contract[]
  site?: SiteScope
  reads: string[]
  deploys: boolean
}

function readsOf(decoder: ImportedDecoder): string[] {
  if (decoder.kind === 'descriptor') return decoder.formats
  if (decoder.kind === 'type') return [decoder.encodedType]
  return decoder.functions.map((item) => formatAbiItem(item, { includeName: true }))
}

export function summaryOf(decoder: ImportedDecoder): Summary {
  const { kind, name, contracts } = decoder
  const deploys = 'creation' in decoder && decoder.creation !== undefined
  return { kind, name, contracts, site: siteOf(decoder), reads: readsOf(decoder), deploys }
}

/** A decoder's name where its scope is not shown, as in the journal and in a backup's list. */
export function titleOf(decoder: ImportedDecoder): string {
  const site = siteOf(decoder)
  return site ? `${decoder.name}, from ${site.origin}` : decoder.name
}
