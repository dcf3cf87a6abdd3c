import { useEffect, useState } from 'react'
import type { ListedGroup } from '../../lib/storage/journal/list.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Empty } from '../settings/section.tsx'
import { Button } from '../ui/button.tsx'
import { ErrorBoundary } from '../ui/error-boundary.tsx'
import { Field } from '../ui/field.tsx'
import { Icon } from '../ui/icon.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { Payment, Requester, StatusBadge, Timestamp, Undrawable } from './labels.tsx'

/** The search text and the page being shown. `pages` has the cursor of each page after the first, up to this one. */
export type ListPosition = { search: string; pages: number[] }

const typingPauseMs = 200

/** The status badge already names these reasons, so a row does not repeat them. */
const reasonsShownAsStatus = ['CANCELLED', 'EXPIRED', 'SUPERSEDED']

export function GroupRow({ group, onOpen }: { group: ListedGroup; onOpen: (seq: number) => void }) {
  const { seq, at, title, requester, standing, reason } = group
  return (
    <li>
      <button type="button" className="journal-group" onClick={() => onOpen(seq)}>
        <span className="journal-group-text">
          <span>
            <strong>
              <UntrustedText text={title} />
            </strong>{' '}
            <Payment {...group} />
          </span>
          <span className="journal-group-about">
            <Timestamp at={at} />
            <Requester name={requester} />
            {reason && !reasonsShownAsStatus.includes(reason) && <span>{reason}</span>}
          </span>
        </span>
        {standing && <StatusBadge {...standing} />}
        <Icon name="right" />
      </button>
    </li>
  )
}

function EmptyList({ isSearch }: { isSearch: boolean }) {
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

type Props = { position: ListPosition; onNavigate: (position: ListPosition) => void; onOpen: (seq: number) => void }

export function GroupList({ position: { search, pages }, onNavigate, onOpen }: Props) {
  const [typed, setTyped] = useState(search)
  useEffect(() => {
    const timer = typed === search ? undefined : setTimeout(onNavigate, typingPauseMs, { search: typed, pages: [] })
    return () => clearTimeout(timer)
  }, [typed, search, onNavigate])
  const list = useOwnerQuery('journal.list', { search, before: pages.at(-1) })
  const turnTo = (others: number[]) => onNavigate({ search, pages: others })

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
        {({ groups, next }) =>
          groups.length === 0 ? (
            <EmptyList isSearch={search.trim() !== ''} />
          ) : (
            <>
              <ul className="group journal-groups" aria-label="Newest first">
                {groups.map((group) => (
                  <ErrorBoundary key={group.seq} fallback={<Undrawable seq={group.seq} />}>
                    <GroupRow group={group} onOpen={onOpen} />
                  </ErrorBoundary>
                ))}
              </ul>
              <div className="actions journal-group-pages">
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
