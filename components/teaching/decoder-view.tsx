import type { Summary } from '../../lib/core/decode/imported/summary.ts'
import { Disclosure } from '../ui/disclosure.tsx'
import { mapByIndex } from '../values/map-by-index.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { HexView } from '../values/value.tsx'
import './teaching.css'

export const kindNames: Record<Summary['kind'], string> = {
  descriptor: 'Descriptor',
  abi: 'ABI',
  signature: 'Signature',
  sourcify: 'Verified ABI',
  type: 'Trusted type',
}

export const countOf = (count: number, noun: string) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`

function Scope({ kind, contracts, site }: Summary) {
  if (site) {
    return (
      <p>
        Only from <UntrustedText text={site.origin} />. Domain: <UntrustedText text={site.domain || 'empty'} />
      </p>
    )
  }
  const [first] = contracts
  if (!first)
    return <p>{kind === 'descriptor' ? 'For the domain that it names' : 'For any address on a development chain'}</p>
  return (
    <p>
      <HexView hex={first.address} /> on chain {first.chainId}
      {contracts.length > 1 && `, and ${countOf(contracts.length - 1, 'other')}`}
    </p>
  )
}

/** Shows which contracts an imported decoder applies to, and which functions or types it can decode. */
export function DecoderView({ summary }: { summary: Summary }) {
  const { kind, reads, contracts } = summary
  return (
    <div className="decoder">
      <Scope {...summary} />
      {summary.deploys && <p>Can be deployed on any chain, and then reads calls to that contract</p>}
      <Disclosure
        summary={`Reads ${countOf(reads.length, kind === 'descriptor' ? 'format' : kind === 'type' ? 'type' : 'function')}`}
      >
        <ul className="decoder-reads">
          {mapByIndex(reads, (text) => (
            <li>
              <UntrustedText text={text} />
            </li>
          ))}
          {mapByIndex(contracts.slice(1), ({ address, chainId }) => (
            <li>
              also at {address} on chain {chainId}
            </li>
          ))}
        </ul>
      </Disclosure>
    </div>
  )
}
