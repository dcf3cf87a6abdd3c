import type { CSSProperties } from 'react'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import './nfts.css'

export type NftList = OwnerResult<'nfts.list'>
export type Collection = NftList['collections'][number]
export type ChosenNft = { collection: Collection; item: Collection['items'][number] }

export const standardName = ({ standard }: Collection) => standard.replace('erc', 'ERC-')

/** Some ids are hashes of 78 digits. An NFT's own screen has the whole of it. */
export const shortId = (id: string) => (id.length > 7 ? `#${id.slice(0, 2)}…${id.slice(-4)}` : `#${id}`)

/** A colour stands in for the picture. It comes from the address, and only a collection on the list gets one. */
export function tint({ contract, shelf }: Collection) {
  // The hues run from teal to pink, because red and amber mean a warning.
  const style = { '--hue': 170 + (Number(contract.slice(0, 8)) % 150) } as CSSProperties
  return shelf === 'listed' ? { style, 'data-tinted': true } : {}
}

export function CollectionName({ name }: Collection) {
  return name ? <UntrustedText text={name} /> : 'Unnamed collection'
}
