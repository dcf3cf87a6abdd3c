import type { ComponentChildren } from 'preact'
import { Icon } from './icon.tsx'

export function Disclosure({ summary, children }: { summary: string; children: ComponentChildren }) {
  return (
    <details className="disclosure">
      <summary>
        <Icon name="right" />
        {summary}
      </summary>
      {children}
    </details>
  )
}
