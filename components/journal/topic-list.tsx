import { useEffect, useState } from 'preact/hooks'
import type { Listed } from '../../lib/journal/topics.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Empty } from '../settings/section.tsx'
import { Button } from '../ui/button.tsx'
import { Field } from '../ui/field.tsx'
import { Icon } from '../ui/icon.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Foreign } from '../values/foreign.tsx'
import { Requester, Standing, When } from './parts.tsx'

/** `pages` holds where each page after the first began. */
export type Browsing = { search: string; pages: number[] }

const typingPauseMs = 200

function TopicRow({ topic, onOpen }: { topic: Listed; onOpen: (seq: number) => void }) {
  const { seq, at, title, requester, amount, standing, reason } = topic
  return (
    <li>
      <button type="button" className="topic" onClick={() => onOpen(seq)}>
        <span className="topic-text">
          <span>
            <strong>
              <Foreign text={title} />
            </strong>{' '}
            {amount && <Foreign text={amount} />}
          </span>
          <span className="topic-about">
            <When at={at} />
            <Requester name={requester} />
            {reason && reason !== standing?.title.toUpperCase() && <span>{reason}</span>}
          </span>
        </span>
        {standing && <Standing {...standing} />}
        <Icon name="right" />
      </button>
    </li>
  )
}

function Nothing({ isSearch }: { isSearch: boolean }) {
  return isSearch ? (
    <Empty icon="book" title="Nothing matches">
      Every word must appear in the same request. Try fewer words, or part of an address or hash.
    </Empty>
  ) : (
    <Empty icon="book" title="The journal is empty">
      Requests are recorded here, refused ones too, and so are changes to your settings.
    </Empty>
  )
}

type Props = { browsing: Browsing; onBrowse: (browsing: Browsing) => void; onOpen: (seq: number) => void }

export function TopicList({ browsing: { search, pages }, onBrowse, onOpen }: Props) {
  const [typed, setTyped] = useState(search)
  useEffect(() => {
    const timer = typed === search ? undefined : setTimeout(onBrowse, typingPauseMs, { search: typed, pages: [] })
    return () => clearTimeout(timer)
  }, [typed, search, onBrowse])
  const list = useOwnerQuery('journal.list', { search, before: pages.at(-1) })
  const turnTo = (others: number[]) => onBrowse({ search, pages: others })

  return (
    <>
      <Field
        label="Search"
        type="search"
        placeholder="A site, address, hash, amount, reason or date (2026-01-31)"
        maxLength={500}
        value={typed}
        onChange={setTyped}
      />
      <Loaded query={list}>
        {({ topics, next }) =>
          topics.length === 0 ? (
            <Nothing isSearch={search.trim() !== ''} />
          ) : (
            <>
              <ul className="group topics" aria-label="Newest first">
                {topics.map((topic) => (
                  <TopicRow key={topic.seq} topic={topic} onOpen={onOpen} />
                ))}
              </ul>
              <div className="actions topic-pages">
                {pages.length > 0 && <Button onClick={() => turnTo(pages.slice(0, -1))}>Newer</Button>}
                {next !== undefined && <Button onClick={() => turnTo([...pages, next])}>Older</Button>}
              </div>
            </>
          )
        }
      </Loaded>
    </>
  )
}
