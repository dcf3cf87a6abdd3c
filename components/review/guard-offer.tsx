import { callOwner } from '../../lib/api/owner/client.ts'
import type { Action } from '../hooks/use-action.ts'
import { ErrorNotice } from '../ui/notice.tsx'
import { DecisionButton } from './decision.tsx'
import { useInViewOn } from './edits.tsx'

export function GuardOffer({ id, action }: { id: string; action: Action }) {
  const box = useInViewOn<HTMLDivElement>(action.error)
  return (
    <div ref={box} className="guard-offer">
      <p className="muted">Want the chain to enforce this?</p>
      <DecisionButton look="link" onPress={() => action.run(() => callOwner('review.guard', { id }))}>
        Turn on the guard
      </DecisionButton>
      <ErrorNotice error={action.error} />
    </div>
  )
}
