import type { ReactNode } from 'react'
import { Button } from '../ui/button.tsx'
import { Heading } from '../ui/heading.tsx'
import { Icon } from '../ui/icon.tsx'

type StepProps = {
  name: string
  progress?: string
  title: string
  lead: string
  onBack: () => void
  children: ReactNode
}

export function Step({ name, progress, title, lead, onBack, children }: StepProps) {
  return (
    <div className="stack" data-screen={name} key={name}>
      <div className="step-bar">
        <Button look="link" onClick={onBack}>
          <Icon name="left" />
          Back
        </Button>
        <span className="muted">{progress}</span>
      </div>
      <div className="step-title">
        <Heading>{title}</Heading>
        <p className="lead">{lead}</p>
      </div>
      {children}
    </div>
  )
}
