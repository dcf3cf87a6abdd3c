import type { Summary } from '../../lib/decode/lessons/summary.ts'
import { Disclosure } from '../ui/disclosure.tsx'
import { each } from '../values/each.tsx'
import { Foreign } from '../values/foreign.tsx'
import { HexView } from '../values/value.tsx'
import './teaching.css'

export const kindNames: Record<Summary['kind'], string> = {
  descriptor: 'Descriptor',
  abi: 'ABI',
  signature: 'Signature',
  sourcify: 'Verified ABI',
  type: 'Trusted type',
}

export const counted = (count: number, noun: string) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`

function Scope({ kind, contracts }: Summary) {
  const [first] = contracts
  if (!first)
    return <p>{kind === 'descriptor' ? 'For the domain that it names' : 'For any address on a development chain'}</p>
  return (
    <p>
      <HexView hex={first.address} /> on chain {first.chainId}
      {contracts.length > 1 && `, and ${counted(contracts.length - 1, 'other')}`}
    </p>
  )
}

/** Where a lesson applies, and what it reads there. */
export function LessonView({ summary }: { summary: Summary }) {
  const { kind, reads, contracts } = summary
  return (
    <div className="lesson">
      <Scope {...summary} />
      {summary.deploys && <p>Can be deployed on any chain, and then reads calls to that contract</p>}
      <Disclosure
        summary={`Reads ${counted(reads.length, kind === 'descriptor' ? 'format' : kind === 'type' ? 'type' : 'function')}`}
      >
        <ul className="lesson-reads">
          {each(reads, (text) => (
            <li>
              <Foreign text={text} />
            </li>
          ))}
          {each(contracts.slice(1), ({ address, chainId }) => (
            <li>
              also at {address} on chain {chainId}
            </li>
          ))}
        </ul>
      </Disclosure>
    </div>
  )
}
