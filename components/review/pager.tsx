import type { ReactNode } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { QueueView } from '../../lib/api/owner/screen.ts'
import { useAction } from '../hooks/use-action.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { DecisionButton } from './decision.tsx'

type PagerProps = {
  noun: string
  ids: string[]
  current: string
  show: (id: string) => void
  children?: ReactNode
}

export function Pager({ noun, ids, current, show, children }: PagerProps) {
  if (ids.length < 2) return null
  const index = ids.indexOf(current)
  const to = (id: string | undefined) => (id === undefined ? { disabled: true } : { onClick: () => show(id) })
  return (
    <nav className="pager" aria-label={`All ${noun}s`}>
      <IconButton icon="left" label={`Previous ${noun}`} {...to(ids[index - 1])} />
      <span role="status">
        {index + 1} of {ids.length}
      </span>
      <IconButton icon="right" label={`Next ${noun}`} {...to(ids[index + 1])} />
      {children}
    </nav>
  )
}

function rejectAllLabel({ requester, fromSameTab }: QueueView) {
  if (fromSameTab > 0) return 'Reject all from this tab'
  if (requester === 'owner') return 'Reject all of yours'
  return `Reject all from this ${requester.startsWith('agent:') ? 'agent' : 'site'}`
}

export function QueuePager({ view }: { view: QueueView }) {
  const { id, waiting, fromRequester, fromSameTab, proposals } = view
  const { run, error } = useAction()
  return (
    <Pager noun="request" ids={waiting} current={id} show={(next) => run(() => callOwner('queue.show', { id: next }))}>
      {proposals > 1 && (
        <Button look="link" title="Put them back in the inbox" onClick={() => run(() => callOwner('queue.pause', {}))}>
          Pause
        </Button>
      )}
      {fromRequester + fromSameTab > 1 && (
        <DecisionButton look="link" onPress={() => run(() => callOwner('queue.rejectAll', { id }))}>
          {rejectAllLabel(view)}
        </DecisionButton>
      )}
      <ErrorNotice error={error} />
    </Pager>
  )
}
