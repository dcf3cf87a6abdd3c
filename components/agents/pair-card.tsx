import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Prompt, QueueView } from '../../lib/api/owner/screen.ts'
import { useAction } from '../hooks/use-action.ts'
import { ConfirmButton, Decision } from '../review/decision.tsx'
import { Frame } from '../review/frame.tsx'
import { QueuePager } from '../review/pager.tsx'
import { Heading } from '../ui/heading.tsx'
import { Rows, Warnings } from '../values/rows.tsx'
import { AccessChooser, missingChoiceHint } from './access-chooser.tsx'

export function PairCard({ view, prompt }: { view: QueueView; prompt: Extract<Prompt, { kind: 'pair' }> }) {
  const { id } = view
  const [choice, setChoice] = useState(prompt.suggested)
  const accepting = useAction()
  const hint = missingChoiceHint(choice)

  return (
    <Frame
      data-card="pair"
      data-id={id}
      requester={view.requester}
      context="Asks to be paired"
      pager={<QueuePager view={view} />}
      footer={
        <Decision id={id} error={accepting.error} hint={hint}>
          <ConfirmButton
            subject={prompt}
            action={accepting}
            confirm={() => callOwner('prompt.accept', { id, ...choice })}
            disabled={hint !== undefined}
          >
            {prompt.confirm}
          </ConfirmButton>
        </Decision>
      }
    >
      <Warnings warnings={prompt.warnings} />
      <Heading>{prompt.title}</Heading>
      <p className="lead">{prompt.text}</p>
      <Rows rows={prompt.rows} />
      <AccessChooser offer={prompt.offer} choice={choice} onChange={setChoice} />
    </Frame>
  )
}
