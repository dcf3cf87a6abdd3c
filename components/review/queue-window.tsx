import { useEffect, useState } from 'react'
import type { QueueView } from '../../lib/api/owner/screen.ts'
import { PairCard } from '../agents/pair-card.tsx'
import { DeviceScreen } from '../devices/device-screen.tsx'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Hero } from '../ui/heading.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Checking, NoWallet, Unlock, WaitingForEarlier, WaitingForPooled } from './pending-screens.tsx'
import { PromptCard } from './prompt-card.tsx'
import { ReviewCard } from './review-card.tsx'

function Request({ view }: { view: QueueView }) {
  const { screen } = view
  switch (screen.kind) {
    case 'no-wallet':
      return <NoWallet view={view} />
    case 'unlock':
      return <Unlock view={view} />
    case 'checking':
      return <Checking view={view} />
    case 'waiting':
      return <WaitingForEarlier view={view} screen={screen} />
    case 'pooled':
      return <WaitingForPooled view={view} screen={screen} />
    case 'prompt':
      if (screen.prompt.kind === 'pair') return <PairCard view={view} prompt={screen.prompt} />
      return <PromptCard view={view} prompt={screen.prompt} />
    case 'review':
      if (screen.device) return <DeviceScreen view={view} card={screen.card} request={screen.device} />
      return <ReviewCard key={screen.card.reviewHash} view={view} screen={screen} />
  }
}

/** The window stays blank this long before it shows a spinner. Most cards arrive sooner, and a spinner would flash. */
const openingMs = 300

export function QueueWindow() {
  const query = useOwnerQuery('queue.view', {})
  const [isOpening, setOpening] = useState(true)
  useEffect(() => void setTimeout(setOpening, openingMs, false), [])
  const isPending = query.state === 'loading' || (query.state === 'ready' && query.data?.screen.kind === 'checking')
  if (isOpening && isPending) return null
  return (
    <Loaded query={query}>
      {(view) =>
        view ? (
          <Request key={view.id} view={view} />
        ) : (
          <main className="window-empty">
            <Hero symbol="mark" title="Nothing is waiting" />
          </main>
        )
      }
    </Loaded>
  )
}
