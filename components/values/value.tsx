import { Fragment } from 'react'
import type { Address, Hex } from 'viem'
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

export function WholeAddress({ address, hidden }: { address: Address; hidden?: boolean }) {
  return (
    <span className="address" hidden={hidden}>
      <Identicon address={address} />
      <HexView hex={address} />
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
      <WholeAddress address={address} />
    </>
  )
}

/** A number that may wrap after each group of three. The decimals past the fourth significant one are quiet. */
export function Digits({ number }: { number: string }) {
  const [, lead = number, rest] = /^((?:.* )?(?:0\.0*[1-9]\d{3}|[1-9][\d,]*\.\d{4}))(\d{3,})$/.exec(number) ?? []
  return (
    <>
      {Array.from(lead.matchAll(/[^,]+,?/g), (group) => (
        <Fragment key={group.index}>
          {group.index > 0 && <wbr />}
          {group[0]}
        </Fragment>
      ))}
      {rest && <span className="digits-rest">{rest}</span>}
    </>
  )
}

export function AmountView({ number, unit, unlisted }: Omit<AmountValue, 'type'>) {
  return (
    <>
      <span className={number.length > 22 ? 'amount amount-long' : 'amount'}>
        <Digits number={number} />{' '}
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
