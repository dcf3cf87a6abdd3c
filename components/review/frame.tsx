import { type ReactNode, useEffect, useRef, useState } from 'react'
import { Icon } from '../ui/icon.tsx'
import { ChainLogo } from '../values/logo.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'

export function ChainName({ chain, chainId }: { chain: string; chainId?: number }) {
  return (
    <>
      {chainId && <ChainLogo id={chainId} name={chain} />} <UntrustedText text={chain} />
    </>
  )
}

function Header({ requester, context }: { requester: string; context: ReactNode }) {
  const isSite = requester.includes('://')
  const secure = 'https://'
  const scheme = requester.startsWith(secure) ? secure : ''
  return (
    <header className="frame-header">
      <span className="requester-symbol">
        <Icon name={requester === 'owner' ? 'person' : isSite ? 'globe' : 'terminal'} />
      </span>
      <div>
        <p className="requester" translate="no" data-requester={requester}>
          <span className="visually-hidden">Requested by </span>
          <span className="muted">{scheme}</span>
          <UntrustedText text={requester === 'owner' ? 'You, in Countersign' : requester.slice(scheme.length)} />
        </p>
        {context && <p className="frame-context">{context}</p>}
      </div>
    </header>
  )
}

/** A scrolling area that shows a "More below" button while its end is out of view. */
function Scroller({ children }: { children: ReactNode }) {
  const scroller = useRef<HTMLElement>(null)
  const end = useRef<HTMLDivElement>(null)
  const [hasMore, setHasMore] = useState(false)

  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setHasMore(!entries.at(-1)?.isIntersecting))
    if (end.current) observer.observe(end.current)
    return () => observer.disconnect()
  }, [])

  return (
    <main className="frame-main">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section className="frame-scroller" ref={scroller} tabIndex={0} aria-label="Details">
        <div className="frame-content">
          {children}
          <div className="frame-end" ref={end} />
        </div>
      </section>
      {hasMore && (
        <div className="more-below">
          <button
            type="button"
            onClick={() => scroller.current?.scrollBy({ top: scroller.current.clientHeight * 0.8 })}
          >
            More below
            <Icon name="down" />
          </button>
        </div>
      )}
    </main>
  )
}

type FrameProps = {
  requester: string
  /** The line under the requester. */
  context?: ReactNode
  pager: ReactNode
  /** Kept in view above the buttons. */
  pinned?: ReactNode
  footer: ReactNode
  children: ReactNode
  [attribute: `data-${string}`]: string | undefined
}

/** The window's layout. The requester stays at the top and the buttons at the bottom, and the content scrolls. */
export function Frame({ requester, context, pager, pinned, footer, children, ...attributes }: FrameProps) {
  return (
    <div className="frame" {...attributes}>
      {pager}
      <Header requester={requester} context={context} />
      <Scroller>{children}</Scroller>
      <footer className="frame-footer">
        {pinned}
        {footer}
      </footer>
    </div>
  )
}
