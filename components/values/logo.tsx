import { useEffect, useState } from 'react'
import type { Asset } from '../../lib/core/action/asset.ts'
import { bundledJson } from '../../lib/platform/files.ts'
import './logo.css'

/** What scripts/logos.mjs writes. */
type Logos = {
  chains: Record<number, string>
  assets: Record<number, Record<string, string>>
  pictures: Record<string, string>
}

const noLogos: Logos = { chains: {}, assets: {}, pictures: {} }

function useLogos(): Logos | undefined {
  const [logos, setLogos] = useState<Logos>()
  useEffect(() => {
    bundledJson<Logos>('logos.json').then(setLogos, () => setLogos(noLogos))
  }, [])
  return logos
}

type LogoProps = { kind: 'token' | 'chain'; name?: string; pick: (logos: Logos) => string | undefined }

function Logo({ kind, name = '', pick }: LogoProps) {
  const logos = useLogos()
  const picture = logos?.pictures[pick(logos) ?? '']
  if (picture)
    return <img className={`logo logo-${kind}`} alt="" src={`data:image/svg+xml,${encodeURIComponent(picture)}`} />
  // Only a plain letter or digit is drawn, because a name could hold an emoji or a sign that passes for a logo.
  const initial = logos && /[a-z0-9]/i.exec(name)?.[0].toUpperCase()
  return <span className={`logo logo-${kind} logo-none`} data-initial={initial} aria-hidden="true" />
}

/** The logo of a native asset or a listed token. The address alone picks it: `symbol` only letters the placeholder. */
export function TokenLogo({ chainId, asset, symbol }: { chainId: number; asset: Asset; symbol?: string }) {
  const key = asset.replace(/^(erc20|permit2):/, '')
  return <Logo kind="token" name={symbol} pick={({ assets }) => assets[chainId]?.[key]} />
}

/** The logo of a well-known chain, or else the first letter of its name. */
export function ChainLogo({ id, name }: { id: number; name?: string }) {
  return <Logo kind="chain" name={name} pick={({ chains }) => chains[id]} />
}
