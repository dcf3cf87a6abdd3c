import { type ReactNode, useEffect } from 'react'
import { browser } from 'wxt/browser'
import type { AmountValue } from '../../lib/core/card/model.ts'
import type { Query } from '../hooks/use-owner-query.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { Heading } from '../ui/heading.tsx'
import { Icon, type IconName } from '../ui/icon.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { Digits } from '../values/value.tsx'

export function openSettings(
  section?: 'accounts' | 'chains' | `chains/${number | 'add'}` | 'agents' | 'approvers' | 'guard' | 'payments',
) {
  return section
    ? browser.tabs.create({ url: browser.runtime.getURL(`/options.html#${section}`) })
    : browser.runtime.openOptionsPage()
}

type PageProps = {
  name: string
  title: string
  aside?: ReactNode
  onBack: () => void
  children: ReactNode
}

/** Escape would otherwise close the popup. It does nothing while a field has text, which leaving would lose. */
function useEscape(onBack: () => void) {
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (event.key !== 'Escape' || event.isComposing) return
      event.preventDefault()
      const fields = document.querySelectorAll<HTMLInputElement>('input:not([type=checkbox], [type=radio]), textarea')
      if (!event.repeat && [...fields].every(({ value }) => value === '')) onBack()
    }
    window.addEventListener('keydown', onKeyDown)
    return () => window.removeEventListener('keydown', onKeyDown)
  }, [onBack])
}

/** The frame of every screen but home: a title, and a button that goes back. */
export function Page({ name, title, aside, onBack, children }: PageProps) {
  useEscape(onBack)
  return (
    <div className="popup-screen" data-screen={name}>
      <header className="popup-bar">
        <IconButton icon="left" label="Back" onClick={onBack} />
        <Heading>{title}</Heading>
        {aside && <p className="popup-aside">{aside}</p>}
      </header>
      <div className="popup-page stack">{children}</div>
    </div>
  )
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children: ReactNode }) {
  return (
    <div className="empty">
      <span className="badge tone-plain">
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      <p className="muted">{children}</p>
    </div>
  )
}

/** Like `Loaded`, but it shows placeholder rows instead of a spinner. */
export function LoadedList<Data>({ query, children }: { query: Query<Data>; children: (data: Data) => ReactNode }) {
  if (query.state !== 'loading') return <Loaded query={query}>{children}</Loaded>
  return (
    <div className="skeleton-list" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  )
}

/** Shows an amount without rounding. The decimals after the fourth significant one are drawn small. */
export function AmountFigure({ number, unit }: Pick<AmountValue, 'number' | 'unit'>) {
  return (
    <span className="figure">
      <Digits number={number} />{' '}
      <span className="figure-unit">
        <UntrustedText text={unit} kind="symbol" />
      </span>
    </span>
  )
}

/** A balance with many digits is set smaller. */
export const balanceClass = (figure = '') => (/^[^.]{15}/.test(figure) ? 'balance balance-long' : 'balance')

type ListButtonProps = {
  isChosen?: boolean
  symbol: ReactNode
  title: string
  tag?: ReactNode
  detail?: ReactNode
  /** A figure at the end of the row. */
  aside?: ReactNode
  onClick: () => void
}

export function ListButton({ isChosen, symbol, title, tag, detail, aside, onClick }: ListButtonProps) {
  return (
    <li>
      <button type="button" className="item" aria-current={isChosen || undefined} onClick={onClick}>
        {symbol}
        <span className="item-text">
          <span className="item-name">
            <strong>
              <UntrustedText text={title} />
            </strong>
            {tag}
          </span>
          {detail && <span className="item-detail">{detail}</span>}
        </span>
        {aside && <span className="item-aside">{aside}</span>}
        {isChosen && <Icon name="check" />}
      </button>
    </li>
  )
}

export function SettingsLink({ section, children }: { section: 'accounts' | 'chains'; children: string }) {
  return (
    <Button look="link" onClick={() => openSettings(section)}>
      {children}
    </Button>
  )
}

export function Banner({ icon, onClick, children }: { icon: IconName; onClick: () => void; children: ReactNode }) {
  return (
    <button type="button" className="waiting-line" onClick={onClick}>
      <Icon name={icon} />
      <span>{children}</span>
      <Icon name="right" />
    </button>
  )
}
