import type { ReactNode } from 'react'
import type { Address } from 'viem'
import type { Tone } from '../../lib/core/card/model.ts'
import { Button } from '../ui/button.tsx'
import { Heading } from '../ui/heading.tsx'
import { Icon, type IconName } from '../ui/icon.tsx'
import { Identicon } from '../values/identicon.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { HexView } from '../values/value.tsx'
import { useOverlay } from './overlay.tsx'

// The layout components that all sections of the settings page share.

type SectionProps = { title: string; lead: string; actions?: ReactNode; children: ReactNode }

export function Section({ title, lead, actions, children }: SectionProps) {
  return (
    <section className="settings-section">
      <div className="section-head">
        <Heading>{title}</Heading>
        <div className="actions">{actions}</div>
        <p className="lead">{lead}</p>
      </div>
      {children}
    </section>
  )
}

export function Group({ title, actions, children }: { title?: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <div className="group">
      {title && (
        <div className="group-head">
          <h2>
            <UntrustedText text={title} />
          </h2>
          <div className="actions">{actions}</div>
        </div>
      )}
      <ul>{children}</ul>
    </div>
  )
}

type ItemProps = {
  picture?: ReactNode
  name: string
  tag?: string
  tone?: Tone
  actions?: ReactNode
  children?: ReactNode
}

export function Item({ picture, name, tag, tone = 'plain', actions, children }: ItemProps) {
  return (
    <li className="item">
      {picture}
      <div className="item-text">
        <p>
          <strong>
            <UntrustedText text={name} />
          </strong>{' '}
          {tag && <span className={`item-tag tone-${tone}`}>{tag}</span>}
        </p>
        {children}
      </div>
      <div className="actions">{actions}</div>
    </li>
  )
}

export function AddressItem({ address, children, ...item }: Omit<ItemProps, 'picture'> & { address: Address }) {
  return (
    <Item picture={<Identicon address={address} />} {...item}>
      <HexView hex={address} />
      {children}
    </Item>
  )
}

export const Tile = ({ icon }: { icon: IconName }) => (
  <span className="item-tile">
    <Icon name={icon} />
  </span>
)

type DialogButtonProps = { dialog: ReactNode; look?: 'primary' | 'secondary' | 'link'; of?: string; children: string }

/** A button that opens a dialog. `of` tells a screen reader which row's button it is. */
export function DialogButton({ dialog, look = 'link', of, children }: DialogButtonProps) {
  const { open } = useOverlay()
  return (
    <Button look={look} aria-haspopup="dialog" aria-label={of && `${children}: ${of}`} onClick={() => open(dialog)}>
      {children}
    </Button>
  )
}

/** Like `DialogButton`, but it acts at once instead of opening a dialog. */
export function RowButton({ of, onClick, children }: { of: string; onClick: () => void; children: string }) {
  return (
    <Button look="link" aria-label={`${children}: ${of}`} onClick={onClick}>
      {children}
    </Button>
  )
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children: string }) {
  return (
    <div className="group nothing-here">
      <Tile icon={icon} />
      <h2>{title}</h2>
      <p className="muted">{children}</p>
    </div>
  )
}
