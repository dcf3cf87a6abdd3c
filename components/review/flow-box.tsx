import type { ReactNode } from 'react'
import type { Address } from 'viem'
import type { AmountLine, Figure, Line, PartyLine } from '../../lib/core/card/model.ts'
import { TokenLogo } from '../values/logo.tsx'
import { mapByIndex } from '../values/map-by-index.tsx'
import { NamedAddress } from '../values/named-address.tsx'
import { RemarkList } from '../values/rows.tsx'
import { TimeHint } from '../values/time-hint.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { WholeAddress } from '../values/value.tsx'
import { Dollars, FigureView } from './figure.tsx'
import type { Valuation } from './valuation.ts'

const figureOf = (line: Line) => (line.kind === 'amount' ? line.figure : line.share)

/** An unlisted token's address is given once, unless a second such token could be taken for it. */
function linesWithAddress(lines: Line[]): Line[] {
  const tokenOf = (line: Line) => figureOf(line)?.amount.unlisted
  const unlisted = lines.filter(tokenOf)
  return new Set<Address | undefined>(unlisted.map(tokenOf)).size > 1 ? unlisted : unlisted.slice(0, 1)
}

function Unlisted({ figure: { amount }, hasAddress }: { figure: Figure; hasAddress: boolean }) {
  if (!amount.unlisted) return null
  return (
    <>
      <span className="remark tone-caution">{hasAddress ? 'unlisted token, at this address' : 'unlisted token'}</span>
      {hasAddress && <WholeAddress address={amount.unlisted} />}
    </>
  )
}

type LineProps<Kind> = { line: Kind; valuation: Valuation; hasAddress: boolean }

function AmountLineView({ line: { figure, bound, remarks, time }, valuation, hasAddress }: LineProps<AmountLine>) {
  const { chainId } = valuation
  return (
    <>
      <span className="line-figure">
        {chainId && figure.asset && <TokenLogo chainId={chainId} asset={figure.asset} symbol={figure.amount.unit} />}
        <FigureView figure={figure} />
        <Dollars figure={figure} valuation={valuation} />
      </span>
      {bound && (
        <span className="line-bound">
          <FigureView figure={bound} hasUnit={false} />
        </span>
      )}
      <RemarkList remarks={remarks?.slice(0, 1)} />
      <TimeHint time={time} />
      <RemarkList remarks={remarks?.slice(1)} />
      <Unlisted figure={figure} hasAddress={hasAddress} />
    </>
  )
}

function References({ references = [] }: Pick<PartyLine, 'references'>) {
  return mapByIndex(references, ({ text, figure }) => (
    <span className="line-reference" data-reference>
      {text ? (
        <span>
          Ref.{' '}
          <q>
            <UntrustedText text={text} />
          </q>
        </span>
      ) : (
        <span>No reference</span>
      )}
      {figure && <FigureView figure={figure} />}
    </span>
  ))
}

const hasReferences = (lines: Line[]) => lines.some((line) => line.kind === 'party' && line.references)

function PartyLineView({ line: { party, share, remarks, references }, hasAddress }: LineProps<PartyLine>) {
  return (
    <>
      {!party.name && !share && <span>someone</span>}
      <NamedAddress {...party} />
      <RemarkList remarks={remarks} />
      {share && (
        <>
          <span className="line-share">
            <FigureView figure={share} />
          </span>
          <Unlisted figure={share} hasAddress={hasAddress} />
        </>
      )}
      <References references={references} />
    </>
  )
}

type FlowBoxProps = { blocks: Line[][]; valuation: Valuation; children?: ReactNode }

/** The box at the top of a card: what leaves, what arrives and for whom, and who may take what. */
export function FlowBox({ blocks, valuation, children }: FlowBoxProps) {
  if (blocks.length === 0) return children
  const withAddress = linesWithAddress(blocks.flat())
  const firstReferenced = blocks.find(hasReferences)
  return (
    <section className="flow-box" aria-label="What this does">
      {mapByIndex(blocks, (lines) => (
        <>
          {lines === firstReferenced && (
            <p className="flow-note">References are the requester's word, and not verified.</p>
          )}
          <dl className="flow-block">
            {mapByIndex(lines, (line) => {
              const props = { valuation, hasAddress: withAddress.includes(line) }
              const look = line.kind === 'amount' ? `line-${line.flow ?? 'other'}` : line.share && 'line-payee'
              return (
                <div className={`line ${look ?? ''}`} data-line>
                  <dt>
                    <UntrustedText text={line.label} />
                  </dt>
                  <dd>
                    {line.kind === 'amount' ? (
                      <AmountLineView line={line} {...props} />
                    ) : (
                      <PartyLineView line={line} {...props} />
                    )}
                  </dd>
                </div>
              )
            })}
          </dl>
        </>
      ))}
      {children}
    </section>
  )
}
