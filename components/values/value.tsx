import { Fragment } from 'react'
import type { Hex } from 'viem'
import type { AddressValue, AmountValue, Value } from '../../lib/core/card/model.ts'
import { formatAmount } from '../../lib/core/card/values.ts'
import { Identicon } from './identicon.tsx'
import { UntrustedText } from './untrusted-text.tsx'

const addressLength = 42
const hashLength = 66

/** Shows hex in groups of four. The gaps come from CSS, so that copying the text gives the value without spaces. */
export function HexView({ hex }: { hex: Hex }) {
  if (hex.length > hashLength) return <span className="hex hex-long">{hex}</span>
  return (
    <span className={hex.length > addressLength ? 'hex hex-hash' : 'hex'} translate="no">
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
          <UntrustedText text={name} />{' '}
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
          <UntrustedText text={unit} kind="symbol" />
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
    case 'list':
      return `${formatAmount(value.count)} values`
    case 'text':
      return <UntrustedText text={value.text} />
    case 'foreign':
      return (
        <span className="quoted">
          <UntrustedText text={value.text} kind="prose" />
        </span>
      )
  }
}
