import { callOwner } from '../../lib/api/owner/client.ts'
import { useAction } from '../hooks/use-action.ts'
import type { Scope } from '../hooks/use-chain-query.ts'
import { Button } from '../ui/button.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import type { Step } from './standing.ts'

const labels: Record<Step, string> = { turnOn: 'Turn on', remove: 'Remove', turnOff: 'Turn off', show: 'Show the card' }

type StepsProps = { scope: Scope; steps: Step[]; pendingId?: string; of: string; onTurnOff: () => void }

/** The buttons for these steps, and the error of the last. `of` tells a screen reader whose buttons they are. */
export function useSteps({ scope, steps, pendingId = '', of, onTurnOff }: StepsProps) {
  const { run, error } = useAction()
  function take(step: Step) {
    if (step === 'turnOff') onTurnOff()
    else run(() => (step === 'show' ? callOwner('queue.show', { id: pendingId }) : callOwner(`guard.${step}`, scope)))
  }
  const buttons = steps.map((step) => (
    <Button key={step} aria-label={`${labels[step]}: ${of}`} onClick={() => take(step)}>
      {labels[step]}
    </Button>
  ))
  return { buttons, error: <ErrorNotice error={error} /> }
}
