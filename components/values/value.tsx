import { Fragment } from 'preact'
import type { Hex } from 'viem'
import type { AddressValue, AmountValue, Value } from '../../lib/card/model.ts'
import { Foreign } from './foreign.tsx'
import { Identicon } from './identicon.tsx'

const addressLength = 42
const hashLength = 66

/** The gaps are drawn by the style sheet, so that a copy of the text is the value itself. */
export function HexView({ hex }: { hex: Hex }) {
  if (hex.length > hashLength) return <span className="hex hex-long">{hex}</span>
  return (
    <span className={hex.length > addressLength ? 'hex hex-hash' : 'hex'} translate={false}>
      {Array.from(hex.matchAll(/(?:0x)?.{1,4}/g), (group) => (
        <span key={group.index}>{group[0]}</span>
      ))}
    </span>
  )
}

export function AddressView({ address, name }: Omit<AddressValue, 'type'>) {
  return (
    <>
      {name && (
        <span className="name">
          <Foreign text={name} />{' '}
        </span>
      )}
      <span className="address">
        <Identicon address={address} />
        <HexView hex={address} />
      </span>
    </>
  )
}

export function AmountView({ number, unit, unlisted }: Omit<AmountValue, 'type'>) {
  return (
    <>
      <span className={number.length > 22 ? 'amount amount-long' : 'amount'}>
        {Array.from(number.matchAll(/[^,]+,?/g), (group) => (
          <Fragment key={group.index}>
            {group[0]}
            <wbr />
          </Fragment>
        ))}{' '}
        <span className="unit">
          <Foreign text={unit} kind="symbol" />
        </span>
      </span>
      {unlisted && (
        <>
          {' '}
          <span className="unlisted">
            <span className="remark tone-caution">unlisted token</span> <AddressView address={unlisted} />
          </span>
        </>
      )}
    </>
  )
}

export function ValueView({ value }: { value: Value }) {
  switch (value.type) {
    case 'address':
      return <AddressView {...value} />
    case 'amount':
      return <AmountView {...value} />
    case 'hex':
      return <HexView hex={value.hex} />
    case 'text':
      return <Foreign text={value.text} />
    case 'foreign':
      return (
        <span className="quoted">
          <Foreign text={value.text} kind="prose" />
        </span>
      )
  }
}
