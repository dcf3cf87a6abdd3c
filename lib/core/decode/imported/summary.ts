import { formatAbiItem } from 'viem/utils'
import type { Contract, ImportedDecoder } from './decoder.ts'

/** What the owner is shown of a decoder, before adding it and afterwards. */
export type Summary = {
  kind: ImportedDecoder['kind']
  name: string
  contracts: Contract[]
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
  return { kind, name, contracts, reads: readsOf(decoder), deploys }
}
