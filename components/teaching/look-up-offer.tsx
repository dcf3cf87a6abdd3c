import type { ReactNode } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { useAction } from '../hooks/use-action.ts'
import { useArmed } from '../hooks/use-armed.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { DecisionButton } from '../review/decision.tsx'
import { Button } from '../ui/button.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import './teaching.css'
import { hostOf, whatServerLearns } from './look-up-words.ts'

function Offer({ server }: { server: string }) {
  const { run, busy, error } = useAction()
  const armed = useArmed(server)
  const choose = (isAllowed: boolean) => run(() => callOwner('lookUps.set', { isAllowed }))
  return (
    <section className="panel look-up-offer" aria-labelledby="look-up-offer">
      <h2 id="look-up-offer">Always look unknown contracts up?</h2>
      <p>
        Countersign can ask <UntrustedText text={hostOf(server)} /> about a call that it does not know, and often show
        you a card instead of a refusal.
      </p>
      <p className="muted">{whatServerLearns} You can turn this off in Settings → Contracts.</p>
      <ErrorNotice error={error} />
      <div className="button-row">
        <Button onClick={() => choose(false)}>No, thanks</Button>
        <DecisionButton look="primary" disabled={!armed} busy={busy} onPress={() => choose(true)}>
          Allow look-ups
        </DecisionButton>
      </div>
    </section>
  )
}

type LookUpOfferProps = {
  /** The refusal's usual advice, which the offer stands in for. */
  advice: ReactNode
  /** The other ways out, which are not needed once look-ups are on. */
  children: ReactNode
}

/** Offers look-ups on a refusal that they could cure, until the owner has allowed or declined them. */
export function LookUpOffer({ advice, children }: LookUpOfferProps) {
  const query = useOwnerQuery('lookUps.get', {})
  if (query.state === 'loading') return null
  const settings = query.state === 'ready' ? query.data : undefined
  if (settings?.isAllowed) {
    return (
      <Notice tone="good" role="status">
        Look-ups are on. Nothing was signed: go back to where you made this request, and ask again.
      </Notice>
    )
  }
  return (
    <>
      {settings && settings.isAllowed === undefined ? <Offer server={settings.server} /> : advice}
      {children}
    </>
  )
}
