import { type ReactNode, useLayoutEffect, useRef } from 'react'
import { Icon, type IconName, Mark, Spinner } from './icon.tsx'

/** A screen's title. It takes the focus unless a field has it, so that a screen reader announces each new screen. */
export function Heading({ children }: { children: ReactNode }) {
  const heading = useRef<HTMLHeadingElement>(null)
  useLayoutEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus({ preventScroll: true })
  }, [])
  return (
    <h1 ref={heading} tabIndex={-1}>
      {children}
    </h1>
  )
}

type HeroProps = { symbol: IconName | 'mark' | 'spinner'; title: string; children?: ReactNode }

/** A centred icon, title and sentence, for a screen with a single message. */
export function Hero({ symbol, title, children }: HeroProps) {
  return (
    <div className="hero">
      {symbol === 'mark' ? (
        <Mark />
      ) : (
        <span className="hero-symbol">{symbol === 'spinner' ? <Spinner /> : <Icon name={symbol} />}</span>
      )}
      <Heading>{title}</Heading>
      {children && <p>{children}</p>}
    </div>
  )
}
