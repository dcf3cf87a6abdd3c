import type { ComponentChildren } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { Icon } from '../ui/icon.tsx'
import { Foreign } from '../values/foreign.tsx'

function Header({ requester, context }: { requester: string; context: ComponentChildren }) {
  const isSite = requester.includes('://')
  const secure = 'https://'
  const scheme = requester.startsWith(secure) ? secure : ''
  return (
    <header className="frame-header">
      <span className="requester-symbol">
        <Icon name={requester === 'owner' ? 'person' : isSite ? 'globe' : 'terminal'} />
      </span>
      <div>
        <p className="requester" translate={false} data-requester={requester}>
          <span className="visually-hidden">Requested by </span>
          <span className="muted">{scheme}</span>
          <Foreign text={requester === 'owner' ? 'You, in Countersign' : requester.slice(scheme.length)} />
        </p>
        {context && <p className="frame-context">{context}</p>}
      </div>
    </header>
  )
}

/** Says so whenever some of its content is below the fold. */
function Scroller({ children }: { children: ComponentChildren }) {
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
  context?: ComponentChildren
  pager: ComponentChildren
  /** Kept in view above the buttons. */
  pinned?: ComponentChildren
  footer: ComponentChildren
  children: ComponentChildren
  [attribute: `data-${string}`]: string | undefined
}

/** Who asks stays at the top and the answer at the bottom, whatever scrolls between them. */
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
